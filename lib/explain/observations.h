/* observations.h: what exg-capture saw of a loop, from the columns of its row. */
#ifndef EXG_EXPLAIN_OBSERVATIONS_H
#define EXG_EXPLAIN_OBSERVATIONS_H

#include "explain/pass.h"

/* Adds to a pass that has been read from the same row. Any of the columns may be missing. */
bool exg_observations_read(struct exg_pass *pass, struct exg_target *target,
                           const struct exg_row *row, struct exg_error *error);

#endif
