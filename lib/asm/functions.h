/* functions.h: where a program's functions begin and end. */
#ifndef EXG_ASM_FUNCTIONS_H
#define EXG_ASM_FUNCTIONS_H

#include "asm/program.h"

/* Divides all the pieces of a text or a dump among functions and unnamed stretches. Sets
 * `compiled` if they look like whole functions. */
void exg_functions_find(struct exg_program *program);

/* The functions that the user asked for, and which of them some input has had. */
struct exg_function_filter {
	char *const *names;
	bool *found;
	size_t count;                  /* 0 selects all */
	struct exg_buffer near_misses; /* "; did you mean ...?" for the first that is missing */
};

/* Sets each function's `selected`. One that is asked for by an alias takes that name. */
void exg_functions_select(struct exg_program *program, struct exg_function_filter *filter);
/* The first name that no input has had so far, or NULL. */
const char *exg_functions_missing(const struct exg_function_filter *filter);

#endif
