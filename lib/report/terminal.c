/* terminal.c: rows and findings as aligned text. */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "report/describe.h"
#include "report/fields.h"
#include "report/grid.h"

enum { LONGEST_CLASS_NAME = 32, LINE_WIDTH = 100 };

/* The user's own columns stand before the first of the wordy ones. */
static const enum exg_field short_fields[] = {
	EXG_FIELD_CPU,      EXG_FIELD_MODEL_CPU, EXG_FIELD_NAME,        EXG_FIELD_OPCODE,
	EXG_FIELD_MODE,     EXG_FIELD_CONFIG,    EXG_FIELD_VALUE,       EXG_FIELD_SPREAD,
	EXG_FIELD_EXPECTED, EXG_FIELD_VERDICT,   EXG_FIELD_BASELINE,    EXG_FIELD_STATUS,
	EXG_FIELD_BOUND,    EXG_FIELD_METHOD,    EXG_FIELD_CLUSTER,     EXG_FIELD_UNSTABLE,
	EXG_FIELD_CLASS,    EXG_FIELD_PORTS,     EXG_FIELD_MODEL_PORTS,
};
static const enum exg_field wordy_fields[] = {EXG_FIELD_REASON, EXG_FIELD_NOTE, EXG_FIELD_WHY};

static const enum exg_field case_fields[] = {
	EXG_FIELD_OPCODE,   EXG_FIELD_CONFIG,    EXG_FIELD_VALUE,
	EXG_FIELD_EXPECTED, EXG_FIELD_DEVIATION, EXG_FIELD_VERDICT,
	EXG_FIELD_BASELINE, EXG_FIELD_PORTS,     EXG_FIELD_WHY,
};

struct fields {
	size_t *items;
	size_t count, capacity;
};

struct page {
	const struct exg_report *report;
	struct exg_grid grid;
	struct exg_buffer scratch;
};

static const char *text_of(struct page *page, const struct exg_judged *row, size_t field)
{
	const char *text =
		exg_field_text(page->report, row, field, EXG_SHORT_DECIMALS, &page->scratch);

	if (field == EXG_FIELD_MODEL_CPU && exg_equal(text, row->sample.cpu))
		return "";
	if (field == EXG_FIELD_UNSTABLE)
		return row->sample.unstable ? "yes" : "";
	if (field != EXG_FIELD_CLASS || strlen(text) <= LONGEST_CLASS_NAME)
		return text;
	exg_buffer_clear(&page->scratch);
	exg_buffer_printf(&page->scratch, "%.*s...", LONGEST_CLASS_NAME - 3, text);
	return page->scratch.data;
}

static void add_heading(struct page *page, size_t field)
{
	const char *name = field == EXG_FIELD_OPCODE    ? "opcode"
	                   : field == EXG_FIELD_CLUSTER ? "cluster"
	                                                : exg_field_name(page->report, field);

	exg_grid_add(&page->grid, name, exg_field_is_number(field), EXG_BOLD);
}

static void add_cell(struct page *page, const struct exg_judged *row, size_t field)
{
	static const enum exg_style styles[EXG_VERDICT_COUNT] = {EXG_FAINT, EXG_GREEN, EXG_RED,
	                                                         EXG_RED};

	exg_grid_add(&page->grid, text_of(page, row, field), exg_field_is_number(field),
	             field == EXG_FIELD_VERDICT ? styles[row->verdict] : EXG_PLAIN);
}

/* These say which row it is and how it fared, so they stay even when all rows are alike. */
static bool is_essential(size_t field)
{
	return field == EXG_FIELD_NAME || field == EXG_FIELD_OPCODE || field == EXG_FIELD_CONFIG ||
	       field == EXG_FIELD_VALUE || field == EXG_FIELD_EXPECTED ||
	       field == EXG_FIELD_VERDICT || field == EXG_FIELD_PORTS ||
	       field == EXG_FIELD_MODEL_PORTS || field == EXG_FIELD_REASON ||
	       field == EXG_FIELD_NOTE || field == EXG_FIELD_WHY || field >= EXG_FIELD_COUNT;
}

/* A field becomes a column, or a word in the heading if all rows share it, or nothing. */
static void place_field(struct page *page, size_t field, struct fields *columns,
                        struct exg_buffer *heading)
{
	const struct exg_judged_list *rows = &page->report->rows;
	char *first = exg_strdup(text_of(page, &rows->items[0], field));
	bool constant = true;

	for (size_t i = 1; i < rows->count && constant; i++)
		constant = exg_equal(first, text_of(page, &rows->items[i], field));
	if (!constant || (*first && is_essential(field))) {
		*EXG_PUSH(columns) = field;
	} else if (*first) {
		exg_buffer_separate(heading, "  ");
		exg_buffer_printf(heading, "%s: %s", exg_field_name(page->report, field), first);
	}
	free(first);
}

void exg_terminal_rows(const struct exg_report *report)
{
	struct page page = {.report = report};
	struct exg_buffer heading = {0};
	struct fields columns = {0};

	for (size_t i = 0; i < EXG_COUNT(short_fields); i++)
		place_field(&page, short_fields[i], &columns, &heading);
	for (size_t field = EXG_FIELD_COUNT; field < exg_field_count(report); field++)
		place_field(&page, field, &columns, &heading);
	for (size_t i = 0; i < EXG_COUNT(wordy_fields); i++)
		place_field(&page, wordy_fields[i], &columns, &heading);
	for (size_t k = 0; k < columns.count; k++)
		add_heading(&page, columns.items[k]);
	exg_grid_end_row(&page.grid);
	for (size_t i = 0; i < report->rows.count; i++) {
		for (size_t k = 0; k < columns.count; k++)
			add_cell(&page, &report->rows.items[i], columns.items[k]);
		exg_grid_end_row(&page.grid);
	}
	if (heading.length) {
		exg_print_styled(report->out, heading.data, EXG_FAINT, report->options.colour);
		putc('\n', report->out);
	}
	exg_grid_print(&page.grid, report->out, "", report->options.colour);
	exg_buffer_free(&heading);
	exg_buffer_free(&page.scratch);
	free(columns.items);
}

/* A labelled paragraph, broken at spaces. */
static void print_item(const struct exg_report *report, const char *label, const char *text,
                       enum exg_style style)
{
	enum { LABEL_WIDTH = 11, ROOM = LINE_WIDTH - LABEL_WIDTH - 3 };

	for (; *text; label = "") {
		size_t length = strnlen(text, ROOM + 1);
		const char *space = length > ROOM ? memrchr(text, ' ', length) : NULL;
		char *line;

		length = space           ? (size_t)(space - text)
		         : length > ROOM ? strcspn(text, " ")
		                         : length;
		line = exg_strndup(text, length);
		fprintf(report->out, "   %-*s", LABEL_WIDTH, label);
		exg_print_styled(report->out, line, style, report->options.colour);
		putc('\n', report->out);
		free(line);
		text += length + strspn(text + length, " ");
	}
}

static void print_advice(struct page *page, const struct exg_finding *finding)
{
	print_item(page->report, "diagnosis", finding->advice, EXG_BOLD);
	for (size_t i = 0; i < finding->changes.count; i++)
		print_item(page->report, "fix",
		           exg_describe_change(&finding->changes.items[i], &page->scratch),
		           EXG_PLAIN);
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
	if (finding->advice)
		print_advice(page, finding);
	print_cases(page, finding->cases.items,
	            report->options.unstable ? finding->cases.count : finding->disagreeing);
	if (!report->options.unstable)
		print_item(report, "matching", exg_describe_matching(finding, scratch), EXG_GREEN);
}

void exg_terminal_findings(const struct exg_report *report)
{
	struct page page = {.report = report};

	fprintf(report->out, "%s\n", exg_describe_findings(report, &page.scratch));
	for (size_t i = 0; i < report->findings.count; i++)
		print_finding(&page, &report->findings.items[i], i + 1);
	exg_buffer_free(&page.scratch);
}
