/* body.h: a span's bytes, made fit to run over and over, one copy after another. */
#ifndef EXG_ASM_BODY_H
#define EXG_ASM_BODY_H

#include "asm/failure.h"
#include "asm/spans.h"
#include "snippet/source.h"

/* One snippet's code: the pieces from span->first up to span->closing. */
struct exg_excerpt {
	const struct exg_source *source;
	const struct exg_program *program;
	const struct exg_asm_span *span;
};

struct exg_asm_body {
	struct exg_buffer bytes, note;
	exg_uses uses;
};

/* Replaces the body with the code's bytes, as they stand. */
bool exg_asm_body_copy(struct exg_asm_body *body, struct exg_excerpt code,
                       struct exg_asm_failure *failure);
/* Keeps every path within the body, or refuses the line that leaves it. */
bool exg_asm_body_confine(struct exg_asm_body *body, struct exg_excerpt code,
                          struct exg_asm_failure *failure);

struct exg_origin exg_excerpt_origin(struct exg_excerpt code, const struct exg_asm_piece *piece);
/* Whether the position is in the code, or at its end and not the start of some data. */
bool exg_excerpt_holds(struct exg_excerpt code, size_t position);

#endif
