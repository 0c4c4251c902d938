/* groups.h: clustering by what the points are measurements of. Each point has a group, and the
 * clusters made here are numbered in the order of their groups. */
#ifndef EXG_CLUSTER_GROUPS_H
#define EXG_CLUSTER_GROUPS_H

#include <stdbool.h>

#include "cluster/points.h"

#define EXG_NO_GROUP UINT32_MAX

/* Moves each group that lies in several of the clusters to a new cluster of its own.
 * Returns the new number of clusters; one that was emptied keeps its number. */
uint32_t exg_stabilize(const uint32_t *groups, uint32_t count, uint32_t clusters,
                       struct exg_label *labels);

/* Makes a cluster of each group and returns their number. unstable, which needs room for one
 * entry a point, says of each cluster whether two of its points are not neighbours. */
uint32_t exg_cluster_naively(const struct exg_points *points, const uint32_t *groups,
                             double epsilon, struct exg_label *labels, bool *unstable);

#endif
