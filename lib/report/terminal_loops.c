/* terminal_loops.c: hand-written and captured loops as aligned text, with their remarks beneath. */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "report/fields.h"
#include "report/loop_facts.h"
#include "report/terminal.h"

/* The most that a title takes of its line, and the most once the line is too wide. */
enum { ROOMY_TITLE = 40, TIGHT_TITLE = 26 };

/* A field of every row, or a fact of loops. When the line is too wide, the column with the lowest
 * need moves into the remark beneath. */
struct loop_column {
	bool is_fact;
	size_t id;
	enum { LEAST = 1, LOW, MIDDLE, HIGH, ALWAYS } need;
};

/* clang-format off */
#define FIELD(name, need) {false, EXG_FIELD_##name, need}
#define FACT(name, need) {true, EXG_LOOP_##name, need}

static const struct loop_column for_terminals[] = {
	FIELD(CPU, HIGH), FIELD(MODEL_CPU, LEAST), FACT(TITLE, ALWAYS), FACT(SOURCE, LOW),
	FACT(SHARE, HIGH), FACT(MODE, ALWAYS), FACT(VALUE, ALWAYS), FACT(RANGE, LOW),
	FACT(PER_BYTE, HIGH), FIELD(EXPECTED, MIDDLE), FACT(OTHER_PER_BYTE, HIGH),
	FACT(OUTCOME, ALWAYS), FIELD(BASELINE, MIDDLE), FIELD(CLUSTER, LEAST), FIELD(UNSTABLE, LEAST),
};

/* Scripts count on the places of the fields, so these stay, and the facts follow them. */
static const struct loop_column for_pipes[] = {
	FIELD(CPU, ALWAYS), FIELD(MODEL_CPU, ALWAYS), FIELD(NAME, ALWAYS), FIELD(OPCODE, ALWAYS),
	FIELD(MODE, ALWAYS), FIELD(CONFIG, ALWAYS), FIELD(VALUE, ALWAYS), FIELD(SPREAD, ALWAYS),
	FIELD(EXPECTED, ALWAYS), FIELD(VERDICT, ALWAYS), FIELD(BASELINE, ALWAYS),
	FIELD(STATUS, ALWAYS), FIELD(BOUND, ALWAYS), FIELD(METHOD, ALWAYS), FIELD(CLUSTER, ALWAYS),
	FIELD(UNSTABLE, ALWAYS), FACT(PER_BYTE, HIGH), FACT(OTHER_PER_BYTE, HIGH), FACT(SHARE, HIGH),
	FACT(RANGE, LEAST), FACT(SPEEDUP, LOW), FACT(FUNCTION, MIDDLE), FACT(SOURCE, LEAST),
};
/* clang-format on */

struct loop_table {
	const struct exg_report *report;
	struct exg_row_selection rows;
	bool one_mode;
	size_t longest_title;
	struct exg_buffer line_above, scratch;
	struct {
		struct placed_column {
			struct loop_column column;
			bool beneath;
		} *items;
		size_t count, capacity;
	} columns;
};

static const char *text_of(struct loop_table *table, const struct exg_judged *row,
                           struct loop_column column)
{
	if (column.is_fact)
		return exg_loop_fact(table->report, row, column.id, &table->scratch);
	return exg_terminal_cell(table->report, row, column.id, &table->scratch);
}

static bool is_fact(struct loop_column column, enum exg_loop_fact fact)
{
	return column.is_fact && column.id == fact;
}

static bool is_number(struct loop_column column)
{
	return column.is_fact ? exg_loop_fact_is_number(column.id) : exg_field_is_number(column.id);
}

static const char *heading_of(const struct loop_table *table, struct loop_column column)
{
	if (is_fact(column, EXG_LOOP_VALUE) && table->one_mode)
		return table->rows.items[0]->sample.mode == EXG_UOPS ? "uops/iter" : "cycles/iter";
	return column.is_fact ? exg_loop_fact_name(table->report, column.id)
	                      : exg_terminal_heading(table->report, column.id);
}

static void place_column(struct loop_table *table, struct loop_column column)
{
	bool needed = false;

	if (!column.is_fact)
		needed = exg_needs_column(table->report, &table->rows, column.id,
		                          &table->line_above);
	for (size_t i = 0; column.is_fact && i < table->rows.count && !needed; i++)
		needed = *text_of(table, table->rows.items[i], column);
	if (needed && !(is_fact(column, EXG_LOOP_MODE) && table->one_mode))
		*EXG_PUSH(&table->columns) = (struct placed_column){column, false};
}

/* A title that is too long loses its directories, or else is cut between characters and given whole
 * beneath. */
static void add_title(struct exg_grid *grid, const char *title, size_t longest,
                      struct exg_buffer *beneath)
{
	struct exg_buffer cut = {0};
	size_t length = longest - strlen("...");
	const char *file = strrchr(title, '/');

	if (strlen(title) <= longest) {
		exg_grid_add(grid, title, false, EXG_PLAIN);
		return;
	}
	if (file && strlen(file) <= length) {
		exg_buffer_printf(&cut, "...%s", file);
		exg_grid_add(grid, cut.data, false, EXG_PLAIN);
		exg_buffer_free(&cut);
		return;
	}
	while (length && (title[length] & 0xc0) == 0x80)
		length--;
	exg_buffer_printf(&cut, "%.*s...", (int)length, title);
	exg_grid_add(grid, cut.data, false, EXG_PLAIN);
	exg_buffer_separate(beneath, "; ");
	exg_buffer_puts(beneath, title);
	exg_buffer_free(&cut);
}

static void add_loop(struct loop_table *table, const struct exg_judged *row, struct exg_grid *grid)
{
	struct exg_buffer beneath = {0};

	for (size_t k = 0; k < table->columns.count; k++) {
		const struct loop_column column = table->columns.items[k].column;
		const char *text = text_of(table, row, column);
		const bool judges = column.is_fact ? column.id == EXG_LOOP_OUTCOME
		                                   : column.id == EXG_FIELD_VERDICT;

		if (is_fact(column, EXG_LOOP_TITLE)) {
			add_title(grid, text, table->longest_title, &beneath);
		} else if (!table->columns.items[k].beneath) {
			exg_grid_add(grid, text, is_number(column),
			             judges ? exg_verdict_style(row->verdict) : EXG_PLAIN);
		} else if (*text) {
			exg_buffer_separate(&beneath, "; ");
			exg_buffer_printf(&beneath, "%s: %s", heading_of(table, column), text);
		}
	}
	if (*row->sample.ports) {
		exg_buffer_separate(&beneath, "; ");
		exg_buffer_printf(&beneath, "ports: %s", row->sample.ports);
	}
	exg_grid_end_row(grid);
	exg_grid_remark(grid, exg_buffer_text(&beneath), EXG_PLAIN);
	exg_grid_remark(grid, row->sample.reason, EXG_PLAIN);
	exg_grid_remark(grid, row->sample.note, EXG_FAINT);
	exg_grid_remark(grid, row->why, EXG_FAINT);
	exg_buffer_free(&beneath);
}

static struct exg_grid lay_out(struct loop_table *table)
{
	struct exg_grid grid = {.wrap_at = exg_terminal_width(table->report)};

	for (size_t k = 0; k < table->columns.count; k++)
		if (!table->columns.items[k].beneath)
			exg_grid_add(&grid, heading_of(table, table->columns.items[k].column),
			             is_number(table->columns.items[k].column), EXG_BOLD);
	exg_grid_end_row(&grid);
	for (size_t i = 0; i < table->rows.count; i++)
		add_loop(table, table->rows.items[i], &grid);
	return grid;
}

/* False when every column that is left must stay. */
static bool make_narrower(struct loop_table *table)
{
	struct placed_column *least = NULL;

	if (table->longest_title > TIGHT_TITLE) {
		table->longest_title = TIGHT_TITLE;
		return true;
	}
	for (size_t k = 0; k < table->columns.count; k++) {
		struct placed_column *placed = &table->columns.items[k];

		if (!placed->beneath && placed->column.need != ALWAYS &&
		    (!least || placed->column.need <= least->column.need))
			least = placed;
	}
	if (least)
		least->beneath = true;
	return least;
}

static void print_table(struct loop_table *table)
{
	const struct exg_report *report = table->report;
	const size_t columns = report->options.columns;
	const size_t width = columns ? columns : exg_terminal_width(report);
	struct exg_grid grid;

	for (size_t i = 0; columns && i < EXG_COUNT(for_terminals); i++)
		place_column(table, for_terminals[i]);
	for (size_t i = 0; !columns && i < EXG_COUNT(for_pipes); i++)
		place_column(table, for_pipes[i]);
	for (size_t field = EXG_FIELD_COUNT; field < exg_field_count(report); field++)
		place_column(table, (struct loop_column){false, field, columns ? MIDDLE : ALWAYS});
	for (grid = lay_out(table); exg_grid_width(&grid) > width && make_narrower(table);
	     grid = lay_out(table))
		exg_grid_free(&grid);
	if (table->rows.count < report->rows.count)
		putc('\n', report->out);
	exg_terminal_line_above(report, &table->line_above);
	exg_grid_print(&grid, report->out, "", report->options.colour);
}

void exg_terminal_loops(const struct exg_report *report)
{
	struct loop_table table = {
		.report = report, .one_mode = true, .longest_title = ROOMY_TITLE};

	for (size_t i = 0; i < report->rows.count; i++) {
		const struct exg_judged *row = &report->rows.items[i];

		if (!*row->sample.name)
			continue;
		*EXG_PUSH(&table.rows) = row;
		table.one_mode &= row->sample.mode == table.rows.items[0]->sample.mode;
	}
	if (table.rows.count)
		print_table(&table);
	exg_buffer_free(&table.line_above);
	exg_buffer_free(&table.scratch);
	free(table.columns.items);
	free(table.rows.items);
}
