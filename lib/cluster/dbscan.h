/* dbscan.h: clusters of points that are linked through dense neighbourhoods. */
#ifndef EXG_CLUSTER_DBSCAN_H
#define EXG_CLUSTER_DBSCAN_H

#include "cluster/points.h"

/* Labels every point and returns the number of clusters. min_points counts the point itself.
 * Clusters open in input order and grow breadth first, with each point's neighbours in input
 * order, as llvm-exegesis's do. */
uint32_t exg_dbscan(const struct exg_points *points, double epsilon, uint32_t min_points,
                    struct exg_label *labels);

#endif
