/* html_overview.c: the counts of verdicts by CPU and mode, and a plot of each. */
#include "report/html.h"

static void put_counts(struct exg_page *page, const struct exg_series *series)
{
	exg_html_after(page, "<tr><td>", series->cpu);
	exg_html_after(page, "<td>", series->mode);
	for (size_t k = 0; k < EXG_VERDICT_COUNT; k++)
		exg_html_markup(page, "<td>%zu", series->verdicts[exg_verdict_order[k]]);
	exg_html_markup(page, "<td>%zu<td>", series->no_value);
	if (series->compared)
		exg_html_markup(page, "%.1f %%", 100 * series->mean_error);
	exg_html_markup(page, "\n");
}

void exg_html_overview(struct exg_page *page)
{
	const bool against = page->report->options.against;
	struct exg_series_list list = exg_series_gather(&page->report->rows);

	exg_html_markup(page, "<div id=overview><div class=plots>\n");
	for (size_t i = 0; i < list.count; i++)
		exg_html_plot(page, &list.items[i]);
	exg_html_markup(page, "</div><div class=wide><table><tr><th>cpu<th>mode");
	for (size_t k = 0; k < EXG_VERDICT_COUNT; k++)
		exg_html_markup(page, "<th class=%s>\u25cf %s",
		                exg_html_verdict_class(exg_verdict_order[k]),
		                exg_verdict_name(exg_verdict_order[k], against));
	exg_html_markup(page, "<th>no value<th>mean %s\n", against ? "difference" : "error");
	for (size_t i = 0; i < list.count; i++)
		if (list.items[i].rows.count)
			put_counts(page, &list.items[i]);
	exg_html_markup(
		page,
		"</table></div>\n<p class=legend>A point leads to its instructions or loops. %s",
		against ? "" : "model-high: the model&#39;s value is above the measured one. ");
	exg_html_text(page, exg_forms_not_run(&page->forms, &page->scratch));
	exg_html_markup(page, "</p></div>\n");
	exg_series_free(&list);
}
