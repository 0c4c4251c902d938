/* iteration.h: the commonest path through a recorded loop, and how much its branches vary. */
#ifndef EXG_CAPTURE_ITERATION_H
#define EXG_CAPTURE_ITERATION_H

#include "capture/stretch.h"

/* Zero it first. */
struct exg_iteration {
	struct {
		struct exg_located *items; /* as they ran, from the head on, callees included */
		size_t count, capacity;
	} path;
	double typical; /* the share of iterations that take it; 0 if it was too long to keep */
	uint64_t flips; /* times in the recording that a branch went another way than last time */
	/* The next commonest path in hex, and its share. In a nest it leads to the loop's next run.
	 */
	struct exg_buffer detour;
	double detour_share;
};

/* For a stretch that has been recorded. */
void exg_iteration_find(struct exg_iteration *iteration, const struct exg_block_trace *trace,
                        const struct exg_stretch *stretch);

#endif
