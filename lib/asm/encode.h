/* encode.h: a snippet's row. */
#ifndef EXG_ASM_ENCODE_H
#define EXG_ASM_ENCODE_H

#include "asm/body.h"
#include "asm/lines.h"
#include "snippet/header.h"
#include "snippet/setup.h"
#include "table/row.h"

/* Keeps its memory from row to row. Start with {.lines = ..., .side.target = ...}. */
struct exg_encoder {
	struct exg_lines *lines;
	struct exg_program side; /* the instructions of an annotation */
	struct exg_asm_body body;
	struct exg_buffer cells[EXG_KNOWN_COLUMN_COUNT], scratch;
	struct exg_row *row;
};

void exg_encoder_free(struct exg_encoder *encoder);

/* Starts a row with what the header says, the name, which is "" when generated, and the function.
 */
void exg_encoder_start(struct exg_encoder *encoder, const struct exg_snippet_header *header,
                       const char *name, const char *function);
bool exg_encoder_add_code(struct exg_encoder *encoder, struct exg_excerpt code,
                          const struct exg_callees *callees, const struct exg_snippet_setup *setup,
                          struct exg_asm_failure *failure);
/* The row belongs to the encoder. After a failure, it is an error row. */
const struct exg_row *exg_encoder_finish(struct exg_encoder *encoder, struct exg_origin at,
                                         const struct exg_asm_failure *failure);

#endif
