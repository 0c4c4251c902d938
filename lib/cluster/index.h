/* index.h: a k-d tree that finds neighbours, and from which points can be taken. */
#ifndef EXG_CLUSTER_INDEX_H
#define EXG_CLUSTER_INDEX_H

#include <stdbool.h>

#include "cluster/points.h"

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

#endif
