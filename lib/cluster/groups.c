/* groups.c: clustering by what the points are measurements of. */

#include "cluster/points.h"

struct cluster_member {
	uint32_t group, point;
	struct exg_label label;
};

static int by_group_and_label(const void *a, const void *b)
{
	const struct cluster_member *left = a, *right = b;

	if (left->group != right->group)
		return EXG_COMPARE(left->group, right->group);
	if (left->label.cluster != right->label.cluster)
		return EXG_COMPARE(left->label.cluster, right->label.cluster);
	return EXG_COMPARE(left->label.order, right->label.order);
}

static uint32_t group_size(const struct cluster_member *first, const struct cluster_member *end)
{
	uint32_t size = 1;

	while (first + size < end && first[size].group == first->group)
		size++;
	return size;
}

static void label_members(const struct cluster_member *members, uint32_t size, uint32_t cluster,
                          struct exg_label *labels)
{
	for (uint32_t i = 0; i < size; i++)
		labels[members[i].point] = (struct exg_label){(int32_t)cluster, i};
}

uint32_t exg_stabilize(const uint32_t *groups, uint32_t count, uint32_t clusters,
                       struct exg_label *labels)
{
	EXG_AUTOFREE struct cluster_member *members = exg_alloc(count, sizeof *members);
	struct cluster_member *end = members;

	for (uint32_t i = 0; i < count; i++)
		if (labels[i].cluster >= 0 && groups[i] != EXG_NO_GROUP)
			*end++ = (struct cluster_member){
				.group = groups[i], .point = i, .label = labels[i]};
	qsort(members, (size_t)(end - members), sizeof *members, by_group_and_label);
	for (const struct cluster_member *first = members; first < end;) {
		uint32_t size = group_size(first, end);

		if (first->label.cluster != first[size - 1].label.cluster)
			label_members(first, size, clusters++, labels);
		first += size;
	}
	return clusters;
}

static double distance(const struct exg_points *points, uint32_t number, const double *to)
{
	return sqrt(exg_distance_squared(exg_point(points, number), to, points->dimensions));
}

/* Two points are no farther apart than the sum of their distances from the middle, so only
 * those far from it need a search. */
static bool are_all_neighbours(const struct exg_points *all, const struct cluster_member *members,
                               uint32_t size, double epsilon)
{
	EXG_AUTOFREE uint32_t *numbers = exg_alloc(size, sizeof *numbers);

	for (uint32_t i = 0; i < size; i++)
		numbers[i] = members[i].point;

	EXG_AUTOFREE struct exg_points own = exg_points_pick(all, numbers, size);
	EXG_AUTOFREE double *middle = exg_points_box(&own);
	struct exg_index *index = exg_index_new(&own, exg_reach(epsilon));
	double radius = 0;
	bool near = true;

	for (size_t i = 0; i < own.dimensions; i++)
		middle[i] = middle[i] / 2 + middle[own.dimensions + i] / 2;
	for (uint32_t i = 0; i < size; i++)
		radius = fmax(radius, distance(&own, i, middle));
	for (uint32_t i = 0; i < size && near; i++)
		near = distance(&own, i, middle) + radius <= epsilon ||
		       exg_index_count(index, exg_point(&own, i), size) == size;
	exg_index_free(index);
	return near;
}

uint32_t exg_cluster_naively(const struct exg_points *points, const uint32_t *groups,
                             double epsilon, struct exg_label *labels, bool *unstable)
{
	EXG_AUTOFREE struct cluster_member *members = exg_alloc(points->count, sizeof *members);
	uint32_t clusters = 0;

	for (uint32_t i = 0; i < points->count; i++)
		members[i] =
			(struct cluster_member){.group = groups[i], .point = i, .label.order = i};
	qsort(members, points->count, sizeof *members, by_group_and_label);
	for (struct cluster_member *first = members; first < members + points->count; clusters++) {
		uint32_t size = group_size(first, members + points->count);

		label_members(first, size, clusters, labels);
		unstable[clusters] = !are_all_neighbours(points, first, size, epsilon);
		first += size;
	}
	return clusters;
}
