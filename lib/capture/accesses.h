/* accesses.h: what single steps through a loop's first iterations show of its use of memory, and
 * of the denormal numbers that it meets. */
#ifndef EXG_CAPTURE_ACCESSES_H
#define EXG_CAPTURE_ACCESSES_H

#include "capture/iteration.h"

/* A load that often reads what a store has just written. */
struct exg_forward {
	size_t store, load; /* their numbers in the iteration's path */
	size_t distance;    /* in iterations */
	double share;       /* of the iterations */
};

/* Zero it first. */
struct exg_access_pattern {
	uint64_t stride; /* the largest steady step of an access, the stack aside; or 0 */
	struct {
		struct exg_forward *items;
		size_t count, capacity;
	} forwards;
	struct exg_buffer meetings, denormals, splits; /* as in those columns */
};

void exg_accesses_watch(struct exg_access_pattern *pattern, struct exg_block_trace *trace,
                        const struct exg_stretch *stretch, const struct exg_iteration *iteration,
                        uint64_t iterations);
void exg_access_pattern_free(struct exg_access_pattern *pattern);

#endif
