/* stepping.h: what changes from one pass of a loop to the next: its counter and its pointers. */
#ifndef EXG_ASM_STEPPING_H
#define EXG_ASM_STEPPING_H

#include "asm/effects.h"
#include "asm/span.h"
#include "job/counter.h"

struct exg_stepping {
	/* Its step is 0 unless the loop's exit is solved, and the register that exg-run would set
	 * is free to take any value. */
	struct exg_own_counter counter;
	uint64_t stride;  /* the largest step of any address, in bytes */
	bool may_overlap; /* it stores through one pointer, and loads through another */
};

/* `clobbered` is what its calls may write, and `given` what annotations define. */
struct exg_stepping exg_stepping_of(const struct exg_program *program,
                                    const struct exg_asm_span *span, exg_slots clobbered,
                                    exg_slots given);

#endif
