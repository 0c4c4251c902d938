/* wording.h: changes and their evidence in words. */
#ifndef EXG_FIT_WORDING_H
#define EXG_FIT_WORDING_H

#include "fit/fit.h"

/* The caller frees both. */
char *exg_word_title(const struct exg_change *change);
char *exg_word_summary(const struct exg_model *model, const struct exg_change *change);

/* Each appends. */

/* "MOV64mr, MOV32mr and 6 more", from the first two of `count` names. */
void exg_word_names(const char *first, const char *second, size_t count, struct exg_buffer *out);
/* "src1->dst takes 1 cycle, not 5", for a row that disagrees. */
void exg_word_disagreement(const struct exg_judged *row, struct exg_buffer *out);
/* "latency 4 instead of 5, resources ST=1 instead of ST=2" */
void exg_word_edits(const struct exg_model *model, const struct exg_change *change,
                    struct exg_buffer *out);
/* To two decimals, or to the whole number or simple fraction that it is as good as. */
double exg_value_to_show(enum exg_mode mode, double value);

#endif
