/* space.c: points that may share a cluster, collected before their axes are all known. */
#include <float.h>

#include "cluster/private.h"

struct exg_space_entry {
	uint32_t point, axis;
	double value;
};

bool exg_space_add(struct exg_space *space, const struct exg_coordinates *coordinates,
                   uint32_t group)
{
	EXG_EACH (coordinate, coordinates) {
		size_t axis = exg_map_add(&space->axes, coordinate->name, coordinate->name_length);

		*EXG_PUSH(&space->entries) = (struct exg_space_entry){
			(uint32_t)space->groups.count, (uint32_t)axis, coordinate->value};
	}
	*EXG_PUSH(&space->groups) = group;
	return space->axes.count <= EXG_MAX_DIMENSIONS;
}

/* Uses the entries up. */
static struct exg_points lay_out_points(struct exg_space *space)
{
	struct exg_points points = {
		.count = (uint32_t)space->groups.count,
		.dimensions = space->axes.count ? space->axes.count : 1,
	};

	points.coordinates = exg_alloc(points.count, points.dimensions * sizeof(double));
	EXG_EACH (entry, &space->entries) {
		double *sum = &points.coordinates[entry->point * points.dimensions + entry->axis];

		/* A port that is listed twice counts twice, but must stay finite. */
		*sum += entry->value;
		if (isinf(*sum))
			*sum = copysign(DBL_MAX, *sum);
	}
	free(space->entries.items);
	space->entries.items = NULL;
	return points;
}

uint32_t exg_space_cluster(struct exg_space *space, const struct exg_cluster_options *options,
                           const uint32_t *ranks)
{
	EXG_AUTOFREE struct exg_points points = lay_out_points(space);
	uint32_t *groups = space->groups.items;

	for (uint32_t i = 0; i < points.count; i++)
		if (groups[i] != EXG_NO_GROUP)
			groups[i] = ranks[groups[i]];
	space->labels = exg_alloc(points.count, sizeof *space->labels);
	/* Stabilizing can add a cluster for every two points. */
	space->unstable = exg_alloc(points.count, 2 * sizeof *space->unstable);
	if (options->algorithm == EXG_NAIVE)
		return exg_cluster_naively(&points, groups, options->epsilon, space->labels,
		                           space->unstable);

	const uint32_t stable =
		exg_dbscan(&points, options->epsilon, options->min_points, space->labels);
	const uint32_t all = options->stabilize
	                             ? exg_stabilize(groups, points.count, stable, space->labels)
	                             : stable;

	memset(space->unstable + stable, true, all - stable);
	return all;
}

void exg_space_free(struct exg_space *space)
{
	exg_map_free(&space->axes);
	free(space->entries.items);
	free(space->groups.items);
	free(space->labels);
	free(space->unstable);
}
