/* output.h: finished snippets, as text. */
#ifndef EXG_GEN_OUTPUT_H
#define EXG_GEN_OUTPUT_H

#include "gen/draft.h"

struct exg_output {
	struct exg_buffer *text;
	const char *config_pattern; /* only configs that match are written; NULL for all */
	unsigned drafted;           /* snippets that were possible, whether written or not */
};

/* Appends the snippet, unless it is impossible, and frees the draft. */
void exg_output_draft(struct exg_output *output, struct exg_draft *draft);
/* Appends a snippet that is only a header, and becomes a skipped row. */
void exg_output_skipped(struct exg_output *output, const char *opcode, enum exg_mode mode,
                        const char *reason);

#endif
