/* terminal_findings.c: findings as text. */
#include "report/describe.h"
#include "report/fields.h"
#include "report/terminal.h"

static const enum exg_field case_fields[] = {
	EXG_FIELD_OPCODE,   EXG_FIELD_MODE,      EXG_FIELD_CONFIG,  EXG_FIELD_VALUE,
	EXG_FIELD_EXPECTED, EXG_FIELD_DEVIATION, EXG_FIELD_VERDICT, EXG_FIELD_BASELINE,
	EXG_FIELD_PORTS,    EXG_FIELD_WHY,
};

struct page {
	const struct exg_report *report;
	struct exg_grid grid;
	struct exg_buffer scratch;
};

static const char *text_of(struct page *page, const struct exg_judged *row, size_t field)
{
	return exg_terminal_cell(page->report, row, field, &page->scratch);
}

static void add_heading(struct page *page, size_t field)
{
	exg_grid_add(&page->grid, exg_terminal_heading(page->report, field),
	             exg_field_is_number(field), EXG_BOLD);
}

static void add_cell(struct page *page, const struct exg_judged *row, size_t field)
{
	exg_grid_add(&page->grid, text_of(page, row, field), exg_field_is_number(field),
	             field == EXG_FIELD_VERDICT ? exg_verdict_style(row->verdict) : EXG_PLAIN);
}

static void print_item(const struct exg_report *report, const char *label, const char *text,
                       enum exg_style style)
{
	char lead[32];

	snprintf(lead, sizeof lead, "   %-11s", label);
	exg_terminal_paragraph(report, lead, text, style);
}

static void print_cases(struct page *page, const struct exg_case *cases, size_t count)
{
	bool shown[EXG_COUNT(case_fields)] = {false}, repeated = false;

	for (size_t i = 0; i < count; i++) {
		repeated |= cases[i].repeats > 1;
		for (size_t k = 0; k < EXG_COUNT(case_fields); k++)
			shown[k] = shown[k] || *text_of(page, cases[i].row, case_fields[k]);
	}
	for (size_t k = 0; k < EXG_COUNT(case_fields); k++) {
		if (case_fields[k] == EXG_FIELD_WHY && repeated)
			exg_grid_add(&page->grid, "repeats", false, EXG_BOLD);
		if (shown[k])
			add_heading(page, case_fields[k]);
	}
	exg_grid_end_row(&page->grid);
	for (const struct exg_case *item = cases; item < cases + count; item++) {
		for (size_t k = 0; k < EXG_COUNT(case_fields); k++) {
			if (case_fields[k] == EXG_FIELD_WHY && repeated)
				exg_grid_add(&page->grid,
				             exg_describe_repeats(item, &page->scratch), false,
				             EXG_PLAIN);
			if (shown[k])
				add_cell(page, item->row, case_fields[k]);
		}
		exg_grid_end_row(&page->grid);
	}
	exg_grid_print(&page->grid, page->report->out, "     ", page->report->options.colour);
}

static void print_finding(struct page *page, const struct exg_finding *finding, size_t rank)
{
	const struct exg_report *report = page->report;
	const struct exg_prediction *expected = &finding->first->expected;
	struct exg_buffer *scratch = &page->scratch;

	fprintf(report->out, "\n%zu. ", rank);
	exg_print_styled(report->out, finding->title, EXG_BOLD, report->options.colour);
	putc('\n', report->out);
	if (finding->summary)
		print_item(report, "summary", finding->summary, EXG_BOLD);
	print_item(report, "measured", exg_describe_size(report, finding, scratch), EXG_PLAIN);
	if (finding->is_class && !report->options.against) {
		print_item(report, "model", exg_describe_costs(expected->class, scratch),
		           EXG_PLAIN);
		print_item(report, "resources", exg_describe_resources(expected, scratch),
		           EXG_PLAIN);
		print_item(report, "pressure", exg_describe_pressure(expected, scratch), EXG_PLAIN);
	}
	for (size_t i = 0; i < finding->clusters.count; i++)
		print_item(report, "cluster",
		           exg_describe_cluster(&finding->clusters.items[i], scratch), EXG_PLAIN);

	print_cases(page, finding->cases.items,
	            report->options.unstable ? finding->cases.count : finding->disagreeing);
	if (!report->options.unstable)
		print_item(report, "matching", exg_describe_matching(finding, scratch), EXG_GREEN);
}

void exg_terminal_findings(const struct exg_report *report)
{
	const size_t count = report->findings.count, top = report->options.top;
	struct page page = {.report = report};

	exg_terminal_paragraph(report, "", exg_describe_findings(report, &page.scratch), EXG_PLAIN);
	for (size_t i = 0; i < count && (!top || i < top); i++)
		print_finding(&page, &report->findings.items[i], i + 1);
	if (top && count > top)
		fprintf(report->out,
		        "\nThese are the first %zu of %zu. For all of them, add --top 0 or "
		        "--format html.\n",
		        top, count);
	exg_buffer_free(&page.scratch);
}
