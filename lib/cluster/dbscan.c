#include "cluster/dbscan.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "cluster/index.h"

struct dbscan {
	const struct exg_points *points;
	struct exg_index *index;
	bool *dense;
	bool *sociable; /* has a neighbour, and in the end a dense one */
	uint32_t *queue;
	struct exg_label *labels;
};

static void find_dense_points(struct dbscan *scan, uint32_t min_points)
{
	for (uint32_t position = 0; position < scan->points->count; position++) {
		uint32_t point = exg_index_point_at(scan->index, position);
		uint32_t near = exg_index_count(scan->index, exg_point(scan->points, point),
		                                min_points > 2 ? min_points : 2);

		scan->dense[point] = near >= min_points;
		scan->sociable[point] = near > 1;
	}
}

/* Points that no cluster will reach would be searched again by every query near them. */
static void hold_reachable_points(struct dbscan *scan)
{
	exg_index_hold(scan->index, scan->dense);
	for (uint32_t position = 0; position < scan->points->count; position++) {
		uint32_t point = exg_index_point_at(scan->index, position);

		if (scan->sociable[point] && !scan->dense[point])
			scan->sociable[point] =
				exg_index_count(scan->index, exg_point(scan->points, point), 1);
	}
	exg_index_hold(scan->index, scan->sociable);
}

static int compare_numbers(const void *a, const void *b)
{
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;

	return (left > right) - (left < right);
}

static void grow_cluster(struct dbscan *scan, uint32_t first, int32_t cluster)
{
	uint32_t *queue = scan->queue, size = 1;

	queue[0] = first;
	scan->labels[first] = (struct exg_label){cluster, 0};
	for (uint32_t next = 0; next < size; next++) {
		uint32_t point = queue[next], *taken = queue + size;

		if (!scan->dense[point] || !scan->sociable[point])
			continue;

		uint32_t count = exg_index_take(scan->index, exg_point(scan->points, point), taken);

		qsort(taken, count, sizeof *taken, compare_numbers);
		for (uint32_t i = 0; i < count; i++) {
			if (taken[i] == first)
				continue;
			scan->labels[taken[i]] = (struct exg_label){cluster, size};
			queue[size++] = taken[i];
		}
	}
}

uint32_t exg_dbscan(const struct exg_points *points, double epsilon, uint32_t min_points,
                    struct exg_label *labels)
{
	struct dbscan scan = {
		.points = points,
		.index = exg_index_new(points, exg_reach(epsilon)),
		.dense = exg_alloc(points->count, sizeof *scan.dense),
		.sociable = exg_alloc(points->count, sizeof *scan.sociable),
		.queue = exg_alloc((size_t)points->count + 1, sizeof *scan.queue),
		.labels = labels,
	};
	int32_t clusters = 0;

	find_dense_points(&scan, min_points);
	hold_reachable_points(&scan);
	for (uint32_t point = 0; point < points->count; point++)
		labels[point] = (struct exg_label){EXG_CLUSTER_NOISE, 0};
	for (uint32_t point = 0; point < points->count; point++)
		if (scan.dense[point] && labels[point].cluster == EXG_CLUSTER_NOISE)
			grow_cluster(&scan, point, clusters++);
	exg_index_free(scan.index);
	free(scan.dense);
	free(scan.sociable);
	free(scan.queue);
	return (uint32_t)clusters;
}
