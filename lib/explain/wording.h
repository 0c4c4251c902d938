/* wording.h: an explanation in words. Each function appends to `out`. */
#ifndef EXG_EXPLAIN_WORDING_H
#define EXG_EXPLAIN_WORDING_H

#include "explain/explain.h"

/* One word for programs: chain, memory-chain, ports, dispatch, fetch, mispredictions or denormals.
 */
const char *exg_limit_word(const struct exg_limit *limit);
/* "the chain through xmm0", "ports P0+P1" */
void exg_word_limit(const struct exg_explanation *explanation, const struct exg_limit *limit,
                    struct exg_buffer *out);
/* "xmm0 -> xmm1" */
void exg_word_link(const struct exg_link *link, struct exg_buffer *out);
/* What binds the loop, what the next limit is, and what there is to gain. */
void exg_word_bound(const struct exg_explanation *explanation, struct exg_buffer *out);

#endif
