/* own_count.h: whether the lines above a loop decide how many passes it makes. */
#ifndef EXG_ASM_OWN_COUNT_H
#define EXG_ASM_OWN_COUNT_H

#include "asm/effects.h"
#include "asm/span.h"

/* What annotations define. */
struct exg_given {
	exg_slots registers;
	bool memory;
};

/* `loop` lies within `text`. */
bool exg_sets_own_count(const struct exg_program *program, const struct exg_asm_span *text,
                        const struct exg_asm_span *loop, struct exg_given given);

#endif
