/* html_findings.c: the list of findings. A line opens to show its evidence. */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/describe.h"
#include "report/html.h"
#include "report/phrases.h"
#include "report/shown_cases.h"

enum { CASES_PER_MODE = 5 };

static void put_fact(struct exg_page *page, const char *term, const char *text)
{
	if (!*text)
		return;
	exg_html_after(page, "<dt>", term);
	exg_html_after(page, "<dd>", text);
	exg_html_cut(page);
}

static void put_facts(struct exg_page *page, const struct exg_finding *finding)
{
	const struct exg_prediction *expected = &finding->first->expected;
	struct exg_buffer *scratch = &page->scratch;

	exg_html_markup(page, "<dl>");
	if (finding->is_class && !page->report->options.against) {
		put_fact(page, "class", exg_short_class_name(expected->class, scratch));
		put_fact(page, "model", exg_describe_costs(expected->class, scratch));
		put_fact(page, "resources", exg_describe_resources(expected, scratch));
		put_fact(page, "fix", exg_fix_text(finding, scratch));
	}
	for (size_t i = 0; i < finding->clusters.count; i++)
		put_fact(page, "cluster",
		         exg_describe_cluster(&finding->clusters.items[i], scratch));
	exg_html_markup(page, "</dl>");
}

static void put_case(struct exg_page *page, const struct exg_case *item)
{
	const struct exg_judged *row = item->row;

	exg_html_markup(page, "<tr><td><a href=#%s>", exg_entry_of(page, row)->id);
	exg_html_text(page, *row->sample.name ? row->sample.name : row->sample.opcode);
	exg_html_markup(page, "</a>");
	exg_html_cut(page);
	exg_html_row_cells(page, row, true);
	if (*exg_describe_repeats(item, &page->scratch))
		exg_html_markup(page, "<div>repeats: %s</div>", page->scratch.data);
	if (item->fitted.change && item->fitted.left) {
		exg_html_after(page, "<div>not mended: ", item->fitted.left);
		exg_html_markup(page, "</div>");
	}
	exg_html_cut(page);
}

static void put_cases(struct exg_page *page, const struct exg_finding *finding)
{
	struct exg_shown_cases cases = exg_cases_to_show(page->report, finding, CASES_PER_MODE);

	exg_html_markup(page, "<table><tr><th>%s", finding->is_class ? "opcode" : "name");
	exg_html_row_headings(page);
	exg_html_cut(page);
	for (size_t i = 0; i < cases.count; i++)
		put_case(page, cases.items[i]);
	exg_html_markup(page, "</table>");
	if (cases.left_out)
		exg_html_markup(page, "<p>And %zu more.</p>", cases.left_out);
	free(cases.items);
}

static void put_finding(struct exg_page *page, const struct exg_finding *finding, size_t place)
{
	const size_t count =
		page->report->options.unstable ? finding->cases.count : finding->disagreeing;
	const struct exg_judged **rows = exg_alloc(count, sizeof(struct exg_judged *));
	struct exg_html_item item = {.place = place};

	for (size_t i = 0; i < count; i++)
		rows[i] = finding->cases.items[i].row;
	exg_html_markup(page, "<details id=finding-%zu", place + 1);
	exg_html_entries_of(page, rows, count);
	exg_html_end_tag(page, &item);
	exg_html_markup(page, "<summary><i>%zu</i> ", place + 1);
	exg_html_after(page, "<b>", finding->title);
	exg_html_after(page, "</b> <small>",
	               exg_describe_size(page->report, finding, &page->scratch));
	exg_html_after(page, "</small> <em>", finding->summary ? finding->summary : "");
	exg_html_markup(page, "</em></summary>");
	exg_html_begin_body(page, &item);
	put_facts(page, finding);
	put_cases(page, finding);
	exg_html_end_item(page, &item, "</details>");
	free(rows);
}

void exg_html_findings(struct exg_page *page)
{
	const struct exg_findings *findings = &page->report->findings;
	const size_t top = page->report->options.top;

	exg_html_after(page, "<section id=findings><h2>Findings</h2>\n<p class=about>",
	               exg_describe_findings(page->report, &page->scratch));
	if (top && top < findings->count)
		exg_html_markup(page, " This page has the first %zu.", top);
	exg_html_markup(page, "</p>\n<noscript><div>\n");
	exg_html_flush(page);
	for (size_t i = 0; i < findings->count && (!top || i < top); i++)
		put_finding(page, &findings->items[i], i);
	exg_html_markup(page, "</div></noscript></section>\n");
}
