/* sizes.h: how far a body is unrolled, and how long its two runs are. */
#ifndef EXG_EXEC_SIZES_H
#define EXG_EXEC_SIZES_H

#include "exec/loop.h"
#include "measure/machine.h"

/* The long loop has this many times the short one's copies, and as many iterations, so that the
 * cost of the loop cancels with that of the clock. */
enum { EXG_LONG_FACTOR = 3 };

/* A power of two, up to `most`, of copies that fit so many bytes; at least 1. */
uint64_t exg_copies_within(const struct exg_loop_request *request, size_t bytes, uint64_t most);
/* Sets the copies and iterations of the loops, by enum exg_length, for a pass of that many cycles.
 * Returns how many pairs of runs make a sample. */
uint64_t exg_sizes_choose(const struct exg_loop_request *request, double per_pass,
                          uint64_t most_passes, struct exg_loop loops[2]);

#endif
