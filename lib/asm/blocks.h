/* blocks.h: basic blocks, and the stretches between IACA's markers. */
#ifndef EXG_ASM_BLOCKS_H
#define EXG_ASM_BLOCKS_H

#include "asm/span.h"

/* Each appends the spans among the pieces [first, end). */

/* A block lacks the branch, call or return that ends it. One of only padding is left out. */
void exg_blocks_find(const struct exg_program *program, size_t first, size_t end,
                     struct exg_asm_spans *spans);
/* A marker without its partner stands for all up to the end, or from the start. */
void exg_marked_find(const struct exg_program *program, size_t first, size_t end,
                     struct exg_asm_spans *spans);

bool exg_starts_marker(const struct exg_program *program, const struct exg_asm_piece *piece);
/* A quick look at bytes that have not been decoded. */
bool exg_may_hold_marker(const unsigned char *bytes, size_t size);

#endif
