/* loop_row.h: a hot loop's row. */
#ifndef EXG_CAPTURE_LOOP_ROW_H
#define EXG_CAPTURE_LOOP_ROW_H

#include "capture/profile.h"
#include "table/row.h"

/* Replaces all the row's cells. Every loop gets the same columns. */
void exg_loop_row_fill(struct exg_row *row, struct exg_target *target,
                       const struct exg_hot_loop *loop);

#endif
