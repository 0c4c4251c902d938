/* structure.c: what exg-run --structure measured of a core. No model has a say in it.
 *
 *	The structure of znver3 (AMD Zen 3)
 *	name              value  +/-  unit    note
 *	L1 data size         32    0  KiB     sysfs agrees
 *	memory latency      310   12  cycles
 */
#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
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

static bool add_row(struct exg_view *view, const struct exg_column_list *columns,
                    const struct exg_row *row, struct exg_error *error)
{
	const bool for_people = exg_is_for_people(view->sink);
	const bool is_ok = exg_equal(exg_row_get(row, EXG_COL_STATUS), "ok");
	double value, spread;

	if (!read_number(row, EXG_COL_VALUE, &value, error) ||
	    !read_number(row, EXG_COL_SPREAD, &spread, error))
		return false;

	const int decimals = decimals_of(view->sink, value, spread);

	for (size_t i = 0; i < columns->count; i++) {
		const exg_column column = columns->items[i];
		const char *text = exg_row_get(row, column);

		if (for_people && column == EXG_COL_VALUE && *text &&
		    exg_equal(exg_row_get(row, EXG_COL_BOUND), "upper"))
			exg_view_textf(view, EXG_PLAIN, "<=%.*f", decimals, value);
		else if (column == EXG_COL_VALUE || column == EXG_COL_SPREAD)
			exg_view_number(view, column == EXG_COL_VALUE ? value : spread, decimals);
		else if (for_people && column == EXG_COL_STATUS)
			exg_view_text(view, is_ok ? "" : text, EXG_RED);
		else
			exg_view_text(view, text, column == EXG_COL_NOTE ? EXG_FAINT : EXG_PLAIN);
	}
	exg_view_end_row(view);
	return true;
}

static struct exg_view_column shown_as(exg_column column)
{
	const bool is_wordy = column == EXG_COL_NOTE || column == EXG_COL_REASON;
	const bool is_of_host = column == EXG_COL_CPU || column == EXG_COL_CPUID ||
	                        column == EXG_COL_METHOD || column == EXG_COL_CORE;

	return (struct exg_view_column){.name = exg_column_name(column),
	                                .is_number =
	                                        column == EXG_COL_VALUE || column == EXG_COL_SPREAD,
	                                .heading = column == EXG_COL_SPREAD ? "+/-" : NULL,
	                                .shown = is_of_host ? EXG_IF_VARIED : EXG_IF_FILLED,
	                                .yields = is_wordy,
	                                .label = ""};
}

bool exg_write_structure(struct exg_table_reader *in, const struct exg_sink *sink,
                         struct exg_error *error)
{
	const struct exg_row *first = exg_table_peek(in);
	const char *cpu = exg_row_get(first, EXG_COL_CPU);
	struct exg_view view = {.sink = sink, .name = "structure"};
	struct exg_column_list columns = {0};
	struct exg_buffer title = {0};
	enum exg_read result;
	struct exg_row *row;

	exg_buffer_puts(&title, *cpu ? "The structure of " : "The structure of this core");
	exg_add_cpu(&title, cpu);
	view.title = title.data;
	for (size_t i = 0; i < exg_row_width(first); i++) {
		if (exg_row_column(first, i) == EXG_COL_CPU && exg_is_for_people(sink))
			continue;
		*EXG_PUSH(&columns) = exg_row_column(first, i);
		exg_view_column(&view, shown_as(exg_row_column(first, i)));
	}
	if (sink->format == EXG_FORMAT_TEXT && *cpu)
		exg_print_paragraph(sink, "", title.data, EXG_BOLD);
	do
		result = exg_table_read(in, &row, error);
	while (result == EXG_READ_OK && add_row(&view, &columns, row, error));
	(result == EXG_READ_END ? exg_view_end : exg_view_free)(&view);
	free(columns.items);
	exg_buffer_free(&title);
	return result == EXG_READ_END;
}
