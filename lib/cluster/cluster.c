#include "cluster/cluster.h"

#include "cluster/private.h"

/* In place of a space's number, for a row that is not a point. */
#define ERROR_SPACE UINT32_MAX
#define NOISE_SPACE (UINT32_MAX - 1)

struct place {
	uint32_t space, point;
};

struct opcode {
	struct exg_merged merged;
	uint32_t machine, group;
	struct place place;
};

struct numbered_space {
	struct exg_space space;
	uint32_t first_cluster;
};

struct exg_clustering {
	const struct exg_cluster_options *options;
	struct exg_store rows;
	EXG_LIST(struct place) places; /* for each row; while merging modes, point is its opcode */
	EXG_LIST(struct numbered_space) spaces;
	EXG_LIST(struct opcode) opcodes;
	struct exg_map space_keys;
	struct exg_identities machines, groups, opcode_numbers;
	struct exg_coordinates coordinates;
	struct exg_unusable_rows unusable;
};

struct exg_clustering *exg_clustering_new(const struct exg_cluster_options *options)
{
	struct exg_clustering *clustering = exg_alloc(1, sizeof *clustering);

	clustering->options = options;
	clustering->machines.kind = options->merge_modes ? EXG_BY_MACHINE : EXG_BY_MACHINE_AND_MODE;
	clustering->opcode_numbers.kind = EXG_BY_MACHINE_AND_OPCODE;
	clustering->groups.kind = options->merge_modes               ? EXG_BY_OPCODE
	                          : options->algorithm == EXG_DBSCAN ? EXG_BY_CONFIG
	                                                             : EXG_BY_SCHED_CLASS;
	return clustering;
}

void exg_clustering_free(struct exg_clustering *clustering)
{
	for (size_t i = 0; i < clustering->spaces.count; i++)
		exg_space_free(&clustering->spaces.items[i].space);
	exg_store_free(&clustering->rows);
	free(clustering->places.items);
	free(clustering->spaces.items);
	free(clustering->opcodes.items);
	exg_map_free(&clustering->space_keys);
	exg_identities_free(&clustering->machines);
	exg_identities_free(&clustering->groups);
	exg_identities_free(&clustering->opcode_numbers);
	free(clustering);
}

/* Points of different shapes lack different measurements, and so cannot be compared. */
static bool add_point(struct exg_clustering *clustering, uint32_t machine, uint32_t shape,
                      uint32_t group, struct place *place)
{
	uint32_t key[] = {machine, shape};
	size_t number = exg_map_add(&clustering->space_keys, key, sizeof key);

	if (number == clustering->spaces.count)
		*EXG_PUSH(&clustering->spaces) = (struct numbered_space){0};

	struct exg_space *space = &clustering->spaces.items[number].space;

	*place = (struct place){(uint32_t)number, (uint32_t)space->groups.count};
	return exg_space_add(space, &clustering->coordinates, group);
}

/* A mistyped mode would quietly be clustered apart. In other tables it may mean anything. */
static bool check_mode(const struct exg_cluster_options *options, const struct exg_row *row,
                       struct exg_error *error)
{
	const char *name = exg_row_get(row, EXG_COL_MODE);
	struct exg_error unknown;
	enum exg_mode mode;

	return !*name || options->column_count || !exg_row_has(row, EXG_COL_OPCODE) ||
	       exg_mode_parse(name, &mode, &unknown) ||
	       exg_fail_at(error, exg_row_origin(row), "%s", unknown.text);
}

static bool place_row(struct exg_clustering *clustering, const struct exg_row *row,
                      struct place *place, struct exg_error *error)
{
	const struct exg_cluster_options *options = clustering->options;
	bool named = *exg_row_get(row, EXG_COL_OPCODE) || *exg_row_get(row, EXG_COL_NAME);

	if (!check_mode(options, row, error))
		return false;
	if (!named && (options->merge_modes || options->algorithm == EXG_NAIVE))
		return exg_fail_at(error, exg_row_origin(row),
		                   "this row has no opcode or name, which %s goes by",
		                   options->merge_modes ? "--merge-modes" : "--algorithm naive");

	uint32_t machine = exg_identity_of(&clustering->machines, row);
	uint32_t group = named ? exg_identity_of(&clustering->groups, row) : EXG_NO_GROUP;

	if (!options->merge_modes)
		return add_point(clustering, machine, clustering->coordinates.ports_only, group,
		                 place) ||
		       exg_too_many_dimensions(row, error);

	*place = (struct place){.point = exg_identity_of(&clustering->opcode_numbers, row)};
	if (place->point == clustering->opcodes.count)
		*EXG_PUSH(&clustering->opcodes) =
			(struct opcode){.machine = machine, .group = group};
	return exg_merged_add(&clustering->opcodes.items[place->point].merged, row,
	                      clustering->coordinates.items[0].value, error);
}

bool exg_clustering_add(struct exg_clustering *clustering, const struct exg_row *row,
                        struct exg_error *error)
{
	const char *wanted = clustering->options->form, *form = exg_row_get(row, EXG_COL_FORM);
	struct place place = {ERROR_SPACE, 0};

	if (wanted && *form && !exg_equal(form, wanted))
		return true;

	enum exg_placing placing =
		exg_coordinates_read(&clustering->coordinates, row, clustering->options, error);

	if (placing == EXG_MALFORMED)
		return false;
	if (placing == EXG_UNUSABLE && clustering->unusable.count++ == 0)
		clustering->unusable.first = *error;
	if (placing == EXG_PLACED && wanted && !*form)
		return exg_fail_at(
			error, exg_row_origin(row),
			"--filter needs the form column, which exg-asm and exg-yaml write");
	if (placing == EXG_PLACED && !place_row(clustering, row, &place, error))
		return false;
	*EXG_PUSH(&clustering->places) = place;
	exg_store_add(&clustering->rows, row);
	return true;
}

static void place_merged_opcodes(struct exg_clustering *clustering)
{
	for (size_t i = 0; i < clustering->opcodes.count; i++) {
		struct opcode *opcode = &clustering->opcodes.items[i];
		unsigned modes = exg_merged_coordinates(&opcode->merged, &clustering->coordinates);

		opcode->place.space = NOISE_SPACE;
		if (modes)
			add_point(clustering, opcode->machine, modes, opcode->group,
			          &opcode->place);
	}
	for (size_t i = 0; i < clustering->places.count; i++) {
		struct place *place = &clustering->places.items[i];

		if (place->space != ERROR_SPACE)
			*place = clustering->opcodes.items[place->point].place;
	}
}

size_t exg_clustering_run(struct exg_clustering *clustering)
{
	uint32_t *ranks = exg_identity_ranks(&clustering->groups), clusters = 0;

	if (clustering->options->merge_modes)
		place_merged_opcodes(clustering);
	for (size_t i = 0; i < clustering->spaces.count; i++) {
		struct numbered_space *numbered = &clustering->spaces.items[i];

		exg_space_cluster(&numbered->space, clustering->options, ranks);
		numbered->first_cluster = clusters;
		clusters += numbered->space.cluster_count;
	}
	free(ranks);
	return clustering->rows.count;
}

static void label_outsider(struct exg_row *row, const char *cluster)
{
	exg_row_set(row, EXG_COL_CLUSTER, cluster);
	exg_row_set(row, EXG_COL_UNSTABLE, "0");
	exg_row_set(row, EXG_COL_CLUSTER_ORDER, "0");
}

void exg_clustering_get(const struct exg_clustering *clustering, size_t number, struct exg_row *row)
{
	struct place place = clustering->places.items[number];

	exg_store_get(&clustering->rows, number, row);
	if (place.space == ERROR_SPACE || place.space == NOISE_SPACE) {
		label_outsider(row, place.space == ERROR_SPACE ? "error" : "noise");
		return;
	}

	const struct numbered_space *numbered = &clustering->spaces.items[place.space];
	struct exg_label label = numbered->space.labels[place.point];

	if (label.cluster == EXG_CLUSTER_NOISE) {
		label_outsider(row, "noise");
		return;
	}
	exg_row_setf(row, EXG_COL_CLUSTER, "%" PRIu32,
	             numbered->first_cluster + (uint32_t)label.cluster);
	exg_row_set(row, EXG_COL_UNSTABLE, numbered->space.unstable[label.cluster] ? "1" : "0");
	exg_row_setf(row, EXG_COL_CLUSTER_ORDER, "%" PRIu32, label.order);
}

const struct exg_unusable_rows *exg_clustering_unusable(const struct exg_clustering *clustering)
{
	return &clustering->unusable;
}
