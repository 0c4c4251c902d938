/* timing.h: the latencies and read advances that best agree with a form's chains. */
#ifndef EXG_FIT_TIMING_H
#define EXG_FIT_TIMING_H

#include "fit/form.h"

/* Changes those parts of the form's costs, if that is worth it. */
void exg_fit_timing(const struct exg_fitter *fitter, struct exg_fit_form *form);

#endif
