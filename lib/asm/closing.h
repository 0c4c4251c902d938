/* closing.h: where a span's code really begins, and the branch or return that closes it. */
#ifndef EXG_ASM_CLOSING_H
#define EXG_ASM_CLOSING_H

#include "asm/span.h"

/* Trims padding and constants off the span, sets `closing`, and names a loop after its label. */
void exg_span_close(const struct exg_program *program, struct exg_asm_span *span);

#endif
