/* space.h: points that may share a cluster, collected before their axes are all known.
 * A zeroed space is empty. */
#ifndef EXG_CLUSTER_SPACE_H
#define EXG_CLUSTER_SPACE_H

#include "base/map.h"
#include "cluster/coordinates.h"
#include "cluster/points.h"

struct exg_space_entry;

struct exg_space {
	struct exg_map axes;
	struct {
		struct exg_space_entry *items;
		size_t count, capacity;
	} entries;
	struct {
		uint32_t *items; /* one for each point */
		size_t count, capacity;
	} groups;
	/* These are set by exg_space_cluster. */
	struct exg_label *labels;
	bool *unstable; /* for each cluster */
	uint32_t cluster_count;
};

/* The new point's number is the old count of groups. On an axis that it does not name, it lies
 * at zero. False when that makes too many dimensions. */
bool exg_space_add(struct exg_space *space, const struct exg_coordinates *coordinates,
                   uint32_t group);
/* ranks gives the order of the groups. */
void exg_space_cluster(struct exg_space *space, const struct exg_cluster_options *options,
                       const uint32_t *ranks);
void exg_space_free(struct exg_space *space);

#endif
