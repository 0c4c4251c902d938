/* private.h: from rows to points. */
#ifndef EXG_CLUSTER_PRIVATE_H
#define EXG_CLUSTER_PRIVATE_H

#include "cluster/cluster.h"
#include "cluster/points.h"

/* coordinates.c: the numbers in a row that place it in space. */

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
bool exg_too_many_dimensions(struct exg_error *error);

/* merge.c: one point from all the rows of an opcode, with an axis for each mode.
 * A zeroed struct has seen no row. */

struct exg_merged {
	double values[EXG_MODE_COUNT];
	unsigned priorities[EXG_MODE_COUNT]; /* of the row that gave each value; 0 when none did */
};

/* Fails on a row without a mode. */
bool exg_merged_add(struct exg_merged *merged, const struct exg_row *row, double value,
                    struct exg_error *error);
/* Returns the set of modes that have a value, with bit 1 << mode for each. */
unsigned exg_merged_coordinates(const struct exg_merged *merged,
                                struct exg_coordinates *coordinates);

/* identity.c: numbers the things that rows are measurements of. A zeroed struct is empty. */

enum exg_identity_kind {
	EXG_BY_MACHINE,            /* cpu and triple */
	EXG_BY_MACHINE_AND_MODE,   /* what is never mixed in a cluster */
	EXG_BY_MACHINE_AND_OPCODE, /* this and the rest tell hand-written code apart */
	EXG_BY_OPCODE,
	EXG_BY_CONFIG,
	EXG_BY_SCHED_CLASS,
};

struct exg_identities {
	enum exg_identity_kind kind;
	struct exg_map keys;
	EXG_LIST(uint64_t) opcode_indexes;
	struct exg_buffer key;
};

/* Rows that agree in the columns of the identity's kind get the same number. */
uint32_t exg_identity_of(struct exg_identities *identities, const struct exg_row *row);
/* For each identity, its place in llvm-exegesis's order of clusters. Free the array. */
uint32_t *exg_identity_ranks(const struct exg_identities *identities);
void exg_identities_free(struct exg_identities *identities);

/* space.c: points that may share a cluster, collected before their axes are all known.
 * A zeroed space is empty. */

struct exg_space_entry;

struct exg_space {
	struct exg_map axes;
	EXG_LIST(struct exg_space_entry) entries;
	EXG_LIST(uint32_t) groups; /* one for each point */
	uint32_t first_cluster;    /* the number of its cluster 0 in the table */
				   /* These are set by exg_space_cluster. */
	struct exg_label *labels;
	bool *unstable; /* for each cluster */
};

/* The new point's number is the old count of groups. On an axis that it does not name, it lies
 * at zero. False when that makes too many dimensions. */
bool exg_space_add(struct exg_space *space, const struct exg_coordinates *coordinates,
                   uint32_t group);
/* Returns the number of clusters. ranks gives the order of the groups. */
uint32_t exg_space_cluster(struct exg_space *space, const struct exg_cluster_options *options,
                           const uint32_t *ranks);
void exg_space_free(struct exg_space *space);

#endif
