/* profile.h: runs a program once, and captures its loops as the samples show them to be hot. */
#ifndef EXG_CAPTURE_PROFILE_H
#define EXG_CAPTURE_PROFILE_H

#include "capture/place.h"
#include "capture/process.h"
#include "capture/snapshot.h"

struct exg_hot_loop {
	uint64_t image;
	struct exg_snapshot snapshot;
	struct exg_code_place place;
	double seconds, captured_at; /* of its samples: now, and when it was last captured */
	double share;                /* of all samples */
};

/* Start with {.target = ..., .function = ...}. */
struct exg_profile {
	struct exg_target *target;
	const char *function; /* whose loops are wanted, or NULL for all */

	/* The wanted ones that are worth a row, hottest first. */
	struct {
		struct exg_hot_loop *items;
		size_t count, capacity;
	} loops;
	struct exg_ending ending;
	double seconds;                     /* that its threads were running */
	struct exg_buffer hottest_unwanted; /* the name of a loop of another function, if any */
};

/* False if the program could not be started. */
bool exg_profile_run(struct exg_profile *profile, char *const *command, struct exg_error *error);
void exg_profile_free(struct exg_profile *profile);

#endif
