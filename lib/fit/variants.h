/* variants.h: fits a form, and divides it by a predicate where one set of costs cannot do. */
#ifndef EXG_FIT_VARIANTS_H
#define EXG_FIT_VARIANTS_H

#include "fit/form.h"

/* Moves the form to the list, or its two sides. */
void exg_fit_variants(const struct exg_fitter *fitter, struct exg_fit_form form,
                      struct exg_fit_forms *fitted);

#endif
