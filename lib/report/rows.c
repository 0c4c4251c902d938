/* rows.c: the judged rows themselves: whole for programs, and as text for people. */

#include "report/parts.h"

/* The most that a loop's title takes of its line, and the most once the line is too wide. */
enum { ROOMY_TITLE = 40, TIGHT_TITLE = 26 };

/* A column of text. EXTRAS stands for all the extra fields. */
struct placed_field {
	enum exg_field field;
	enum exg_shown shown;
	unsigned yields;
};

/* clang-format off */
#define FILLED(name, yields) {EXG_FIELD_##name, EXG_IF_FILLED, yields}
#define VARIED(name, yields) {EXG_FIELD_##name, EXG_IF_VARIED, yields}
#define EXTRAS(yields) {EXG_FIRST_EXTRA_FIELD, EXG_IF_FILLED, yields}

static const struct placed_field instructions[] = {
	VARIED(CPU, 0), VARIED(MODEL_CPU, 0), FILLED(OPCODE, 0), VARIED(MODE, 0), FILLED(CONFIG, 0),
	FILLED(VALUE, 0), VARIED(SPREAD, 0), FILLED(EXPECTED, 0), FILLED(VERDICT, 0),
	VARIED(BASELINE, 0), VARIED(STATUS, 0), VARIED(BOUND, 0), VARIED(METHOD, 0),
	VARIED(CLUSTER, 0), VARIED(UNSTABLE, 0), VARIED(CLASS, 0), FILLED(PORTS, 0),
	FILLED(MODEL_PORTS, 0), VARIED(FLOOR, 0), VARIED(CORE, 0), EXTRAS(0), FILLED(REASON, 0),
	FILLED(NOTE, 0), FILLED(WHY, 0),
};

static const struct placed_field loops_on_a_terminal[] = {
	VARIED(CPU, 1), VARIED(MODEL_CPU, 4), FILLED(TITLE, 0), FILLED(SOURCE, 3), FILLED(SHARE, 1),
	FILLED(SHORT_MODE, 0), FILLED(LIVE_VALUE, 0), FILLED(BOUNDED_VALUE, 0), FILLED(RANGE, 3),
	FILLED(CYCLES_PER_BYTE, 1), FILLED(EXPECTED, 2), FILLED(OTHER_PER_BYTE, 1),
	FILLED(OUTCOME, 0), VARIED(BASELINE, 2), VARIED(CLUSTER, 4), VARIED(UNSTABLE, 4), EXTRAS(2),
	FILLED(PORTS, 0),
};

/* Scripts count on the places of the first columns, so those never yield. */
static const struct placed_field loops_in_a_pipe[] = {
	VARIED(CPU, 0), VARIED(MODEL_CPU, 0), FILLED(NAME, 0), FILLED(OPCODE, 0), VARIED(MODE, 0),
	FILLED(CONFIG, 0), FILLED(VALUE, 0), VARIED(SPREAD, 0), FILLED(EXPECTED, 0),
	FILLED(VERDICT, 0), VARIED(BASELINE, 0), VARIED(STATUS, 0), VARIED(BOUND, 0),
	VARIED(METHOD, 0), VARIED(CLUSTER, 0), VARIED(UNSTABLE, 0), FILLED(CYCLES_PER_BYTE, 1),
	FILLED(OTHER_PER_BYTE, 1), FILLED(SHARE, 1), FILLED(RANGE, 4), FILLED(SPEEDUP, 3),
	FILLED(FUNCTION, 2), FILLED(SOURCE, 4), FILLED(LIVE_VALUE, 1), EXTRAS(0), FILLED(PORTS, 0),
};
/* clang-format on */

/* Scripts count on the places of the columns, so exg's own new ones come last. Writes the fields
 * of that part, in order, and returns their number. */
static size_t list_fields(const struct exg_report *report, enum exg_row_part part, size_t *fields)
{
	const bool trailing = part != EXG_LEADING_FIELDS;
	size_t count = part == EXG_ALL_FIELDS ? list_fields(report, EXG_LEADING_FIELDS, fields) : 0;

	for (size_t field = trailing ? EXG_FIELD_FUNCTION : 0;
	     field < (trailing ? EXG_FIELD_TITLE : EXG_FIELD_FUNCTION); field++)
		fields[count++] = field;
	for (size_t i = 0; i < report->extras->count; i++)
		if (exg_is_live_time_field(report, EXG_FIRST_EXTRA_FIELD + i) == trailing)
			fields[count++] = EXG_FIRST_EXTRA_FIELD + i;
	return count;
}

void exg_row_columns(const struct exg_report *report, struct exg_view *view, enum exg_row_part part)
{
	size_t fields[EXG_FIRST_EXTRA_FIELD + report->extras->count];

	for (size_t i = 0, count = list_fields(report, part, fields); i < count; i++)
		exg_view_column(view, exg_field_column(report, fields[i]));
}

void exg_row_cells(struct exg_report *report, struct exg_view *view, const struct exg_judged *row,
                   enum exg_row_part part)
{
	size_t fields[EXG_FIRST_EXTRA_FIELD + report->extras->count];

	for (size_t i = 0, count = list_fields(report, part, fields); i < count; i++)
		exg_field_add(report, view, row, fields[i]);
}

/* Rows as text, and the field of each of the view's columns. */
struct text_table {
	struct exg_report *report;
	struct exg_judged_rows rows;
	struct exg_view view;
	EXG_LIST(size_t) fields;
};

static void add_columns(struct text_table *table, const struct placed_field *list, size_t count)
{
	const struct exg_report *report = table->report;
	bool has_bound = false;

	for (size_t i = 0; i < table->rows.count; i++)
		has_bound |= table->rows.items[i]->sample.upper;
	for (const struct placed_field *placed = list; placed < list + count; placed++) {
		const size_t repeats =
			placed->field == EXG_FIRST_EXTRA_FIELD ? report->extras->count : 1;

		for (size_t field = placed->field; field < placed->field + repeats; field++) {
			struct exg_view_column column = exg_field_column(report, field);

			/* Even if all rows are upper bounds, each says so, not just the heading. */
			column.shown = field == EXG_FIELD_BOUND && has_bound ? EXG_IF_FILLED
			                                                     : placed->shown;
			column.yields = placed->yields;
			column.place =
				exg_is_live_time_field(report, field) ? EXG_HIDDEN : EXG_IN_LINE;
			exg_view_column(&table->view, column);
			*EXG_PUSH(&table->fields) =
				field == EXG_FIELD_VALUE && report->sink->columns
					? EXG_FIELD_BOUNDED_VALUE
					: field;
		}
	}
}

static struct exg_view_column *column_of(struct text_table *table, enum exg_field field)
{
	size_t i = 0;

	while (table->fields.items[i] != field)
		i++;
	return &table->view.columns.items[i];
}

static void add_row(struct text_table *table, const struct exg_judged *row)
{
	EXG_EACH (field, &table->fields)
		if (*field == EXG_FIELD_CPU && table->report->sink->columns)
			exg_view_text(&table->view, exg_cpu_title(row->sample.cpu), EXG_PLAIN);
		else
			exg_field_add(table->report, &table->view, row, *field);
	exg_view_end_row(&table->view);
}

static void end_table(struct text_table *table)
{
	(table->rows.count ? exg_view_end : exg_view_free)(&table->view);
	free(table->fields.items);
	free(table->rows.items);
}

static bool is_unsupported(const struct exg_judged *row)
{
	return !*row->sample.name && exg_starts_with(row->sample.reason, "unsupported");
}

/* On a terminal, the rows that the CPU cannot run are only counted, unless there are no others. */
void exg_print_instructions(struct exg_report *report)
{
	struct text_table table = {.report = report, .view = {.sink = report->sink}};
	const struct exg_judged *rows = report->rows.items;
	size_t left_out = 0;

	for (size_t i = 0; report->sink->columns && i < report->rows.count; i++)
		left_out += is_unsupported(&rows[i]);
	left_out = left_out < report->rows.count ? left_out : 0;
	for (size_t i = 0; i < report->rows.count; i++)
		if (!*rows[i].sample.name && !(left_out && is_unsupported(&rows[i])))
			*EXG_PUSH(&table.rows) = &rows[i];
	add_columns(&table, instructions, EXG_COUNT(instructions));
	EXG_EACH (row, &table.rows)
		add_row(&table, *row);
	end_table(&table);
	if (left_out)
		fprintf(report->sink->stream, "Left out: %zu row%s that the CPU cannot run.\n",
		        left_out, exg_plural(left_out));
}

/* Loops of one mode have it in the heading of their value. */
static void fit_loops_to_terminal(struct text_table *table)
{
	const enum exg_mode mode = table->rows.items[0]->sample.mode;
	bool one_mode = true;

	for (size_t i = 0; i < table->rows.count; i++)
		one_mode &= table->rows.items[i]->sample.mode == mode;
	if (one_mode) {
		column_of(table, EXG_FIELD_SHORT_MODE)->place = EXG_HIDDEN;
		column_of(table, EXG_FIELD_BOUNDED_VALUE)->heading =
			mode == EXG_UOPS ? "uops/iter" : "cycles/iter";
	}
	column_of(table, EXG_FIELD_TITLE)->longest = ROOMY_TITLE;
	if (exg_view_is_too_wide(&table->view))
		column_of(table, EXG_FIELD_TITLE)->longest = TIGHT_TITLE;
}

void exg_print_loops(struct exg_report *report)
{
	struct text_table table = {.report = report, .view = {.sink = report->sink}};

	for (size_t i = 0; i < report->rows.count; i++)
		if (*report->rows.items[i].sample.name)
			*EXG_PUSH(&table.rows) = &report->rows.items[i];
	if (!table.rows.count)
		return;
	if (report->sink->columns)
		add_columns(&table, loops_on_a_terminal, EXG_COUNT(loops_on_a_terminal));
	else
		add_columns(&table, loops_in_a_pipe, EXG_COUNT(loops_in_a_pipe));
	column_of(&table, EXG_FIELD_PORTS)->place = EXG_BENEATH;
	for (size_t i = 0; i < table.rows.count; i++) {
		const struct exg_judged *row = table.rows.items[i];

		add_row(&table, row);
		exg_view_remark(&table.view, row->sample.reason, EXG_PLAIN);
		exg_view_remark(&table.view, row->sample.note, EXG_FAINT);
		exg_view_remark(&table.view, row->why, EXG_FAINT);
	}
	if (report->sink->columns)
		fit_loops_to_terminal(&table);
	if (table.rows.count < report->rows.count)
		putc('\n', report->sink->stream);
	end_table(&table);
}
