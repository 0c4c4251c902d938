/* patch.h: a fit's changes as a patch to the TableGen source of the model, in a checkout of LLVM.
 */
#ifndef EXG_FIT_PATCH_PATCH_H
#define EXG_FIT_PATCH_PATCH_H

#include <stdio.h>

#include "fit/fit.h"

/* Writes a description and a unified diff, with paths relative to dir, which is only read.
 * Nothing is written on failure, or when the checkout needs no change. */
bool exg_patch_write(const struct exg_fit *fit, const char *dir, const struct exg_weights *weights,
                     FILE *out, struct exg_error *error);

#endif
