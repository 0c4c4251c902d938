/* points.h: clustering as geometry, with no rows in sight. */
#ifndef EXG_CLUSTER_POINTS_H
#define EXG_CLUSTER_POINTS_H

#include "base/base.h"

struct exg_points {
	double *coordinates; /* point after point; all finite */
	uint32_t count;
	size_t dimensions; /* at least 1 */
};

static inline const double *exg_point(const struct exg_points *points, uint32_t number)
{
	return points->coordinates + number * points->dimensions;
}

static inline double exg_distance_squared(const double *a, const double *b, size_t dimensions)
{
	double sum = 0;

	for (size_t i = 0; i < dimensions; i++)
		sum += (a[i] - b[i]) * (a[i] - b[i]);
	return sum;
}

/* The largest squared distance between neighbours. In binary, 1.1 - 1.0 is a little more than
 * 0.1; the slack keeps points that are written exactly epsilon apart together. */
static inline double exg_reach(double epsilon)
{
	return epsilon * epsilon * (1 + 2e-9);
}

/* A copy of the points with those numbers. Free its coordinates. */
struct exg_points exg_points_pick(const struct exg_points *points, const uint32_t *numbers,
                                  uint32_t count);
/* The lowest and then the highest corner of the points. Free it. */
double *exg_points_box(const struct exg_points *points);
void exg_fit_box(double *box, const double *coordinates, uint32_t count, size_t dimensions);

/* Where one point ended up. */
struct exg_label {
	int32_t cluster; /* from 0, or EXG_CLUSTER_NOISE */
	uint32_t order;  /* in which it joined, from 0 */
};

enum { EXG_CLUSTER_NOISE = -1 };

/* index.c: a k-d tree that finds neighbours, and from which points can be taken. */

#define EXG_NO_POINT UINT32_MAX

struct exg_index;

/* Holds a copy of all the points. reach is a squared distance. */
struct exg_index *exg_index_new(const struct exg_points *points, double reach);
void exg_index_free(struct exg_index *index);

/* The points in an order that keeps near ones together, which makes queries much faster.
 * Holding or taking points changes it. */
uint32_t exg_index_point_at(const struct exg_index *index, uint32_t position);
/* From now on holds the points whose entry is true, and no others. */
void exg_index_hold(struct exg_index *index, const bool *held);
/* How many held points are within reach of the centre; it stops counting at `enough`. */
uint32_t exg_index_count(const struct exg_index *index, const double *centre, uint32_t enough);
/* The lowest number among the held points within reach, or EXG_NO_POINT. */
uint32_t exg_index_lowest(const struct exg_index *index, const double *centre);
/* Lists the held points within reach of a box, given as its lowest and then its highest corner.
 * Returns how many; it stops when there is no more room. */
uint32_t exg_index_near_box(const struct exg_index *index, const double *box, uint32_t *found,
                            uint32_t room);
/* Removes the held points within reach, writes their numbers in any order, and counts them. */
uint32_t exg_index_take(struct exg_index *index, const double *centre, uint32_t *taken);

/* dbscan.c: clusters of points that are linked through dense neighbourhoods. */

/* Labels every point and returns the number of clusters. min_points counts the point itself.
 * Clusters open in input order and grow breadth first, with each point's neighbours in input
 * order, as llvm-exegesis's do. */
uint32_t exg_dbscan(const struct exg_points *points, double epsilon, uint32_t min_points,
                    struct exg_label *labels);

/* groups.c: clustering by what the points are measurements of. Each point has a group, and the
 * clusters made here are numbered in the order of their groups. */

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
