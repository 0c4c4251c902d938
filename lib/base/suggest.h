/* suggest.h: the known names nearest to a mistyped one. */
#ifndef EXG_BASE_SUGGEST_H
#define EXG_BASE_SUGGEST_H

#include <stddef.h>

enum { EXG_SUGGESTIONS = 3 };

/* Start with {.typed = word}, offer every known name, then take the text. */
struct exg_suggestions {
	const char *typed;
	const char *names[EXG_SUGGESTIONS];
	size_t distances[EXG_SUGGESTIONS];
	size_t count;
	char text[256];
};

void exg_suggest(struct exg_suggestions *nearest, const char *name); /* keeps the pointer */
/* "; did you mean A, B or C?", or "" when nothing is near. */
const char *exg_suggestions_text(struct exg_suggestions *nearest);

#endif
