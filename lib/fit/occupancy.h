/* occupancy.h: the uops and resources that best agree with a form's throughput, uops and ports. */
#ifndef EXG_FIT_OCCUPANCY_H
#define EXG_FIT_OCCUPANCY_H

#include "fit/form.h"

/* Changes those parts of the form's costs, if that is worth it. Its timing must have been fitted.
 */
void exg_fit_occupancy(const struct exg_fitter *fitter, struct exg_fit_form *form);

#endif
