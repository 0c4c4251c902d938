/* summary.c: counts and mean error instead of rows. */
#include "report/fields.h"
#include "report/series.h"
#include "report/sheet.h"
#include "report/terminal.h"

static void add_count(struct exg_buffer *text, size_t count, const char *what)
{
	if (!count)
		return;
	exg_buffer_separate(text, ", ");
	exg_buffer_printf(text, "%zu %s", count, what);
}

static void print_series(const struct exg_report *report, const struct exg_series *series)
{
	struct exg_buffer text = {0};

	exg_buffer_printf(&text, "%s%s%s: %zu row%s", *series->mode ? series->mode : "no mode",
	                  *series->cpu ? " on " : "", series->cpu, series->rows.count,
	                  series->rows.count == 1 ? "" : "s");
	if (series->skipped)
		exg_buffer_printf(&text, ", not counting %zu skipped", series->skipped);
	exg_terminal_paragraph(report, "", text.data, EXG_BOLD);
	exg_buffer_clear(&text);
	add_count(&text, series->no_value, "without a value");
	for (size_t i = 0; i < EXG_VERDICT_COUNT; i++)
		add_count(&text, series->verdicts[exg_verdict_order[i]],
		          exg_verdict_name(exg_verdict_order[i], report->options.against));
	if (series->unjudged_bounds)
		exg_buffer_printf(&text, " (upper bounds: %zu)", series->unjudged_bounds);
	exg_terminal_paragraph(report, "  ", exg_buffer_text(&text), EXG_PLAIN);
	if (series->compared)
		fprintf(report->out, "  mean %s %.1f %%, median %.1f %%, over %zu exact value%s\n",
		        report->options.against ? "difference" : "error", 100 * series->mean_error,
		        100 * series->median_error, series->compared,
		        series->compared == 1 ? "" : "s");
	exg_buffer_free(&text);
}

static void write_sheet(const struct exg_report *report, const struct exg_series_list *list)
{
	const struct exg_sheet_column columns[] = {
		{"cpu", false},
		{"mode", false},
		{"rows", true},
		{"match", true},
		{report->options.against ? "lower" : "model_high", true},
		{report->options.against ? "higher" : "model_low", true},
		{"unknown", true},
		{"no_value", true},
		{"skipped", true},
		{"compared", true},
		{"mean_error_percent", true},
		{"median_error_percent", true},
		{"unjudged_bounds", true},
	};
	struct exg_sheet sheet = {.report = report,
	                          .name = "summary",
	                          .columns = columns,
	                          .column_count = EXG_COUNT(columns)};

	exg_sheet_begin(&sheet);
	for (size_t i = 0; i < list->count; i++) {
		const struct exg_series *series = &list->items[i];

		exg_sheet_text(&sheet, series->cpu);
		exg_sheet_text(&sheet, series->mode);
		exg_sheet_number(&sheet, (double)series->rows.count, 0);
		for (size_t k = 0; k < EXG_VERDICT_COUNT; k++)
			exg_sheet_number(&sheet, (double)series->verdicts[exg_verdict_order[k]], 0);
		exg_sheet_number(&sheet, (double)series->no_value, 0);
		exg_sheet_number(&sheet, (double)series->skipped, 0);
		exg_sheet_number(&sheet, (double)series->compared, 0);
		exg_sheet_number(&sheet, 100 * series->mean_error, EXG_SHORT_DECIMALS);
		exg_sheet_number(&sheet, 100 * series->median_error, EXG_SHORT_DECIMALS);
		exg_sheet_number(&sheet, (double)series->unjudged_bounds, 0);
	}
	exg_sheet_end(&sheet);
}

void exg_write_summary(const struct exg_report *report)
{
	struct exg_series_list list = exg_series_gather(&report->rows);

	if (report->options.format == EXG_REPORT_TABLE)
		for (size_t i = 0; i < list.count; i++)
			print_series(report, &list.items[i]);
	else
		write_sheet(report, &list);
	exg_series_free(&list);
}
