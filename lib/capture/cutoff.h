/* cutoff.h: makes a recording that runs from one position of a trace and stops at another. */
#ifndef EXG_CAPTURE_CUTOFF_H
#define EXG_CAPTURE_CUTOFF_H

#include "capture/bound.h"

/* A jump to the exit replaces the code at `address`. Where the program passes there before the end,
 * the jump leads to a counter and to the instructions that it displaced. */
struct exg_cutoff {
	size_t first, end; /* positions */
	uint64_t address;
	const struct exg_located *displaced; /* only if it passes more than once */
	uint64_t arrivals;                   /* at the address, the last included */
	struct exg_bound_change change;
};

/* Whether the block begins with enough plain instructions to make room for a jump. */
bool exg_can_displace(const struct exg_block_trace *trace, const struct exg_basic_block *block);
/* Runs the program's own code with the cutoff. False unless that ends with the registers and the
 * memory that the trace has at the end. Fills in the recording's state, pages and checksum. */
bool exg_cutoff_record(struct exg_block_trace *trace, const struct exg_cutoff *cutoff,
                       struct exg_recording *recording);
/* Right after that has succeeded: roughly the time-stamp ticks that the recording takes. */
uint64_t exg_cutoff_ticks(struct exg_block_trace *trace, const struct exg_recording *recording);

#endif
