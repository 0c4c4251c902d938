/* bound.h: makes a loop end early by changing one number, which adds nothing to its code: its
 * bound, its counter, or the datum at which a search will stop.
 */
#ifndef EXG_CAPTURE_BOUND_H
#define EXG_CAPTURE_BOUND_H

#include "capture/trace.h"

/* An amount to add to a register, or to a number in memory or in an instruction. */
struct exg_bound_change {
	size_t size; /* in bytes; 0 for no change */
	int reg;     /* or -1 for the address */
	uint64_t address, amount;
};

/* `first` and `last` are positions of one block, whose branch went the same way at both and at all
 * `between` passes in between. Finds the change, made before `first`, that should send it the other
 * way at `last`. Whether it does, and does nothing else, is for the caller to try. */
bool exg_bound_find(struct exg_block_trace *trace, size_t first, size_t last, uint64_t between,
                    struct exg_bound_change *change);
bool exg_bound_apply(const struct exg_bound_change *change, struct exg_mirror *mirror,
                     struct exg_thread_state *state);

#endif
