/* width.h: the model's issue width, which sets the pace of what needs no resource. */
#ifndef EXG_FIT_WIDTH_H
#define EXG_FIT_WIDTH_H

#include "fit/form.h"

/* Changes the fitter's issue width if the forms show another, and can all be fitted to it. */
void exg_fit_width(struct exg_fitter *fitter, const struct exg_fit_forms *forms);

#endif
