/* remainder.h: the part of a loop's measured time that its bound leaves, and where to look for it.
 */
#ifndef EXG_EXPLAIN_REMAINDER_H
#define EXG_EXPLAIN_REMAINDER_H

#include "explain/explain.h"

/* Appends nothing for a loop that was not timed. */
void exg_word_remainder(const struct exg_explanation *explanation, const struct exg_row *timing,
                        struct exg_buffer *out);

#endif
