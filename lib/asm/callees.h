/* callees.h: the code of the same input that a snippet calls. */
#ifndef EXG_ASM_CALLEES_H
#define EXG_ASM_CALLEES_H

#include "asm/span.h"

/* Pieces by number, in order of position. A zeroed list is empty. */
struct exg_callees {
	size_t *items;
	size_t count, capacity;
	bool may_not_return; /* some path leads to code that was left out */
	bool loops;          /* some branch among them goes back */
};

/* Replaces the list with all that can run between a call out of the span and its return. Code
 * from which no return can be reached, within the input and a limit on size, is left out. May add
 * pieces to the program.
 */
void exg_callees_find(struct exg_program *program, const struct exg_asm_span *span,
                      struct exg_callees *callees);

#endif
