/* coordinates.c: the numbers in a row that place it in space. */

#include "cluster/private.h"

/* How other programs write a number that they do not have. */
static const char *const missing_numbers[] = {"", "-", "na", "n/a", "#n/a", "null", "none"};

bool exg_too_many_dimensions(struct exg_error *error)
{
	return exg_fail(error, "more dimensions than the limit of %u; pick some with --columns",
	                EXG_MAX_DIMENSIONS);
}

static bool is_missing_or_not_finite(const char *text, size_t length)
{
	char *end;

	EXG_EACH_OF (number, missing_numbers)
		if (exg_equal_nocase(text, *number))
			return true;
	return !isfinite(strtod(text, &end)) && end == text + length;
}

static enum exg_placing add(struct exg_coordinates *coordinates, const struct exg_pair_text *cell,
                            struct exg_error *error)
{
	const int name_length = (int)MIN(cell->key_length, 80),
		  length = (int)MIN(cell->value_length, 80);
	double value;

	if (coordinates->count == EXG_MAX_DIMENSIONS) {
		exg_too_many_dimensions(error);
	} else if (exg_pair_number(cell, &value)) {
		coordinates->items[coordinates->count++] =
			(struct exg_coordinate){cell->key, cell->key_length, value};
		return EXG_PLACED;
	} else if (is_missing_or_not_finite(cell->value, cell->value_length)) {
		exg_fail(error, "%.*s is %.*s%s", name_length, cell->key, length, cell->value,
		         length ? "" : "empty");
		return EXG_UNUSABLE;
	} else {
		exg_fail(error, "%.*s is '%.*s', which is not a number; write one like 0.25",
		         name_length, cell->key, length, cell->value);
	}
	return EXG_MALFORMED;
}

static enum exg_placing add_ports(struct exg_coordinates *coordinates, const char *ports,
                                  struct exg_error *error)
{
	enum exg_placing placing = EXG_PLACED;

	for (struct exg_pair_text port; placing == EXG_PLACED && exg_pairs_next(&ports, &port);) {
		if (port.value_length == 0) {
			exg_fail(error,
			         "ports has a word without a count, at '%.40s'; write P0+P1=1",
			         port.key);
			return EXG_MALFORMED;
		}
		placing = add(coordinates, &port, error);
	}
	return placing;
}

static void explain_missing_column(const struct exg_row *row, exg_column column,
                                   struct exg_error *error)
{
	struct exg_suggestions nearest = {.typed = exg_column_name(column)};
	const char *advice = "; name the columns to cluster with --columns";

	for (size_t i = 0; i < exg_row_width(row); i++)
		exg_suggest(&nearest, exg_column_name(exg_row_column(row, i)));
	if (column == EXG_COL_VALUE && exg_row_has(row, EXG_COL_HEX))
		advice = "; it is not measured yet, so pipe it through exg-run";
	else if (nearest.count)
		advice = exg_suggestions_text(&nearest);
	exg_fail(error, "the table has no column '%.80s'%s", nearest.typed, advice);
}

static enum exg_placing add_column(struct exg_coordinates *coordinates, const struct exg_row *row,
                                   exg_column column, struct exg_error *error)
{
	const char *name = exg_column_name(column), *text = exg_row_get(row, column);

	if (!exg_row_has(row, column)) {
		explain_missing_column(row, column, error);
		return EXG_MALFORMED;
	}
	if (column == EXG_COL_PORTS)
		return add_ports(coordinates, text, error);
	return add(coordinates, &(struct exg_pair_text){name, text, strlen(name), strlen(text)},
	           error);
}

enum exg_placing exg_coordinates_read(struct exg_coordinates *coordinates,
                                      const struct exg_row *row,
                                      const struct exg_cluster_options *options,
                                      struct exg_error *error)
{
	const char *status = exg_row_get(row, EXG_COL_STATUS);
	enum exg_placing placing = EXG_PLACED;

	coordinates->count = 0;
	coordinates->ports_only = false;
	if (exg_equal(status, "skipped") || exg_equal(status, "error"))
		return EXG_NOT_MEASURED;
	for (size_t i = 0; i < options->column_count && placing == EXG_PLACED; i++)
		placing = add_column(coordinates, row, options->columns[i], error);
	if (options->column_count)
		return placing;

	if (!options->merge_modes)
		placing = add_ports(coordinates, exg_row_get(row, EXG_COL_PORTS), error);
	coordinates->ports_only = coordinates->count && !*exg_row_get(row, EXG_COL_VALUE);
	if (placing != EXG_PLACED || coordinates->ports_only)
		return placing;
	return add_column(coordinates, row, EXG_COL_VALUE, error);
}
