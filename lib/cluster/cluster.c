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

struct clustering {
	const struct exg_cluster_options *options;
	struct exg_store rows;
	EXG_LIST(struct place) places; /* for each row; while merging modes, point is its opcode */
	EXG_LIST(struct exg_space) spaces;
	EXG_LIST(struct opcode) opcodes;
	struct exg_map space_keys;
	struct exg_identities machines, groups, opcode_numbers;
	struct exg_coordinates coordinates;
	size_t unusable_count;
	struct exg_error first_unusable;
};

/* Points of different shapes lack different measurements, and so cannot be compared. */
static bool add_point(struct clustering *clustering, uint32_t machine, uint32_t shape,
                      uint32_t group, struct place *place)
{
	uint32_t key[] = {machine, shape};
	size_t number = exg_map_add(&clustering->space_keys, key, sizeof key);

	if (number == clustering->spaces.count)
		*EXG_PUSH(&clustering->spaces) = (struct exg_space){0};
	*place = (struct place){(uint32_t)number,
	                        (uint32_t)clustering->spaces.items[number].groups.count};
	return exg_space_add(&clustering->spaces.items[number], &clustering->coordinates, group);
}

static bool place_row(struct clustering *clustering, const struct exg_row *row, struct place *place,
                      struct exg_error *error)
{
	const struct exg_cluster_options *options = clustering->options;
	const char *mode_name = exg_row_get(row, EXG_COL_MODE);
	enum exg_mode mode;
	bool named = *exg_row_get(row, EXG_COL_OPCODE) || *exg_row_get(row, EXG_COL_NAME);

	/* A mistyped mode would quietly be clustered apart. In other tables it may mean anything.
	 */
	if (*mode_name && !options->column_count && exg_row_has(row, EXG_COL_OPCODE) &&
	    !exg_mode_parse(mode_name, &mode, error))
		return false;
	if (!named && (options->merge_modes || options->algorithm == EXG_NAIVE))
		return exg_fail(error, "this row has no opcode or name, which %s goes by",
		                options->merge_modes ? "--merge-modes" : "--algorithm naive");

	uint32_t machine = exg_identity_of(&clustering->machines, row);
	uint32_t group = named ? exg_identity_of(&clustering->groups, row) : EXG_NO_GROUP;

	if (!options->merge_modes)
		return add_point(clustering, machine, clustering->coordinates.ports_only, group,
		                 place) ||
		       exg_too_many_dimensions(error);

	*place = (struct place){.point = exg_identity_of(&clustering->opcode_numbers, row)};
	if (place->point == clustering->opcodes.count)
		*EXG_PUSH(&clustering->opcodes) =
			(struct opcode){.machine = machine, .group = group};
	return exg_merged_add(&clustering->opcodes.items[place->point].merged, row,
	                      clustering->coordinates.items[0].value, error);
}

static bool add_row(struct clustering *clustering, const struct exg_row *row,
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
	if (placing == EXG_UNUSABLE && clustering->unusable_count++ == 0)
		exg_fail_at(&clustering->first_unusable, exg_row_origin(row), "%s", error->text);
	if (placing == EXG_PLACED && wanted && !*form)
		return exg_fail(error,
		                "--filter needs the form column, which exg-asm and exg-yaml write");
	if (placing == EXG_PLACED && !place_row(clustering, row, &place, error))
		return false;
	*EXG_PUSH(&clustering->places) = place;
	exg_store_add(&clustering->rows, row);
	return true;
}

static void place_merged_opcodes(struct clustering *clustering)
{
	EXG_EACH (opcode, &clustering->opcodes) {
		unsigned modes = exg_merged_coordinates(&opcode->merged, &clustering->coordinates);

		opcode->place.space = NOISE_SPACE;
		if (modes)
			add_point(clustering, opcode->machine, modes, opcode->group,
			          &opcode->place);
	}
	EXG_EACH (place, &clustering->places)
		if (place->space != ERROR_SPACE)
			*place = clustering->opcodes.items[place->point].place;
}

static void cluster_spaces(struct clustering *clustering)
{
	EXG_AUTOFREE uint32_t *ranks = exg_identity_ranks(&clustering->groups);
	uint32_t clusters = 0;

	if (clustering->options->merge_modes)
		place_merged_opcodes(clustering);
	EXG_EACH (space, &clustering->spaces) {
		space->first_cluster = clusters;
		clusters += exg_space_cluster(space, clustering->options, ranks);
	}
}

static void label_row(const struct clustering *clustering, struct place place, struct exg_row *row)
{
	const struct exg_space *space =
		place.space < NOISE_SPACE ? &clustering->spaces.items[place.space] : NULL;
	const struct exg_label label =
		space ? space->labels[place.point] : (struct exg_label){EXG_CLUSTER_NOISE, 0};
	const bool is_member = label.cluster != EXG_CLUSTER_NOISE;

	if (is_member)
		exg_row_setf(row, EXG_COL_CLUSTER, "%" PRIu32,
		             space->first_cluster + (uint32_t)label.cluster);
	else
		exg_row_set(row, EXG_COL_CLUSTER, place.space == ERROR_SPACE ? "error" : "noise");
	exg_row_set(row, EXG_COL_UNSTABLE, is_member && space->unstable[label.cluster] ? "1" : "0");
	exg_row_setf(row, EXG_COL_CLUSTER_ORDER, "%" PRIu32, label.order);
}

static void write_rows(const struct clustering *clustering, FILE *out)
{
	struct exg_table_writer *writer = exg_table_writer_new(out);
	struct exg_row *row = exg_row_new();

	for (size_t i = 0; i < clustering->rows.count && !ferror(out); i++) {
		exg_store_get(&clustering->rows, i, row);
		label_row(clustering, clustering->places.items[i], row);
		exg_table_write(writer, row);
	}
	exg_row_free(row);
	exg_table_writer_free(writer);
}

static bool read_rows(struct clustering *clustering, struct exg_table_reader *in,
                      struct exg_error *error)
{
	const char *first = clustering->first_unusable.text;
	struct exg_row *row;
	enum exg_read result;

	for (size_t i = 0; i < clustering->options->column_count; i++)
		exg_table_expect_numbers(in, clustering->options->columns[i]);
	while ((result = exg_table_read(in, &row, error)) == EXG_READ_OK)
		if (!add_row(clustering, row, error))
			return exg_locate(error, exg_row_origin(row));
	if (result == EXG_READ_FAILED)
		return false;
	if (clustering->unusable_count == 1)
		exg_warn("%s; the row is labelled error", first);
	else if (clustering->unusable_count)
		exg_warn("%s; this row and %zu more without a finite number are labelled error",
		         first, clustering->unusable_count - 1);
	return clustering->rows.count ||
	       exg_fail(error, "--filter %s-only left no row", clustering->options->form);
}

bool exg_cluster_table(struct exg_table_reader *in, const struct exg_cluster_options *options,
                       FILE *out, struct exg_error *error)
{
	struct clustering clustering = {
		options,
		.machines.kind = options->merge_modes ? EXG_BY_MACHINE : EXG_BY_MACHINE_AND_MODE,
		.groups.kind = options->merge_modes               ? EXG_BY_OPCODE
	                       : options->algorithm == EXG_DBSCAN ? EXG_BY_CONFIG
	                                                          : EXG_BY_SCHED_CLASS,
		.opcode_numbers.kind = EXG_BY_MACHINE_AND_OPCODE,
	};
	const bool read = read_rows(&clustering, in, error);

	if (read) {
		cluster_spaces(&clustering);
		write_rows(&clustering, out);
	}
	EXG_EACH (space, &clustering.spaces)
		exg_space_free(space);
	exg_store_free(&clustering.rows);
	free(clustering.places.items);
	free(clustering.spaces.items);
	free(clustering.opcodes.items);
	exg_map_free(&clustering.space_keys);
	exg_identities_free(&clustering.machines);
	exg_identities_free(&clustering.groups);
	exg_identities_free(&clustering.opcode_numbers);
	return read;
}
