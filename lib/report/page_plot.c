/* page_plot.c: measured against expected values. Rows that would overlap share one point. */

#include "report/page.h"

enum { MARGIN = 44, SIDE = 300, PITCH = 4, PLACES = SIDE / PITCH + 1, MOST_NAMES = 3 };

/* Both axes are logarithmic, from 2 to the `low` to 2 to the `high`. */
struct plot_scale {
	int low, high;
};

static bool is_plotted(const struct exg_judged *row)
{
	return !isnan(row->sample.value) && !isnan(exg_expected_to_scale(row)) &&
	       !exg_sample_flaw(&row->sample);
}

static struct plot_scale scale_of(const struct exg_series *series)
{
	static const double smallest = 0.125, largest = 1 << 20;
	double low = 1, high = 4;

	for (size_t i = 0; i < series->rows.count; i++) {
		const struct exg_judged *row = series->rows.items[i];

		if (!is_plotted(row))
			continue;
		low = fmin(low, fmin(row->sample.value, exg_expected_to_scale(row)));
		high = fmax(high, fmax(row->sample.value, exg_expected_to_scale(row)));
	}
	return (struct plot_scale){(int)floor(log2(fmax(low, smallest))) - 1,
	                           (int)ceil(log2(fmin(high, largest)))};
}

/* In pixels from the origin. What is off the scale, zero too, lies on its edge. */
static double place(struct plot_scale scale, double value)
{
	const double share = (log2(fmax(value, 1e-9)) - scale.low) / (scale.high - scale.low);

	return SIDE * fmin(fmax(share, 0), 1);
}

static void add_axes(struct exg_page *page, struct plot_scale scale)
{
	const int step = (scale.high - scale.low) / 8 + 1;

	for (int power = scale.low; power <= scale.high; power += step) {
		const double value = power == scale.low ? 0 : ldexp(1, power);
		const double x = MARGIN + place(scale, value), y = SIDE - place(scale, value);

		exg_html_add(&page->html, "<path class=grid d='M%.0f 0V%dM%d %.0fh%d'/>", x, SIDE,
		             MARGIN, y, SIDE);
		exg_html_add(&page->html, "<text x=%.0f y=%d text-anchor=middle>%.7g</text>", x,
		             SIDE + 16, value);
		exg_html_add(&page->html, "<text x=%d y=%.0f text-anchor=end>%.7g</text>\n",
		             MARGIN - 6, y + 4, value);
	}
	exg_html_add(&page->html, "<path class=diagonal d='M%d %dl%d -%d'/>", MARGIN, SIDE, SIDE,
	             SIDE);
	exg_html_add(&page->html, "<text x=%d y=%d text-anchor=middle>%s</text>", MARGIN + SIDE / 2,
	             SIDE + 34, page->report->options.against ? "other run" : "model");
	exg_html_add(&page->html,
	             "<text transform='translate(4 %d) rotate(-90)' "
	             "text-anchor=middle>measured</text>\n",
	             SIDE / 2);
}

static void add_names(struct exg_page *page, const struct exg_judged_rows *point)
{
	EXG_SCOPED(map) names = {0};

	for (size_t i = 0; i < point->count; i++) {
		const struct exg_sample *sample = &point->items[i]->sample;

		exg_map_is_new(&names, *sample->name ? sample->name : sample->opcode);
	}
	for (size_t i = 0; i < names.count && i < MOST_NAMES; i++)
		exg_html_add(&page->html, "%s%s", i ? ", " : "", names.items[i].bytes);
	if (names.count > MOST_NAMES)
		exg_html_add(&page->html, " and %zu more", names.count - MOST_NAMES);
}

static void add_point(struct exg_page *page, struct plot_scale scale,
                      const struct exg_judged_rows *point)
{
	const struct exg_judged *row = point->items[0];
	bool all_upper = true;

	for (size_t i = 0; i < point->count; i++)
		all_upper &= point->items[i]->sample.upper;
	/* A plot has hundreds of points, which the keyboard must not have to step through. */
	exg_html_add(&page->html,
	             "<a tabindex=-1 href=#%s data-entries=", exg_entry_of(page, row)->id);
	exg_page_entries_of(page, point);
	exg_html_add(&page->html, "><circle class='%s%s' cx=%.0f cy=%.0f r=%.1f><title>",
	             exg_verdict_class(row->verdict), all_upper ? " upper" : "",
	             MARGIN + place(scale, exg_expected_to_scale(row)),
	             SIDE - place(scale, row->sample.value), 2.5 + log10((double)point->count));
	add_names(page, point);
	exg_html_add(&page->html, ": %s%.2f against %.2f%s</title></circle></a>\n",
	             row->sample.upper ? "\u2264" : "", row->sample.value,
	             exg_expected_to_scale(row), row->ports_only ? ", on other ports" : "");
}

void exg_page_plot(struct exg_page *page, const struct exg_series *series)
{
	const size_t count = (size_t)EXG_VERDICT_COUNT * PLACES * PLACES;
	EXG_AUTOFREE struct exg_judged_rows *points = exg_alloc(count, sizeof *points);
	const struct plot_scale scale = scale_of(series);
	bool any = false;

	for (size_t i = 0; i < series->rows.count; i++) {
		const struct exg_judged *row = series->rows.items[i];

		if (!is_plotted(row))
			continue;
		const long x = lround(place(scale, exg_expected_to_scale(row)) / PITCH);
		const long y = lround(place(scale, row->sample.value) / PITCH);

		*EXG_PUSH(&points[((long)row->verdict * PLACES + x) * PLACES + y]) = row;
		any = true;
	}
	if (any) {
		exg_html_add(&page->html,
		             "<figure><figcaption>%s <small>%s</small></figcaption>"
		             "<svg viewBox='-8 -12 %d %d'>\n",
		             exg_page_field(page, series->rows.items[0], EXG_FIELD_SHORT_MODE),
		             series->cpu, MARGIN + SIDE + 28, SIDE + 54);
		add_axes(page, scale);
	}
	for (size_t i = 0; i < count; i++) {
		if (points[i].count)
			add_point(page, scale, &points[i]);
		free(points[i].items);
	}
	exg_html_add(&page->html, any ? "</svg></figure>\n" : "\n");
}
