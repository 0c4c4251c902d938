/* terminal_findings.c: findings as text. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/describe.h"
#include "report/fields.h"
#include "report/shown_cases.h"
#include "report/terminal.h"

/* On a terminal, and with --top, a finding is kept short. */
enum { CASES_PER_MODE = 3, LONGEST_LIST = 180 };

enum case_column {
	NAME,
	MODE,
	CONFIG,
	VALUE,
	EXPECTED,
	MENDED,
	VERDICT,
	BASELINE,
	REPEATS,
	COLUMNS
};

struct finding_printer {
	const struct exg_report *report;
	bool brief;
	struct exg_buffer scratch;
};

static bool is_number(enum case_column column)
{
	return column >= VALUE && column <= MENDED;
}

static const char *case_text(struct finding_printer *printer, const struct exg_case *item,
                             enum case_column column)
{
	const struct exg_report *report = printer->report;
	const struct exg_judged *row = item->row;
	struct exg_buffer *scratch = &printer->scratch;

	if (row->ports_only && is_number(column))
		return "";
	switch (column) {
	case NAME:
		return *row->sample.name ? row->sample.name : row->sample.opcode;
	case MODE:
		return exg_short_mode(row, true);
	case CONFIG:
		return row->sample.label;
	case VALUE:
		return exg_value_text(&row->sample, "<=", scratch);
	case EXPECTED:
		return exg_terminal_cell(report, row, EXG_FIELD_EXPECTED, scratch);
	case MENDED:
		return exg_number_text(item->fitted.change ? item->fitted.expected : NAN,
		                       EXG_SHORT_DECIMALS, scratch);
	case VERDICT:
		return report->options.columns ? "" : exg_outcome(report, row);
	case BASELINE:
		return exg_terminal_cell(report, row, EXG_FIELD_BASELINE, scratch);
	default:
		return exg_describe_repeats(item, scratch);
	}
}

static void describe_case(struct finding_printer *printer, const struct exg_case *item,
                          struct exg_buffer *out)
{
	const struct exg_judged *row = item->row;

	exg_buffer_clear(out);
	if (exg_ports_differ(row) && !printer->report->options.against) {
		const char *ports =
			exg_terminal_cell(printer->report, row, EXG_FIELD_PORTS, &printer->scratch);

		exg_buffer_printf(out, "measured on %s, ", ports);
		ports = exg_terminal_cell(printer->report, row, EXG_FIELD_MODEL_PORTS,
		                          &printer->scratch);
		exg_buffer_printf(out, "but the model has %s", *ports ? ports : "no ports");
	}
	if (*row->why && !row->ports_only) {
		exg_buffer_separate(out, "; ");
		exg_buffer_puts(out, row->why);
	}
	if (item->fitted.change && item->fitted.left) {
		exg_buffer_separate(out, "; ");
		exg_buffer_printf(out, "not mended: %s", item->fitted.left);
	}
}

/* A remark that several cases in a row share stands once, under the last of them. */
static struct exg_grid lay_out(struct finding_printer *printer, const struct exg_shown_cases *cases,
                               const bool shown[COLUMNS])
{
	const char *const headings[COLUMNS] = {*cases->items[0]->row->sample.name ? "name"
	                                                                          : "opcode",
	                                       "mode",
	                                       "config",
	                                       "value",
	                                       exg_field_name(printer->report, EXG_FIELD_EXPECTED),
	                                       "mended",
	                                       "verdict",
	                                       "baseline",
	                                       "repeats"};
	struct exg_grid grid = {.wrap_at = exg_terminal_width(printer->report)};
	struct exg_buffer remark = {0}, next = {0};

	for (enum case_column column = NAME; column < COLUMNS; column++)
		if (shown[column])
			exg_grid_add(&grid, headings[column], is_number(column), EXG_FAINT);
	exg_grid_end_row(&grid);
	for (size_t i = 0; i < cases->count; i++) {
		for (enum case_column column = NAME; column < COLUMNS; column++)
			if (shown[column])
				exg_grid_add(&grid, case_text(printer, cases->items[i], column),
				             is_number(column), EXG_PLAIN);
		exg_grid_end_row(&grid);
		describe_case(printer, cases->items[i], &remark);
		exg_buffer_clear(&next);
		if (i + 1 < cases->count)
			describe_case(printer, cases->items[i + 1], &next);
		if (!exg_equal(exg_buffer_text(&remark), exg_buffer_text(&next)))
			exg_grid_remark(&grid, exg_buffer_text(&remark), EXG_FAINT);
	}
	exg_buffer_free(&remark);
	exg_buffer_free(&next);
	return grid;
}

/* The diagnosis tells the mended values too, so their column gives way to a narrow terminal. */
static void print_cases(struct finding_printer *printer, const struct exg_shown_cases *cases)
{
	static const char indent[] = "     ";
	const struct exg_report *report = printer->report;
	bool shown[COLUMNS] = {[NAME] = true};
	struct exg_grid grid;

	for (enum case_column column = NAME; column < COLUMNS; column++)
		for (size_t i = 0; i < cases->count && !shown[column]; i++)
			shown[column] = *case_text(printer, cases->items[i], column);
	grid = lay_out(printer, cases, shown);
	if (report->options.columns &&
	    strlen(indent) + exg_grid_width(&grid) > report->options.columns) {
		exg_grid_free(&grid);
		shown[MENDED] = false;
		grid = lay_out(printer, cases, shown);
	}
	exg_grid_print(&grid, report->out, indent, report->options.colour);
	if (cases->left_out)
		fprintf(report->out, "%sand %zu more case%s\n", indent, cases->left_out,
		        cases->left_out == 1 ? "" : "s");
}

static void print_item(const struct exg_report *report, const char *label, const char *text,
                       enum exg_style style)
{
	char lead[32];

	snprintf(lead, sizeof lead, "   %-11s", label);
	exg_terminal_paragraph(report, lead, text, style);
}

static void print_list(struct finding_printer *printer, const char *label, const char *list)
{
	const bool cut = printer->brief && strlen(list) > LONGEST_LIST;
	const char *end = cut ? memrchr(list, ',', LONGEST_LIST) : NULL;
	struct exg_buffer text = {0};
	size_t more = 0;

	for (const char *comma = end; comma; comma = strchr(comma + 1, ','))
		more++;
	exg_buffer_add(&text, list, end ? (size_t)(end - list) : strlen(list));
	if (more)
		exg_buffer_printf(&text, " and %zu more", more);
	print_item(printer->report, label, exg_buffer_text(&text), EXG_PLAIN);
	exg_buffer_free(&text);
}

static void print_class(struct finding_printer *printer, const struct exg_finding *finding)
{
	const struct exg_prediction *expected = &finding->first->expected;
	const struct exg_report *report = printer->report;
	struct exg_buffer *scratch = &printer->scratch;

	print_item(report, "class",
	           printer->brief ? exg_short_class_name(expected->class, scratch)
	                          : expected->class->name,
	           EXG_PLAIN);
	print_item(report, "model", exg_describe_costs(expected->class, scratch), EXG_PLAIN);
	print_item(report, "resources", exg_describe_resources(expected, scratch), EXG_PLAIN);
	if (!printer->brief) {
		print_item(report, "pressure", exg_describe_pressure(expected, scratch), EXG_PLAIN);
		print_item(report, "fix", exg_fix_text(finding, scratch), EXG_PLAIN);
	}
	if (finding->change && finding->change->opcodes.count > 2)
		print_list(printer, "opcodes", exg_describe_opcodes(finding, scratch));
}

static void print_finding(struct finding_printer *printer, const struct exg_finding *finding,
                          size_t rank)
{
	const struct exg_report *report = printer->report;
	struct exg_shown_cases cases =
		exg_cases_to_show(report, finding, printer->brief ? CASES_PER_MODE : SIZE_MAX);
	struct exg_buffer *scratch = &printer->scratch;
	char number[32];

	snprintf(number, sizeof number, "%zu. ", rank);
	putc('\n', report->out);
	exg_terminal_paragraph(report, number, *finding->title ? finding->title : "-", EXG_BOLD);
	print_item(report, "diagnosis", finding->summary ? finding->summary : "", EXG_BOLD);
	print_item(report, "measured", exg_describe_size(report, finding, scratch), EXG_PLAIN);
	if (finding->is_class && !report->options.against)
		print_class(printer, finding);
	for (size_t i = 0; i < finding->clusters.count; i++)
		print_item(report, "cluster",
		           exg_describe_cluster(&finding->clusters.items[i], scratch), EXG_PLAIN);
	if (cases.count)
		print_cases(printer, &cases);
	if (!report->options.unstable)
		print_list(printer, "matching", exg_describe_matching(finding, scratch));
	free(cases.items);
}

void exg_terminal_findings(const struct exg_report *report)
{
	const size_t count = report->findings.count, top = report->options.top;
	struct finding_printer printer = {.report = report,
	                                  .brief = top || report->options.columns};

	exg_terminal_paragraph(report, "", exg_describe_findings(report, &printer.scratch),
	                       EXG_PLAIN);
	for (size_t i = 0; i < count && (!top || i < top); i++)
		print_finding(&printer, &report->findings.items[i], i + 1);
	if (top && count > top)
		fprintf(report->out,
		        "\nThese are the first %zu of %zu. For all, add --top 0 or --format "
		        "html.\n",
		        top, count);
	exg_buffer_free(&printer.scratch);
}
