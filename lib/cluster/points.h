/* points.h: points in space, and when two of them are neighbours. */
#ifndef EXG_CLUSTER_POINTS_H
#define EXG_CLUSTER_POINTS_H

#include <stddef.h>
#include <stdint.h>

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

#endif
