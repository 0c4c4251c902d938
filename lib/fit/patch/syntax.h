/* syntax.h: where things stand in TableGen text. What they mean is for LLVM's parser to say. */
#ifndef EXG_FIT_PATCH_SYNTAX_H
#define EXG_FIT_PATCH_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>

/* Offsets into a text. An empty span at 0 stands for none. */
struct exg_extent {
	size_t start, end;
};

struct exg_extents {
	struct exg_extent *items;
	size_t count, capacity;
};

/* A copy with spaces for the comments and for what is inside strings, which the caller frees.
 * The other functions take such a copy as `code`. */
char *exg_syntax_code(const char *text);

bool exg_syntax_is_word(char c);
/* Finds the tokens, given with spaces between them, however the code spaces them. */
struct exg_extent exg_syntax_find(const char *code, struct exg_extent within, const char *tokens);
/* The def or defm around the offset; none when it is another statement, or a `let` leads it. */
struct exg_extent exg_syntax_statement(const char *code, size_t offset);
/* From the first such opening bracket through its partner. */
struct exg_extent exg_syntax_brackets(const char *code, struct exg_extent within, char opening);
/* What stands between the commas inside the brackets, less a dag's operator. The caller frees the
 * items. */
struct exg_extents exg_syntax_items(const char *code, struct exg_extent brackets);

#endif
