/* generate.h: all the snippets of one opcode. */
#ifndef EXG_GEN_GENERATE_H
#define EXG_GEN_GENERATE_H

#include "llvm/mc.h"

struct exg_generator {
	struct exg_target *target;
	unsigned modes;             /* as exg_modes_parse gives them */
	const char *config_pattern; /* NULL for every config */
	bool all_indexed;           /* every memory operand is also measured with an index */
};

/* The reason for which the opcode is skipped in every mode, or NULL; it lasts until the next call.
 */
const char *exg_why_not_runnable(struct exg_target *target, unsigned opcode);

/* Appends the snippets' text. A mode that cannot be measured gets a skipped snippet. */
void exg_generate(const struct exg_generator *generator, unsigned opcode, struct exg_buffer *text);

#endif
