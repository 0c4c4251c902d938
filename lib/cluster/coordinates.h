/* coordinates.h: the numbers in a row that place it in space. */
#ifndef EXG_CLUSTER_COORDINATES_H
#define EXG_CLUSTER_COORDINATES_H

#include "cluster/cluster.h"

/* The name points into the row, or lives as long as the process. */
struct exg_coordinate {
	const char *name;
	size_t name_length;
	double value;
};

struct exg_coordinates {
	struct exg_coordinate items[EXG_MAX_DIMENSIONS];
	size_t count;
	bool ports_only; /* as in old files of llvm-exegesis, which have no count of uops */
};

enum exg_placing {
	EXG_PLACED,
	EXG_NOT_MEASURED, /* its status says so */
	EXG_UNUSABLE,     /* a number is missing, NaN or infinite; the error says which */
	EXG_MALFORMED,
};

enum exg_placing exg_coordinates_read(struct exg_coordinates *coordinates,
                                      const struct exg_row *row,
                                      const struct exg_cluster_options *options,
                                      struct exg_error *error);
bool exg_too_many_dimensions(const struct exg_row *row, struct exg_error *error);

#endif
