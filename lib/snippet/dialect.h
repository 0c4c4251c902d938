/* dialect.h: the ways in which people's and compilers' text differs from what LLVM takes. */
#ifndef EXG_SNIPPET_DIALECT_H
#define EXG_SNIPPET_DIALECT_H

#include "snippet/source.h"

/* What a statement's operands show. Of several statements, the highest counts. */
enum exg_syntax_sign { EXG_NO_SIGN, EXG_SIGN_OF_INTEL, EXG_SIGN_OF_ATT };

enum exg_syntax_sign exg_syntax_sign_of(const char *statement, size_t length);
/* Whether the instructions, up to any syntax directive, are unmistakably in Intel's syntax. */
bool exg_looks_intel(const struct exg_source *source);
/* Finds the first line that only NASM would take. */
bool exg_looks_nasm(const struct exg_source *source, size_t *line);

/* Follows one source from line to line; start with only `intel` set. */
struct exg_dialect {
	bool intel;
	bool in_debug_section;
	bool saw_function;
	uint64_t binary_labels; /* a bit for each label so far, such as 10:, that reads as a number
	                         */
};

/* Takes note of a syntax directive, if the statement is one. */
void exg_dialect_follow(struct exg_dialect *dialect, const char *statement);
/* Appends `length` bytes of a line as LLVM should see them. What only describes code, for debuggers
 * and unwinders, is left out: it changes no byte, and often refers to lines that were not pasted.
 */
void exg_dialect_translate(struct exg_dialect *dialect, const char *code, size_t length,
                           struct exg_buffer *out);

#endif
