/* outcome.h: what a form's new costs do for each of its cases. */
#ifndef EXG_FIT_OUTCOME_H
#define EXG_FIT_OUTCOME_H

#include "fit/form.h"

/* Sets each case's own_factor, and all of `fitted` but the change. */
void exg_record_outcomes(const struct exg_fitter *fitter, const struct exg_fit_form *form);

#endif
