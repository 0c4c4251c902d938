/* terminal_instructions.c: generated rows as aligned text. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "report/fields.h"
#include "report/terminal.h"

/* The user's own columns stand between these two lists. */
static const enum exg_field short_fields[] = {
	EXG_FIELD_CPU,     EXG_FIELD_MODEL_CPU,   EXG_FIELD_OPCODE,   EXG_FIELD_MODE,
	EXG_FIELD_CONFIG,  EXG_FIELD_VALUE,       EXG_FIELD_SPREAD,   EXG_FIELD_EXPECTED,
	EXG_FIELD_VERDICT, EXG_FIELD_BASELINE,    EXG_FIELD_STATUS,   EXG_FIELD_BOUND,
	EXG_FIELD_METHOD,  EXG_FIELD_CLUSTER,     EXG_FIELD_UNSTABLE, EXG_FIELD_CLASS,
	EXG_FIELD_PORTS,   EXG_FIELD_MODEL_PORTS, EXG_FIELD_FLOOR,    EXG_FIELD_CORE,
};
static const enum exg_field wordy_fields[] = {EXG_FIELD_REASON, EXG_FIELD_NOTE, EXG_FIELD_WHY};

struct instruction_table {
	const struct exg_report *report;
	struct exg_row_selection rows;
	struct exg_buffer line_above;
	struct {
		size_t *items;
		size_t count, capacity;
	} fields;
};

static void place_field(struct instruction_table *table, size_t field)
{
	if (exg_needs_column(table->report, &table->rows, field, &table->line_above))
		*EXG_PUSH(&table->fields) = field;
}

static void print_table(struct instruction_table *table)
{
	const struct exg_report *report = table->report;
	struct exg_buffer scratch = {0};
	struct exg_grid grid = {0};

	for (size_t i = 0; i < EXG_COUNT(short_fields); i++)
		place_field(table, short_fields[i]);
	for (size_t field = EXG_FIELD_COUNT; field < exg_field_count(report); field++)
		place_field(table, field);
	for (size_t i = 0; i < EXG_COUNT(wordy_fields); i++)
		place_field(table, wordy_fields[i]);
	for (size_t k = 0; k < table->fields.count; k++)
		exg_grid_add(&grid, exg_terminal_heading(report, table->fields.items[k]),
		             exg_field_is_number(table->fields.items[k]), EXG_BOLD);
	exg_grid_end_row(&grid);
	for (size_t i = 0; i < table->rows.count; i++) {
		const struct exg_judged *row = table->rows.items[i];

		for (size_t k = 0; k < table->fields.count; k++) {
			const size_t field = table->fields.items[k];

			exg_grid_add(&grid, exg_terminal_cell(report, row, field, &scratch),
			             exg_field_is_number(field),
			             field == EXG_FIELD_VERDICT ? exg_verdict_style(row->verdict)
			                                        : EXG_PLAIN);
		}
		exg_grid_end_row(&grid);
	}
	exg_terminal_line_above(report, &table->line_above);
	exg_grid_print(&grid, report->out, "", report->options.colour);
	exg_buffer_free(&scratch);
}

/* On a terminal, the rows that the CPU cannot run are only counted, unless there are no others. */
void exg_terminal_instructions(const struct exg_report *report)
{
	struct instruction_table table = {.report = report};
	size_t unsupported = 0;

	for (size_t i = 0; report->options.columns && i < report->rows.count; i++)
		unsupported +=
			exg_starts_with(report->rows.items[i].sample.reason, "unsupported") &&
			!*report->rows.items[i].sample.name;
	unsupported = unsupported < report->rows.count ? unsupported : 0;
	for (size_t i = 0; i < report->rows.count; i++) {
		const struct exg_judged *row = &report->rows.items[i];

		if (!*row->sample.name &&
		    !(unsupported && exg_starts_with(row->sample.reason, "unsupported")))
			*EXG_PUSH(&table.rows) = row;
	}
	if (table.rows.count)
		print_table(&table);
	if (unsupported)
		fprintf(report->out, "Left out: %zu row%s that the CPU cannot run.\n", unsupported,
		        unsupported == 1 ? "" : "s");
	exg_buffer_free(&table.line_above);
	free(table.fields.items);
	free(table.rows.items);
}
