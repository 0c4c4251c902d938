/* generate.h: all the snippets of one opcode. */
#ifndef EXG_GEN_GENERATE_H
#define EXG_GEN_GENERATE_H

#include "llvm/mc.h"

struct exg_generator {
	struct exg_target *target;
	unsigned modes;             /* as exg_modes_parse gives them */
	const char *config_pattern; /* NULL for every config */
};

/* Appends the snippets' text. A mode that cannot be measured gets a skipped snippet. */
void exg_generate(const struct exg_generator *generator, unsigned opcode, struct exg_buffer *text);

#endif
