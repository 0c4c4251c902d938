/* diff.h: a file's edits as a unified diff. */
#ifndef EXG_FIT_PATCH_DIFF_H
#define EXG_FIT_PATCH_DIFF_H

#include <stdio.h>

#include "fit/patch/source.h"

/* The edits must be sorted. */
void exg_diff_write(const struct exg_td_file *file, const char *directory, const char *name,
                    FILE *out);

#endif
