/* loop.h: a body, unrolled inside the harness. */
#ifndef EXG_EXEC_LOOP_H
#define EXG_EXEC_LOOP_H

#include "exec/trap.h"
#include "job/code.h"
#include "job/counter.h"
#include "job/setup.h"
#include "measure/result.h"

struct exg_loop {
	uint64_t copies, iterations;       /* iterations may change between runs */
	const struct exg_own_counter *own; /* then one copy, closed by its own branch; or NULL */
	uint64_t top, entry;
	size_t body_size;
	unsigned counter; /* the number of its register */
	bool keeps_flags;
};

/* Why a loop could not be written, or did not run to its end. */
struct exg_failure {
	bool trapped;
	struct exg_trap trap;
	uint64_t passes; /* completed before the trap */
	size_t offset;   /* in the body, of the instruction that trapped; SIZE_MAX outside it */
	char reason[sizeof((struct exg_result *)0)->reason];
};

/* Writes loops whose `copies` and `own` are set, in place of all earlier ones. The first begins at
 * the setup's address. */
bool exg_loops_write(struct exg_loop *loops, size_t count, const struct exg_code *body,
                     const struct exg_setup *setup, struct exg_failure *failure);
/* Runs from the frame's registers and memory as it is. */
bool exg_loop_run(const struct exg_loop *loop, uint64_t *ticks, struct exg_failure *failure);
uint64_t exg_loop_passes(const struct exg_loop *loop);
/* The most that counting an iteration can add to it. */
double exg_loop_most_cycles(const struct exg_loop *loop);

#endif
