/* crossings.h: the latencies of the helpers that close chains between register files. */
#ifndef EXG_FIT_CROSSINGS_H
#define EXG_FIT_CROSSINGS_H

#include "fit/form.h"

/* Fits the helpers' timing, and tells each chain that was judged whole what its helper now takes.
 */
void exg_fit_crossings(const struct exg_fitter *fitter, struct exg_fit_forms *forms);

#endif
