/* against.h: another run, standing in for the model. */
#ifndef EXG_MODEL_AGAINST_H
#define EXG_MODEL_AGAINST_H

#include "model/verdict.h"

struct exg_other_run;

/* Rows without a mode take default_mode, unless that is NULL. NULL on failure. */
struct exg_other_run *exg_other_run_read(char *path, const char *default_mode,
                                         struct exg_error *error);
void exg_other_run_free(struct exg_other_run *run); /* accepts NULL */

/* Tells of a row that will be compared. A loop finds its like best once all the loops of its
 * function have been told. */
void exg_other_run_foresee(struct exg_other_run *run, const struct exg_sample *sample);
/* Sets the row's expected value, verdict and why, from the median of the run's repeats of it. */
void exg_other_run_compare(struct exg_other_run *run, struct exg_judged *row,
                           const struct exg_tolerance *tolerance);

#endif
