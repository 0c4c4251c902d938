/* mended_table.h: a fit as the table that model/mended.h reads, and what it leaves as another. */
#ifndef EXG_FIT_MENDED_TABLE_H
#define EXG_FIT_MENDED_TABLE_H

#include "fit/fit.h"

/* A header even without rows. A failed write shows in ferror. */
void exg_write_mended(const struct exg_fit *fit, FILE *out);
/* The cases that still disagree, with their reasons. */
void exg_write_left(const struct exg_fit *fit, const struct exg_cases *cases, FILE *out);

#endif
