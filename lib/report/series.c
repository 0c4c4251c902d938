#include "report/series.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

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

static int ascending(const void *left, const void *right)
{
	const double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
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
	qsort(errors, count, sizeof *errors, ascending);
	series->compared = count;
	series->mean_error = count ? sum / (double)count : NAN;
	series->median_error = count ? (errors[(count - 1) / 2] + errors[count / 2]) / 2 : NAN;
	free(errors);
}

struct exg_series_list exg_series_gather(const struct exg_judged_list *rows)
{
	struct exg_series_list list = {0};
	struct exg_buffer key = {0};
	struct exg_map keys = {0};

	for (size_t i = 0; i < rows->count; i++) {
		const struct exg_sample *sample = &rows->items[i].sample;
		size_t number;

		exg_buffer_clear(&key);
		exg_key_add(&key, sample->cpu, sample->mode_name, NULL);
		number = exg_map_add(&keys, key.data, key.length);
		if (number >= list.count)
			*EXG_PUSH(&list) =
				(struct exg_series){.cpu = sample->cpu, .mode = sample->mode_name};
		add_row(&list.items[number], &rows->items[i]);
	}
	for (size_t i = 0; i < list.count; i++)
		sum_up_errors(&list.items[i]);
	exg_map_free(&keys);
	exg_buffer_free(&key);
	return list;
}

void exg_series_free(struct exg_series_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i].rows.items);
	free(list->items);
}
