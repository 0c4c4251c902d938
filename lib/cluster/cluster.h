/* cluster.h: gives the rows of a table their cluster, unstable and cluster_order columns.
 *
 *	opcode    value          cluster      Each row is a point. Rows of one CPU and mode form a
 *	ADD32rr   1.00           0            space, which DBSCAN divides with the help of a k-d
 *	SUB32rr   1.01     ->    0            tree. An opcode whose repeats fall into several
 *	XOR32rr   0.99           0            clusters then gets an unstable one of its own.
 *	DIV32r    9.00           noise
 */
#ifndef EXG_CLUSTER_CLUSTER_H
#define EXG_CLUSTER_CLUSTER_H

#include "table/table.h"

#define EXG_MAX_DIMENSIONS 256u

enum exg_algorithm { EXG_DBSCAN, EXG_NAIVE };

struct exg_cluster_options {
	enum exg_algorithm algorithm;
	double epsilon;
	uint32_t min_points;
	bool stabilize, merge_modes;
	const char *form; /* the only one to keep, or NULL */
	/* None means value and ports. */
	exg_column columns[EXG_MAX_DIMENSIONS];
	size_t column_count;
};

/* Writes the rows that the filter keeps, in order, once the last has been read. Warns of those that
 * claim to be measured, yet have an empty, NaN or infinite coordinate. */
bool exg_cluster_table(struct exg_table_reader *in, const struct exg_cluster_options *options,
                       FILE *out, struct exg_error *error);

#endif
