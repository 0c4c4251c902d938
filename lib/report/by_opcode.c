/* by_opcode.c: a line for each form of an instruction that ran. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/warning.h"
#include "report/fields.h"
#include "report/forms.h"
#include "report/sheet.h"
#include "report/terminal.h"

/* The columns of aligned text. The costs are in the order of enum exg_form_cost. */
enum { CPU, OPCODE, SYNTAX, FIRST_COST, PORTS = FIRST_COST + EXG_FORM_COST_COUNT, DIFFERENCES };
enum { COLUMN_COUNT = DIFFERENCES + 1 };

/* The steps by which the table gives way to a narrow terminal. */
enum tightness { ROOMY, DIFFERENCES_BENEATH, NO_OPCODES };

struct form_layout {
	const struct exg_report *report;
	const struct exg_form_table *forms;
	bool filled[COLUMN_COUNT], has_bound, has_noisy, has_range;
	bool lacks_syntax;
	enum tightness tightness;
	struct exg_buffer text;
};

static bool is_cost(size_t column)
{
	return column >= FIRST_COST && column < PORTS;
}

static bool is_marked(const struct exg_form_summary *form, size_t column)
{
	if (is_cost(column))
		return form->costs[column - FIRST_COST].differing;
	return column == PORTS && exg_form_differing_ports(form);
}

static const char *cell_text(struct form_layout *layout, const struct exg_form_summary *form,
                             size_t column)
{
	switch (column) {
	case CPU:
		return layout->forms->several_cpus ? form->first->cpu : "";
	case OPCODE:
		return form->first->opcode;
	case SYNTAX:
		return form->syntax;
	case PORTS:
		return exg_form_ports(layout->report, form, &layout->text);
	case DIFFERENCES:
		return exg_form_differences(form, &layout->text);
	default:
		return exg_form_cost_text(form, column - FIRST_COST, "<=", &layout->text);
	}
}

static void survey(struct form_layout *layout, const struct exg_form_summary *form)
{
	layout->lacks_syntax |= !*form->syntax;
	for (size_t column = 0; column < COLUMN_COUNT; column++) {
		const char *text = cell_text(layout, form, column);

		layout->filled[column] |= *text != '\0';
		layout->has_bound |= is_cost(column) && strstr(text, "<=");
		layout->has_range |= is_cost(column) && strstr(text, "..");
		layout->has_noisy |= is_cost(column) && exg_ends_with(text, "?");
	}
}

static bool is_shown(const struct form_layout *layout, size_t column)
{
	if (column == OPCODE)
		return layout->tightness < NO_OPCODES;
	return layout->filled[column] && (column != DIFFERENCES || layout->tightness == ROOMY);
}

static void add_line(struct form_layout *layout, const struct exg_form_summary *form,
                     struct exg_grid *grid)
{
	struct exg_buffer cell = {0};

	for (size_t column = 0; column < COLUMN_COUNT; column++) {
		const bool marked = is_marked(form, column);

		if (!is_shown(layout, column))
			continue;
		exg_buffer_clear(&cell);
		exg_buffer_printf(&cell, "%s%s", cell_text(layout, form, column),
		                  marked ? "*" : "");
		exg_grid_add(grid, cell.data, false, marked ? EXG_RED : EXG_PLAIN);
	}
	exg_grid_end_row(grid);
	if (layout->tightness > ROOMY && *exg_form_differences(form, &layout->text)) {
		exg_buffer_clear(&cell);
		exg_buffer_printf(&cell, "* %s has %s", exg_expected_by(layout->report),
		                  layout->text.data);
		exg_grid_remark(grid, cell.data, EXG_FAINT);
	}
	exg_grid_remark(grid, exg_form_failure(form), EXG_FAINT);
	exg_buffer_free(&cell);
}

static struct exg_grid lay_out(struct form_layout *layout)
{
	const char *const headings[COLUMN_COUNT] = {
		"cpu",
		"opcode",
		"syntax",
		"latency",
		"addr",
		layout->tightness > ROOMY ? "tput" : "throughput",
		"uops",
		"ports",
		layout->report->options.against  ? "other run"
		: layout->report->options.mended ? "mended model"
						 : "LLVM has",
	};
	struct exg_grid grid = {.wrap_at = exg_terminal_width(layout->report)};

	for (size_t column = 0; column < COLUMN_COUNT; column++)
		if (is_shown(layout, column))
			exg_grid_add(&grid, headings[column], false, EXG_BOLD);
	exg_grid_end_row(&grid);
	for (size_t i = 0; i < layout->forms->count; i++)
		if (layout->forms->items[i].runs)
			add_line(layout, &layout->forms->items[i], &grid);
	return grid;
}

static void print_legend(struct form_layout *layout)
{
	const char *cpu = layout->forms->several_cpus ? "" : layout->forms->items[0].first->cpu;
	struct exg_buffer *text = &layout->text;

	exg_buffer_clear(text);
	exg_buffer_printf(text, "Latency and throughput are cycles per instruction%s%s.",
	                  *cpu ? " on " : "", cpu);
	if (layout->filled[FIRST_COST + EXG_FORM_ADDRESS_LATENCY])
		exg_buffer_puts(text, " addr: latency from the address.");
	if (layout->has_range)
		exg_buffer_puts(text, " A..B: depends on the operands.");
	if (layout->has_bound)
		exg_buffer_puts(text, " <=: an upper bound.");
	if (layout->has_noisy)
		exg_buffer_puts(text, " ?: noisy; measure it again.");
	if (layout->filled[DIFFERENCES])
		exg_buffer_printf(text, " *: %s differs.", exg_expected_by(layout->report));
	if (layout->tightness == NO_OPCODES)
		exg_buffer_puts(text, " A wider terminal also shows the opcodes.");
	exg_terminal_paragraph(layout->report, "", text->data, EXG_FAINT);
}

static void print_forms(const struct exg_report *report, const struct exg_form_table *forms)
{
	struct form_layout layout = {.report = report, .forms = forms};
	size_t running = 0;

	for (size_t i = 0; i < forms->count; i++)
		if (forms->items[i].runs) {
			survey(&layout, &forms->items[i]);
			running++;
		}
	if (running) {
		struct exg_grid grid = lay_out(&layout);

		while (report->options.columns && exg_grid_width(&grid) > report->options.columns &&
		       layout.tightness <
		               (layout.lacks_syntax ? DIFFERENCES_BENEATH : NO_OPCODES)) {
			exg_grid_free(&grid);
			layout.tightness++;
			grid = lay_out(&layout);
		}
		exg_grid_print(&grid, report->out, "", report->options.colour);
		putc('\n', report->out);
		print_legend(&layout);
	}
	exg_terminal_paragraph(report, "", exg_forms_not_run(forms, &layout.text),
	                       running ? EXG_FAINT : EXG_PLAIN);
	exg_buffer_free(&layout.text);
	exg_terminal_loops(report);
}

/* clang-format off */
#define COST_COLUMNS(name) {name "_min", true}, {name "_max", true}, {name "_bound", false}
/* clang-format on */

static void add_cost(struct exg_sheet *sheet, const struct exg_cost_range *range)
{
	const struct exg_sample *most = range->most ? &range->most->sample : NULL;

	exg_sheet_number(sheet, most ? range->least->sample.value : NAN, EXG_LONG_DECIMALS);
	exg_sheet_number(sheet, most ? most->value : NAN, EXG_LONG_DECIMALS);
	if (!most || exg_sample_flaw(most))
		exg_sheet_text(sheet, most ? "noisy" : "");
	else
		exg_sheet_text(sheet,
		               most->upper || range->least->sample.upper ? "upper" : "exact");
}

static void write_sheet(const struct exg_report *report, const struct exg_form_table *forms)
{
	static const struct exg_sheet_column columns[] = {
		{"opcode_name", false},
		{"syntax", false},
		COST_COLUMNS("latency"),
		COST_COLUMNS("address_latency"),
		COST_COLUMNS("inverse_throughput"),
		COST_COLUMNS("uops"),
		{"ports", false},
		{"differs", false},
		{"cpu", false},
		{"reason", false},
	};
	struct exg_sheet sheet = {.report = report,
	                          .name = "opcodes",
	                          .columns = columns,
	                          .column_count = EXG_COUNT(columns)};
	struct exg_buffer text = {0};
	size_t loops = report->rows.count;

	exg_sheet_begin(&sheet);
	for (size_t i = 0; i < forms->count; i++) {
		const struct exg_form_summary *form = &forms->items[i];

		if (!form->runs)
			continue;
		exg_sheet_text(&sheet, form->first->opcode);
		exg_sheet_text(&sheet, form->syntax);
		for (size_t cost = 0; cost < EXG_FORM_COST_COUNT; cost++)
			add_cost(&sheet, &form->costs[cost]);
		exg_sheet_text(&sheet, exg_form_ports(report, form, &text));
		exg_sheet_text(&sheet, exg_form_differences(form, &text));
		exg_sheet_text(&sheet, form->first->cpu);
		exg_sheet_text(&sheet, exg_form_failure(form));
	}
	exg_sheet_end(&sheet);
	for (size_t i = 0; i < forms->count; i++)
		loops -= forms->items[i].rows.count;
	if (loops)
		exg_warn_at((struct exg_origin){"--by-opcode", 0},
		            "leaves out the loops; they are among the plain rows");
	exg_buffer_free(&text);
}

void exg_write_by_opcode(const struct exg_report *report)
{
	struct exg_form_table forms = exg_form_table_gather(&report->rows);

	(report->options.format == EXG_REPORT_TABLE ? print_forms : write_sheet)(report, &forms);
	exg_form_table_free(&forms);
}
