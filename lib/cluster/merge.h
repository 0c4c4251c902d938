/* merge.h: one point from all the rows of an opcode, with an axis for each mode.
 * A zeroed struct has seen no row. */
#ifndef EXG_CLUSTER_MERGE_H
#define EXG_CLUSTER_MERGE_H

#include "base/mode.h"
#include "cluster/coordinates.h"

struct exg_merged {
	double values[EXG_MODE_COUNT];
	unsigned merits[EXG_MODE_COUNT]; /* of the row that gave each value; 0 when none did */
};

/* Fails on a row without a mode. */
bool exg_merged_add(struct exg_merged *merged, const struct exg_row *row, double value,
                    struct exg_error *error);
/* Returns the set of modes that have a value, with bit 1 << mode for each. */
unsigned exg_merged_coordinates(const struct exg_merged *merged,
                                struct exg_coordinates *coordinates);

#endif
