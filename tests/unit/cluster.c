#include "check.h"
#include "cluster/points.h"

static bool are_neighbours(const struct exg_points *points, uint32_t a, uint32_t b, double epsilon)
{
	return exg_distance_squared(exg_point(points, a), exg_point(points, b),
	                            points->dimensions) <= exg_reach(epsilon);
}

static bool is_dense(const struct exg_points *points, uint32_t point, double epsilon,
                     uint32_t min_points)
{
	uint32_t near = 0;

	for (uint32_t other = 0; other < points->count && near < min_points; other++)
		near += are_neighbours(points, point, other, epsilon);
	return near >= min_points;
}

/* DBSCAN as it is defined, in quadratic time. */
static void plain_dbscan(const struct exg_points *points, double epsilon, uint32_t min_points,
                         struct exg_label *labels)
{
	uint32_t *queue = exg_alloc(points->count, sizeof *queue);
	int32_t cluster = 0;

	for (uint32_t point = 0; point < points->count; point++)
		labels[point] = (struct exg_label){EXG_CLUSTER_NOISE, 0};
	for (uint32_t first = 0; first < points->count; first++) {
		if (labels[first].cluster >= 0 || !is_dense(points, first, epsilon, min_points))
			continue;
		queue[0] = first;
		labels[first].cluster = cluster;
		for (uint32_t next = 0, size = 1; next < size; next++) {
			if (!is_dense(points, queue[next], epsilon, min_points))
				continue;
			for (uint32_t other = 0; other < points->count; other++) {
				if (labels[other].cluster < 0 &&
				    are_neighbours(points, queue[next], other, epsilon)) {
					labels[other] = (struct exg_label){cluster, size};
					queue[size++] = other;
				}
			}
		}
		cluster++;
	}
	free(queue);
}

/* Blobs on a grid, so that many points are equal or exactly epsilon apart, with some outliers. */
static struct exg_points random_points(uint64_t *seed, uint32_t count)
{
	struct exg_points points = {.count = count, .dimensions = 1 + random_below(seed, 8)};
	uint64_t blobs = 1 + random_below(seed, 3), steps = 1 + random_below(seed, 12);

	points.coordinates = exg_alloc(count * points.dimensions, sizeof(double));
	for (uint32_t point = 0; point < count; point++) {
		double *at = points.coordinates + point * points.dimensions;

		for (size_t axis = 0; axis < points.dimensions; axis++)
			at[axis] = 0.01 *
			           (double)(random_below(seed, steps) + random_below(seed, steps) +
			                    (random_below(seed, 20) ? 0 : random_below(seed, 60)));
		at[0] += 0.3 * (double)random_below(seed, blobs);
	}
	return points;
}

static void dbscan_equals_its_definition(void)
{
	uint64_t seed = 1;

	for (int round = 0; round < 120; round++) {
		struct exg_points points = random_points(
			&seed, 1 + (uint32_t)random_below(&seed, round % 4 ? 200 : 2500));
		struct exg_label *got = exg_alloc(points.count, sizeof *got);
		struct exg_label *want = exg_alloc(points.count, sizeof *want);
		double epsilon = 0.01 * (double)random_below(&seed, 16);
		uint32_t min_points = (uint32_t)random_below(&seed, round % 3 ? 6 : 100);

		exg_dbscan(&points, epsilon, min_points, got);
		plain_dbscan(&points, epsilon, min_points, want);
		CHECK(memcmp(got, want, points.count * sizeof *got) == 0);
		free(got);
		free(want);
		free(points.coordinates);
	}
}

static void a_distance_of_exactly_epsilon_makes_neighbours(void)
{
	struct exg_label labels[2];

	for (int start = 0; start < 3000; start += 7) {
		for (int step = 1; step < 10; step++) {
			double pair[] = {start / 10.0, (start + step) / 10.0};
			struct exg_points points = {pair, 2, 1};

			CHECK(exg_dbscan(&points, step / 10.0, 2, labels) == 1);
			pair[1] += 1e-7;
			CHECK(exg_dbscan(&points, step / 10.0, 2, labels) == 0);
		}
	}
}

static void extreme_values_do_no_harm(void)
{
	enum { COUNT = 4000 };
	static double values[COUNT];
	static struct exg_label got[COUNT], want[COUNT];
	struct exg_points points = {values, COUNT, 1};

	for (int i = 0; i < COUNT; i++)
		values[i] = ldexp(i % 2 ? 1 : -1, i / 2 - 976);
	exg_dbscan(&points, 0.1, 3, got);
	plain_dbscan(&points, 0.1, 3, want);
	CHECK(memcmp(got, want, sizeof got) == 0);
}

static void stabilizing_moves_split_groups_in_order(void)
{
	const uint32_t groups[] = {1, 1, 0, 0, 2, 2, 1, EXG_NO_GROUP, EXG_NO_GROUP};
	struct exg_label labels[] = {
		{1, 0}, {0, 1}, {0, 0}, {1, 1}, {0, 2}, {0, 3}, {EXG_CLUSTER_NOISE, 0},
		{0, 4}, {1, 2}};
	const struct exg_label want[] = {
		{3, 1}, {3, 0}, {2, 0}, {2, 1}, {0, 2}, {0, 3}, {EXG_CLUSTER_NOISE, 0},
		{0, 4}, {1, 2}};

	CHECK(exg_stabilize(groups, 9, 2, labels) == 4);
	CHECK(memcmp(labels, want, sizeof want) == 0);
}

static void a_naive_cluster_is_unstable_when_any_pair_is_apart(void)
{
	enum { MOST = 100 };
	const uint32_t groups[MOST] = {0};
	struct exg_label labels[MOST];
	bool unstable[MOST];
	uint64_t seed = 2;
	int stable_rounds = 0;

	for (int round = 0; round < 400; round++) {
		struct exg_points points =
			random_points(&seed, 1 + (uint32_t)random_below(&seed, MOST));
		double epsilon = 0.01 * (double)random_below(&seed, 130);
		bool apart = false;

		for (uint32_t a = 0; a < points.count; a++)
			for (uint32_t b = 0; b < a; b++)
				apart |= !are_neighbours(&points, a, b, epsilon);
		CHECK(exg_cluster_naively(&points, groups, epsilon, labels, unstable) == 1);
		CHECK(unstable[0] == apart);
		stable_rounds += !apart;
		free(points.coordinates);
	}
	CHECK(stable_rounds > 50 && stable_rounds < 350);
}

int main(void)
{
	RUN(dbscan_equals_its_definition);
	RUN(a_distance_of_exactly_epsilon_makes_neighbours);
	RUN(extreme_values_do_no_harm);
	RUN(stabilizing_moves_split_groups_in_order);
	RUN(a_naive_cluster_is_unstable_when_any_pair_is_apart);
	return finish();
}
