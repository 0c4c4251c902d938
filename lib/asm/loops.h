/* loops.h: the innermost loops of compiled code. */
#ifndef EXG_ASM_LOOPS_H
#define EXG_ASM_LOOPS_H

#include "asm/span.h"

/* Appends a span, from the top to the closing branch, for each loop among one section's pieces.
 * A loop whose paths close at different tops gives a span for each. */
void exg_loops_find(const struct exg_program *program, size_t first, size_t end,
                    struct exg_asm_spans *spans);

#endif
