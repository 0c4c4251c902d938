#include "cluster/points.h"

struct exg_points exg_points_pick(const struct exg_points *points, const uint32_t *numbers,
                                  uint32_t count)
{
	size_t point_bytes = points->dimensions * sizeof *points->coordinates;
	struct exg_points picked = {exg_realloc(NULL, count, point_bytes), count,
	                            points->dimensions};

	for (uint32_t i = 0; i < count; i++)
		memcpy(picked.coordinates + i * picked.dimensions, exg_point(points, numbers[i]),
		       point_bytes);
	return picked;
}

double *exg_points_box(const struct exg_points *points)
{
	double *box = exg_alloc(2 * points->dimensions, sizeof *box);

	exg_fit_box(box, points->coordinates, points->count, points->dimensions);
	return box;
}

void exg_fit_box(double *box, const double *coordinates, uint32_t count, size_t dimensions)
{
	double *low = box, *high = box + dimensions;

	for (size_t i = 0; i < dimensions; i++) {
		low[i] = INFINITY;
		high[i] = -INFINITY;
	}
	for (; count; count--, coordinates += dimensions) {
		for (size_t i = 0; i < dimensions; i++) {
			low[i] = MIN(coordinates[i], low[i]);
			high[i] = MAX(coordinates[i], high[i]);
		}
	}
}
