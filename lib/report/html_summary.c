/* html_summary.c: the counts of verdicts by CPU and mode, and a scatter plot of each. */
#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "report/html.h"

enum { MARGIN = 44, SIDE = 300, DOT_PITCH = 3, DOTS = SIDE / DOT_PITCH + 1 };

/* Both axes are logarithmic, from 2 to the `low` to 2 to the `high`. */
struct scale {
	int low, high;
};

struct dot {
	const struct exg_judged *first;
	size_t rows;
};

/* The rows of one mode on one CPU. */
struct series {
	const char *cpu, *mode;
	size_t verdicts[EXG_VERDICT_COUNT], unmeasured, findings;
	struct {
		const struct exg_judged **items; /* those that can be plotted */
		size_t count, capacity;
	} rows;
};

struct all_series {
	struct series *items;
	size_t count, capacity;
	struct exg_map keys;
	struct exg_buffer key;
};

static bool is_plotted(const struct exg_judged *row)
{
	return !isnan(row->sample.value) && !isnan(row->expected.value);
}

static struct scale scale_of(const struct series *series)
{
	static const double smallest = 0.125, largest = 1 << 20;
	double low = 1, high = 4;

	for (size_t i = 0; i < series->rows.count; i++) {
		const struct exg_judged *row = series->rows.items[i];

		low = fmin(low, fmin(row->sample.value, row->expected.value));
		high = fmax(high, fmax(row->sample.value, row->expected.value));
	}
	return (struct scale){(int)floor(log2(fmax(low, smallest))) - 1,
	                      (int)ceil(log2(fmin(high, largest)))};
}

/* In pixels from the origin. What is off the scale, zero too, lies on its edge. */
static double place(struct scale scale, double value)
{
	const double share = (log2(fmax(value, 1e-9)) - scale.low) / (scale.high - scale.low);

	return SIDE * fmin(fmax(share, 0), 1);
}

static void put_axes(const struct exg_report *report, struct scale scale)
{
	const int step = (scale.high - scale.low) / 8 + 1;
	FILE *out = report->out;

	for (int power = scale.low; power <= scale.high; power += step) {
		const double value = power == scale.low ? 0 : ldexp(1, power);
		const double x = MARGIN + place(scale, value), y = SIDE - place(scale, value);

		fprintf(out, "<path class=grid d='M%.0f 0V%dM%d %.0fh%d'/>", x, SIDE, MARGIN, y,
		        SIDE);
		fprintf(out, "<text x='%.0f' y='%d' text-anchor=middle>%g</text>", x, SIDE + 16,
		        value);
		fprintf(out, "<text x='%d' y='%.0f' text-anchor=end>%g</text>\n", MARGIN - 6, y + 4,
		        value);
	}
	fprintf(out, "<path class=diagonal d='M%d %dl%d -%d'/>", MARGIN, SIDE, SIDE, SIDE);
	fprintf(out, "<text x='%d' y='%d' text-anchor=middle>%s</text>", MARGIN + SIDE / 2,
	        SIDE + 34, report->options.against ? "other run" : "model");
	fprintf(out,
	        "<text transform='translate(4 %d) rotate(-90)' "
	        "text-anchor=middle>measured</text>\n",
	        SIDE / 2);
}

static void put_dot(FILE *out, struct scale scale, const struct dot *dot)
{
	const struct exg_judged *row = dot->first;

	fprintf(out, "<circle class=%s cx='%.1f' cy='%.1f' r='%.1f'><title>",
	        exg_html_verdict_class(row->verdict), MARGIN + place(scale, row->expected.value),
	        SIDE - place(scale, row->sample.value), 2.5 + log10((double)dot->rows));
	exg_html_text(out, *row->sample.name ? row->sample.name : row->sample.opcode);
	putc(' ', out);
	exg_html_text(out, row->sample.label);
	fprintf(out, ": %.2f against %.2f", row->sample.value, row->expected.value);
	if (dot->rows > 1)
		fprintf(out, ", and %zu more", dot->rows - 1);
	fputs("</title></circle>\n", out);
}

/* Rows that would be drawn on top of each other share one dot, so a sweep needs few. */
static void put_plot(const struct exg_report *report, const struct series *series)
{
	struct dot(*dots)[DOTS][DOTS] = exg_alloc(EXG_VERDICT_COUNT, sizeof *dots);
	const struct scale scale = scale_of(series);
	FILE *out = report->out;

	for (size_t i = 0; i < series->rows.count; i++) {
		const struct exg_judged *row = series->rows.items[i];
		struct dot *dot =
			&dots[row->verdict][lround(place(scale, row->expected.value) / DOT_PITCH)]
			     [lround(place(scale, row->sample.value) / DOT_PITCH)];

		if (!dot->rows++)
			dot->first = row;
	}
	fputs("<figure><figcaption>", out);
	exg_html_text(out, series->mode);
	fputs(" <small>", out);
	exg_html_text(out, series->cpu);
	fprintf(out,
	        "</small></figcaption><svg role=img aria-label='scatter plot' viewBox='-8 -12 %d "
	        "%d'>\n",
	        MARGIN + SIDE + 28, SIDE + 54);
	put_axes(report, scale);
	for (int verdict = 0; verdict < EXG_VERDICT_COUNT; verdict++)
		for (int x = 0; x < DOTS; x++)
			for (int y = 0; y < DOTS; y++)
				if (dots[verdict][x][y].rows)
					put_dot(out, scale, &dots[verdict][x][y]);
	fputs("</svg></figure>\n", out);
	free(dots);
}

static struct series *series_of(struct all_series *all, const struct exg_sample *sample)
{
	size_t number;

	exg_buffer_clear(&all->key);
	exg_key_add(&all->key, sample->cpu, sample->mode_name, NULL);
	number = exg_map_add(&all->keys, all->key.data, all->key.length);
	if (number == all->count)
		*EXG_PUSH(all) = (struct series){.cpu = sample->cpu, .mode = sample->mode_name};
	return &all->items[number];
}

static void put_counts(const struct exg_report *report, const struct all_series *all)
{
	static const enum exg_verdict order[] = {EXG_MATCH, EXG_HIGH, EXG_LOW, EXG_UNKNOWN};
	FILE *out = report->out;

	fputs("<div class=wide><table class=summary><thead><tr><th>cpu<th>mode", out);
	for (size_t k = 0; k < EXG_COUNT(order); k++)
		fprintf(out, "<th class='n %s'>&#9679; %s", exg_html_verdict_class(order[k]),
		        exg_verdict_name(order[k], report->options.against));
	fputs("<th class=n>no value<th class=n>findings<tbody>\n", out);
	for (const struct series *series = all->items; series < all->items + all->count; series++) {
		fputs("<tr><td>", out);
		exg_html_text(out, series->cpu);
		fputs("<td>", out);
		exg_html_text(out, series->mode);
		for (size_t k = 0; k < EXG_COUNT(order); k++)
			fprintf(out, "<td class=n>%zu", series->verdicts[order[k]]);
		fprintf(out, "<td class=n>%zu<td class=n>%zu\n", series->unmeasured,
		        series->findings);
	}
	fputs("</table></div>\n", out);
}

void exg_html_summary(const struct exg_report *report)
{
	struct all_series all = {0};

	for (size_t i = 0; i < report->rows.count; i++) {
		const struct exg_judged *row = &report->rows.items[i];
		struct series *series = series_of(&all, &row->sample);

		if (row->verdict == EXG_UNKNOWN && isnan(row->sample.value))
			series->unmeasured++;
		else
			series->verdicts[row->verdict]++;
		if (is_plotted(row))
			*EXG_PUSH(&series->rows) = row;
	}
	for (size_t i = 0; i < report->findings.count; i++)
		series_of(&all, &report->findings.items[i].first->sample)->findings++;
	put_counts(report, &all);
	fputs("<div class=plots>\n", report->out);
	for (size_t i = 0; i < all.count; i++) {
		if (all.items[i].rows.count)
			put_plot(report, &all.items[i]);
		free(all.items[i].rows.items);
	}
	fputs("</div>\n", report->out);
	free(all.items);
	exg_map_free(&all.keys);
	exg_buffer_free(&all.key);
}
