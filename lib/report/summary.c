/* summary.c: counts and mean error for each CPU and mode. */

#include "report/parts.h"

const enum exg_verdict exg_verdict_order[] = {EXG_MATCH, EXG_HIGH, EXG_LOW, EXG_UNKNOWN};

static void add_row(struct exg_series *series, const struct exg_judged *row)
{
	if (exg_equal(row->sample.status, "skipped")) {
		series->skipped++;
		return;
	}
	*EXG_PUSH(&series->rows) = row;
	if (row->verdict == EXG_UNKNOWN && isnan(row->sample.value)) {
		series->no_value++;
		return;
	}
	series->verdicts[row->verdict]++;
	series->unjudged_bounds += row->verdict == EXG_UNKNOWN && row->sample.upper;
}

static void sum_up_errors(struct exg_series *series)
{
	double *errors = exg_alloc(series->rows.count, sizeof *errors), sum = 0;
	size_t count = 0;

	for (size_t i = 0; i < series->rows.count; i++) {
		const struct exg_judged *row = series->rows.items[i];
		const double value = row->sample.value;

		if (exg_sample_flaw(&row->sample) || row->sample.upper || !(value > 0) ||
		    isnan(row->expected.value) ||
		    (row->verdict == EXG_UNKNOWN && !*row->sample.name))
			continue;
		sum += errors[count++] = fabs(exg_expected_to_scale(row) - value) / value;
	}
	qsort(errors, count, sizeof *errors, exg_compare_doubles);
	series->compared = count;
	series->mean_error = count ? sum / (double)count : NAN;
	series->median_error = count ? (errors[(count - 1) / 2] + errors[count / 2]) / 2 : NAN;
	free(errors);
}

struct exg_series_list exg_series_gather(const struct exg_judged_list *rows)
{
	struct exg_series_list list = {0};
	EXG_SCOPED(buffer) key = {0};
	EXG_SCOPED(map) keys = {0};

	EXG_EACH (row, rows) {
		const struct exg_sample *sample = &row->sample;
		size_t number;

		exg_buffer_clear(&key);
		exg_key_add(&key, sample->cpu, sample->mode_name, NULL);
		number = exg_map_add(&keys, key.data, key.length);
		if (number >= list.count)
			*EXG_PUSH(&list) =
				(struct exg_series){.cpu = sample->cpu, .mode = sample->mode_name};
		add_row(&list.items[number], row);
	}
	for (size_t i = 0; i < list.count; i++)
		sum_up_errors(&list.items[i]);
	return list;
}

void exg_series_list_free(struct exg_series_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i].rows.items);
	free(list->items);
}

static void add_count(struct exg_buffer *text, size_t count, const char *what)
{
	if (count)
		exg_buffer_join(text, ", ", "%zu %s", count, what);
}

static void print_series(const struct exg_report *report, const struct exg_series *series)
{
	EXG_SCOPED(buffer) text = {0};

	exg_buffer_printf(&text, "%s%s%s: %zu row%s", *series->mode ? series->mode : "no mode",
	                  *series->cpu ? " on " : "",
	                  report->sink->columns ? exg_cpu_title(series->cpu) : series->cpu,
	                  series->rows.count, exg_plural(series->rows.count));
	if (series->skipped)
		exg_buffer_printf(&text, ", not counting %zu skipped", series->skipped);
	exg_print_paragraph(report->sink, "", text.data, EXG_BOLD);
	exg_buffer_clear(&text);
	add_count(&text, series->no_value, "without a value");
	for (size_t i = 0; i < EXG_VERDICT_COUNT; i++)
		add_count(&text, series->verdicts[exg_verdict_order[i]],
		          exg_verdict_name(exg_verdict_order[i], report->options.against));
	if (series->unjudged_bounds)
		exg_buffer_printf(&text, " (upper bounds: %zu)", series->unjudged_bounds);
	exg_print_paragraph(report->sink, "  ", exg_buffer_text(&text), EXG_PLAIN);
	if (series->compared)
		fprintf(report->sink->stream,
		        "  mean %s %.1f %%, median %.1f %%, over %zu exact value%s\n",
		        report->options.against ? "difference" : "error", 100 * series->mean_error,
		        100 * series->median_error, series->compared, exg_plural(series->compared));
}

static void add_series(struct exg_view *view, const struct exg_series *series, bool against)
{
	const size_t *verdicts = series->verdicts;

	exg_view_put(view, "cpu", series->cpu);
	exg_view_put(view, "mode", series->mode);
	exg_view_put_number(view, "rows", (double)series->rows.count, 0);
	exg_view_put_number(view, "match", (double)verdicts[EXG_MATCH], 0);
	exg_view_put_number(view, against ? "lower" : "model_high", (double)verdicts[EXG_HIGH], 0);
	exg_view_put_number(view, against ? "higher" : "model_low", (double)verdicts[EXG_LOW], 0);
	exg_view_put_number(view, "unknown", (double)verdicts[EXG_UNKNOWN], 0);
	exg_view_put_number(view, "no_value", (double)series->no_value, 0);
	exg_view_put_number(view, "skipped", (double)series->skipped, 0);
	exg_view_put_number(view, "compared", (double)series->compared, 0);
	exg_view_put_number(view, "mean_error_percent", 100 * series->mean_error, 2);
	exg_view_put_number(view, "median_error_percent", 100 * series->median_error, 2);
	exg_view_put_number(view, "unjudged_bounds", (double)series->unjudged_bounds, 0);
	exg_view_end_row(view);
}

void exg_write_summary(struct exg_report *report)
{
	EXG_SCOPED(series_list) list = exg_series_gather(&report->rows);
	struct exg_view view = {.sink = report->sink, .name = "summary"};

	EXG_EACH (series, &list)
		if (exg_is_for_people(report->sink))
			print_series(report, series);
		else
			add_series(&view, series, report->options.against);
	if (view.rows)
		exg_view_end(&view);
}
