/* structure.c: what exg-run --structure measured of a core. No model has a say in it.
 *
 *	cpu: znver3 (AMD Zen 3)
 *	name            value  +/-  unit    note
 *	L1 size            32    0  KiB     sysfs agrees
 *	memory latency    310   12  cycles
 */

#include "report/parts.h"

bool exg_is_structure(const struct exg_row *row)
{
	return exg_row_has(row, EXG_COL_UNIT) && exg_row_has(row, EXG_COL_NAME) &&
	       exg_row_has(row, EXG_COL_VALUE) && !exg_row_has(row, EXG_COL_OPCODE) &&
	       !exg_row_has(row, EXG_COL_HEX) && !exg_row_has(row, EXG_COL_MODE);
}

/* For people a value has three digits or more, and its spread as many decimals. */
static int decimals_of(const struct exg_sink *sink, double value, double spread)
{
	if (value == round(value) && !(spread != round(spread) && spread > 0))
		return 0;
	if (!exg_is_for_people(sink))
		return EXG_LONG_DECIMALS;
	return fabs(value) >= 100 ? 0 : fabs(value) >= 10 ? 1 : 2;
}

static bool read_number(const struct exg_row *row, exg_column column, double *number,
                        struct exg_error *error)
{
	*number = NAN;
	return !*exg_row_get(row, column) || exg_row_number(row, column, number) ||
	       exg_fail_at(error, exg_row_origin(row), "%s '%.40s' is not a number",
	                   exg_column_name(column), exg_row_get(row, column));
}

static bool add_row(struct exg_view *view, const struct exg_row *row, struct exg_error *error)
{
	const char *status = exg_row_get(row, EXG_COL_STATUS), *cpu = exg_row_get(row, EXG_COL_CPU);
	double value, spread;

	if (!read_number(row, EXG_COL_VALUE, &value, error) ||
	    !read_number(row, EXG_COL_SPREAD, &spread, error))
		return false;
	exg_view_text(view, exg_row_get(row, EXG_COL_NAME), EXG_PLAIN);
	exg_view_number(view, value, decimals_of(view->sink, value, spread));
	exg_view_number(view, spread, decimals_of(view->sink, value, spread));
	exg_view_text(view, exg_row_get(row, EXG_COL_UNIT), EXG_PLAIN);
	exg_view_text(view, exg_is_for_people(view->sink) && exg_equal(status, "ok") ? "" : status,
	              EXG_RED);
	exg_view_text(view, exg_row_get(row, EXG_COL_NOTE), EXG_FAINT);
	exg_view_text(view, exg_is_for_people(view->sink) ? exg_cpu_title(cpu) : cpu, EXG_PLAIN);
	exg_view_end_row(view);
	return true;
}

bool exg_write_structure(struct exg_table_reader *in, const struct exg_sink *sink,
                         struct exg_error *error)
{
	static const struct exg_view_column columns[] = {
		{.name = "name"},
		{.name = "value", .is_number = true},
		{.name = "spread", .is_number = true, .heading = "+/-"},
		{.name = "unit"},
		{.name = "status", .shown = EXG_IF_FILLED},
		{.name = "note", .shown = EXG_IF_FILLED, .yields = 1, .label = ""},
		{.name = "cpu", .shown = EXG_IF_VARIED},
	};
	struct exg_view view = {.sink = sink, .name = "structure", .title = "The core's structure"};
	enum exg_read result;
	struct exg_row *row;

	EXG_EACH_OF (column, columns)
		exg_view_column(&view, *column);
	do
		result = exg_table_read(in, &row, error);
	while (result == EXG_READ_OK && add_row(&view, row, error));
	(result == EXG_READ_END ? exg_view_end : exg_view_free)(&view);
	return result == EXG_READ_END;
}
