/* dialect.h: the ways in which people's and compilers' text differs from what LLVM takes. */
#ifndef EXG_SNIPPET_DIALECT_H
#define EXG_SNIPPET_DIALECT_H

#include "snippet/source.h"

/* Whether the instructions, up to any syntax directive, are unmistakably in Intel's syntax. */
bool exg_looks_intel(const struct exg_source *source);
/* Whether the word, without a %, names a general, vector, mask or MMX register. */
bool exg_is_register_word(const char *word, size_t length);

/* Follows one source from line to line; start with a zeroed one. */
struct exg_dialect {
	bool in_debug_section;
	bool saw_function;
};

/* Appends the line as LLVM should see it. What only describes code, for debuggers and
 * unwinders, is left out: it changes no byte, and often refers to lines that were not pasted. */
void exg_dialect_translate(struct exg_dialect *dialect, const char *code, struct exg_buffer *out);

#endif
