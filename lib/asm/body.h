/* body.h: a span's bytes, made fit to run over and over, one copy after another. */
#ifndef EXG_ASM_BODY_H
#define EXG_ASM_BODY_H

#include "asm/callees.h"
#include "asm/excerpt.h"

struct exg_placed_piece {
	const struct exg_program *program;
	const struct exg_asm_piece *piece;
	size_t offset; /* in the body */
};

/* Keeps its memory from span to span. Start with {.added.target = ...}. */
struct exg_asm_body {
	struct exg_buffer bytes, note;
	struct exg_placed_piece *items; /* the span's pieces come first */
	size_t count, capacity;
	struct exg_program added; /* the jump over the callees, and a trap */
	exg_uses uses;
};

void exg_asm_body_free(struct exg_asm_body *body);
/* Replaces the body with the code's bytes, as they stand. */
bool exg_asm_body_copy(struct exg_asm_body *body, struct exg_excerpt code,
                       struct exg_asm_failure *failure);
/* Appends the callees behind a jump, or else, if it is to be kept, the closing branch, which then
 * leads to the body's end. Keeps every path within the body, or refuses the line that leaves it. */
bool exg_asm_body_confine(struct exg_asm_body *body, struct exg_excerpt code,
                          const struct exg_callees *callees, bool keep_closing,
                          struct exg_asm_failure *failure);

#endif
