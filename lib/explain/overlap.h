/* overlap.h: the pace of chains that break now and then, as at the end of a short inner loop or
 * when a histogram turns to another count. The pieces overlap as far as the core can look ahead. */
#ifndef EXG_EXPLAIN_OVERLAP_H
#define EXG_EXPLAIN_OVERLAP_H

#include "explain/cost_table.h"

/* Cycles for each pass, or NAN unless exg-capture saw how the passes differ. */
double exg_overlapped_cycles(const struct exg_prices *prices, const struct exg_pass *pass,
                             const struct exg_reloads *reloads);

#endif
