/* stretch.h: picks the loop that a thread is in, and the stretch of the trace that will stand for
 * it.
 *
 * An entry lasts from entering a loop to leaving it, and a gap from there to the next entry. A
 * stretch runs on through short gaps, so that an inner loop is timed as its nest runs it. */
#ifndef EXG_CAPTURE_STRETCH_H
#define EXG_CAPTURE_STRETCH_H

#include "capture/flow_graph.h"

enum exg_suitability {
	EXG_NO_LOOP,
	EXG_TOO_BRIEF,        /* it ended, or the trace did, after too little work */
	EXG_LOOP_USES_SYSTEM, /* the trace ends at something that the loop itself does */
	EXG_LOOP_READS_CLOCK,
	EXG_LOOP_TOO_LARGE, /* for a row */
	EXG_LONG_GAPS,      /* the stretch's time is only an upper bound for the loop's */
	EXG_SUITABLE,
};

struct exg_stretch {
	enum exg_suitability suitability;
	uint32_t head; /* the block that begins an iteration; without a loop, the outermost seen */
	bool *members; /* for each block; NULL without a loop */
	bool *inside;  /* for each position: in the loop, or in a call from it */
	size_t first;  /* a pass through the head */
	size_t last;   /* the furthest position at which it may end */
	uint64_t work, gap_work; /* in all, and of that in gaps */
};

void exg_stretch_choose(struct exg_stretch *stretch, struct exg_block_trace *trace);
void exg_stretch_free(struct exg_stretch *stretch);

#endif
