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

#include "table/row.h"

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

/* Rows that claim to be measured, yet have an empty, NaN or infinite coordinate. */
struct exg_unusable_rows {
	size_t count;
	struct exg_error first;
};

struct exg_clustering;

/* The options must outlive it. */
struct exg_clustering *exg_clustering_new(const struct exg_cluster_options *options);
void exg_clustering_free(struct exg_clustering *clustering);

bool exg_clustering_add(struct exg_clustering *clustering, const struct exg_row *row,
                        struct exg_error *error);
/* Call it once, after the last row. Returns how many rows were kept. */
size_t exg_clustering_run(struct exg_clustering *clustering);
/* Makes *row the labelled copy of a row that was kept; they are numbered in input order. */
void exg_clustering_get(const struct exg_clustering *clustering, size_t number,
                        struct exg_row *row);
const struct exg_unusable_rows *exg_clustering_unusable(const struct exg_clustering *clustering);

#endif
