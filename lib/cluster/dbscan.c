/* dbscan.c: clusters of points that are linked through dense neighbourhoods. */
#include <pthread.h>

#include "cluster/points.h"

enum { SHORT_QUEUE = 256, STEPS_PER_QUEUE = 8, SHARES = 4, WORTH_THREADS = 10000 };

struct dbscan {
	double reach;
	const struct exg_points *points;
	struct exg_index *index;
	bool *dense;
	bool *reachable;         /* has a neighbour, and in the end a dense one */
	uint32_t *queue, queued; /* the cluster so far, in order of joining */
	int32_t cluster;
	struct exg_label *labels;
};

/* A run of the index's positions, for one thread. */
struct share {
	struct dbscan *scan;
	uint32_t first, end, min_points;
	pthread_t thread;
	bool threaded;
};

static void *find_dense_in_share(void *argument)
{
	const struct share *share = argument;
	struct dbscan *scan = share->scan;

	for (uint32_t position = share->first; position < share->end; position++) {
		uint32_t point = exg_index_point_at(scan->index, position);
		uint32_t near = exg_index_count(scan->index, exg_point(scan->points, point),
		                                MAX(share->min_points, 2));

		scan->dense[point] = near >= share->min_points;
		scan->reachable[point] = near > 1;
	}
	return NULL;
}

/* In many dimensions these searches are most of the work, and none depends on another. */
static void find_dense_points(struct dbscan *scan, uint32_t min_points)
{
	struct share shares[SHARES];
	uint64_t count = scan->points->count;

	for (uint32_t i = 0; i < SHARES; i++) {
		struct share *share = &shares[i];

		*share = (struct share){.scan = scan,
		                        .first = (uint32_t)(count * i / SHARES),
		                        .end = (uint32_t)(count * (i + 1) / SHARES),
		                        .min_points = min_points};
		share->threaded =
			count >= WORTH_THREADS &&
			pthread_create(&share->thread, NULL, find_dense_in_share, share) == 0;
		if (!share->threaded)
			find_dense_in_share(share);
	}
	for (uint32_t i = 0; i < SHARES; i++)
		if (shares[i].threaded)
			pthread_join(shares[i].thread, NULL);
}

/* Points that no cluster will reach would be searched again by every query near them. */
static void hold_reachable_points(struct dbscan *scan)
{
	exg_index_hold(scan->index, scan->dense);
	for (uint32_t position = 0; position < scan->points->count; position++) {
		uint32_t point = exg_index_point_at(scan->index, position);

		if (scan->reachable[point] && !scan->dense[point])
			scan->reachable[point] =
				exg_index_count(scan->index, exg_point(scan->points, point), 1);
	}
	exg_index_hold(scan->index, scan->reachable);
}

static int compare_numbers(const void *a, const void *b)
{
	return EXG_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void join(struct dbscan *scan, uint32_t point)
{
	scan->labels[point] = (struct exg_label){scan->cluster, scan->queued};
	scan->queue[scan->queued++] = point;
}

static void add_neighbours(struct dbscan *scan, uint32_t point)
{
	uint32_t *taken = scan->queue + scan->queued;

	if (!scan->dense[point] || !scan->reachable[point])
		return;

	uint32_t count = exg_index_take(scan->index, exg_point(scan->points, point), taken);

	qsort(taken, count, sizeof *taken, compare_numbers);
	for (uint32_t i = 0; i < count; i++)
		if (taken[i] != scan->queue[0])
			join(scan, taken[i]);
}

/* Leaves in candidates, in order, the waiting points that are the first to reach one of them. */
static uint32_t find_first_to_reach(const struct dbscan *scan, const struct exg_points *waiting,
                                    uint32_t *candidates, uint32_t count)
{
	struct exg_index *index = exg_index_new(waiting, scan->reach);
	uint32_t reached = 0;

	for (uint32_t i = 0; i < count; i++) {
		candidates[reached] =
			exg_index_lowest(index, exg_point(scan->points, candidates[i]));
		reached += candidates[reached] != EXG_NO_POINT;
	}
	qsort(candidates, reached, sizeof *candidates, compare_numbers);
	exg_index_free(index);
	return reached;
}

/* Inside a blob the queue soon outnumbers the points that it can still reach, and nearly
 * every search from it is in vain. Searching from those points instead shows which are not.
 * Returns false, having done nothing, if they outnumber the queue. */
static bool drain_from_outside(struct dbscan *scan, uint32_t next)
{
	EXG_AUTOFREE uint32_t *dense = exg_alloc(scan->queued - next, sizeof *dense);
	uint32_t dense_count = 0;

	for (; next < scan->queued; next++)
		if (scan->dense[scan->queue[next]])
			dense[dense_count++] = scan->queue[next];

	EXG_AUTOFREE struct exg_points waiting = exg_points_pick(scan->points, dense, dense_count);
	EXG_AUTOFREE double *box = exg_points_box(&waiting);
	EXG_AUTOFREE uint32_t *found = exg_alloc(dense_count + 1, sizeof *found);
	uint32_t count = exg_index_near_box(scan->index, box, found, dense_count + 1);

	if (count > dense_count)
		return false;
	count = count ? find_first_to_reach(scan, &waiting, found, count) : 0;
	for (uint32_t i = 0; i < count; i++)
		if (i == 0 || found[i] != found[i - 1])
			add_neighbours(scan, dense[found[i]]);
	return true;
}

static void grow_cluster(struct dbscan *scan, uint32_t first)
{
	scan->queued = 0;
	join(scan, first);
	for (uint32_t next = 0; next < scan->queued;) {
		uint32_t end = scan->queued, waiting = end - next;

		/* On a line, every search is short. */
		if (waiting > SHORT_QUEUE && scan->points->dimensions > 1) {
			if (drain_from_outside(scan, next))
				next = end;
			else
				end = next + waiting / STEPS_PER_QUEUE;
		}
		while (next < end)
			add_neighbours(scan, scan->queue[next++]);
	}
	scan->cluster++;
}

uint32_t exg_dbscan(const struct exg_points *points, double epsilon, uint32_t min_points,
                    struct exg_label *labels)
{
	struct dbscan scan = {
		.reach = exg_reach(epsilon),
		.points = points,
		.index = exg_index_new(points, exg_reach(epsilon)),
		.dense = exg_alloc(points->count, sizeof *scan.dense),
		.reachable = exg_alloc(points->count, sizeof *scan.reachable),
		.queue = exg_alloc((size_t)points->count + 1, sizeof *scan.queue),
		.labels = labels,
	};

	find_dense_points(&scan, min_points);
	hold_reachable_points(&scan);
	for (uint32_t point = 0; point < points->count; point++)
		labels[point] = (struct exg_label){EXG_CLUSTER_NOISE, 0};
	for (uint32_t point = 0; point < points->count; point++)
		if (scan.dense[point] && labels[point].cluster == EXG_CLUSTER_NOISE)
			grow_cluster(&scan, point);
	exg_index_free(scan.index);
	free(scan.dense);
	free(scan.reachable);
	free(scan.queue);
	return (uint32_t)scan.cluster;
}
