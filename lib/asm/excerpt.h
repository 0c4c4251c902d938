/* excerpt.h: one snippet's code, and how a message points into it. */
#ifndef EXG_ASM_EXCERPT_H
#define EXG_ASM_EXCERPT_H

#include "asm/failure.h"
#include "asm/span.h"
#include "snippet/source.h"

/* The pieces from span->first up to span->closing. A binary's source is one empty line. */
struct exg_excerpt {
	const struct exg_source *source;
	const struct exg_program *program;
	const struct exg_asm_span *span;
};

/* Whether the position is in the code, or at its end and not the start of some data. */
bool exg_excerpt_holds(struct exg_excerpt code, size_t position);

/* Appends "line 12", or for a binary "dot+0x1c"; code without a name goes by its address. */
void exg_excerpt_place(struct exg_excerpt code, const struct exg_asm_piece *piece,
                       struct exg_buffer *out);
/* The instruction as the source has it, if that tells more than its decoded text. */
const char *exg_excerpt_quote(struct exg_excerpt code, const struct exg_asm_piece *piece);
/* Fills in the failure, beginning with the piece's file and place, and returns false. */
bool exg_excerpt_fail(struct exg_excerpt code, const struct exg_asm_piece *piece,
                      struct exg_asm_failure *failure, enum exg_cause cause, const char *format,
                      ...) EXG_PRINTF(5, 6);

#endif
