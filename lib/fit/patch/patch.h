/* patch.h: a fit's changes as a patch to the TableGen source of the model, in a checkout of LLVM.
 *
 *     MOV64mr, MOV32mr and 11 more: resources ST=1 instead of ST=2
 *
 * becomes a message with the evidence, and
 *
 *     -defm : Zn3WriteResInt<WriteStore, [Zn3AGU012, Zn3Store], 1, [1, 2], 1>;
 *     +defm : Zn3WriteResInt<WriteStore, [Zn3AGU012, Zn3Store], 1, [1, 1], 1>;
 */
#ifndef EXG_FIT_PATCH_PATCH_H
#define EXG_FIT_PATCH_PATCH_H

#include "fit/fit.h"

struct exg_patch_request {
	const char *checkout; /* llvm-project or its llvm directory; it is only read */
	const char *series;   /* the directory that gets a commit for each change, or NULL */
	const char *fork;     /* the name of a new model, or NULL */
	size_t top;           /* how many of the fit's changes to make; 0 for all */
	const char *opcodes;  /* patterns for the only opcodes that may change, or NULL */
	/* With its later changes too, since all the opcodes of a class have a say in it. */
	const struct exg_fit *fit;
	const struct exg_fit_input *input;
	const struct exg_weights *weights;
};

/* Writes a message and a unified diff to out; or writes the series, and its files' names to out.
 * Nothing is written when a change cannot be made rightly, or the checkout needs none. */
bool exg_patch_write(const struct exg_patch_request *request, FILE *out, struct exg_error *error);

#endif
