/* classmates.h: gives the forms of a class the same new costs, where their rows allow it. */
#ifndef EXG_FIT_CLASSMATES_H
#define EXG_FIT_CLASSMATES_H

#include "fit/form.h"

/* A form that changes anyway takes a commoner change that serves it as well. One that was not
 * measured, or only bounded, follows the forms of its own mnemonic if all of those agree. */
void exg_fit_classmates(const struct exg_fitter *fitter, struct exg_fit_forms *forms);

#endif
