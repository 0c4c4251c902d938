/* page_findings.c: the list of findings. A line opens to show its evidence. */

#include "report/page.h"

enum { CASES_PER_MODE = 5 };

static void add_fact(struct exg_page *page, const char *term, const char *text)
{
	if (*text)
		exg_html_add(&page->html, "<dt>%s<dd>%s" EXG_CUT, term, text);
}

static void add_facts(struct exg_page *page, const struct exg_finding *finding)
{
	const struct exg_prediction *expected = &finding->first->expected;
	struct exg_buffer *scratch = &page->scratch;

	exg_html_add(&page->html, "<dl>");
	if (finding->is_class && !page->report->options.against) {
		const char *classes = exg_describe_classes(finding, true, scratch);

		add_fact(page, strchr(classes, ',') ? "classes" : "class", classes);
		add_fact(page, "model", exg_describe_costs(expected->class, scratch));
		add_fact(page, "resources", exg_describe_resources(expected, scratch));
		add_fact(page, "fix", exg_describe_fix(finding, scratch));
	}
	EXG_EACH (cluster, &finding->clusters)
		add_fact(page, "cluster", exg_describe_cluster(cluster, scratch));
	exg_html_add(&page->html, "</dl>");
}

static void add_case(struct exg_page *page, const struct exg_case *item)
{
	const struct exg_judged *row = item->row;

	exg_html_add(&page->html, "<tr><td><a href=#%s>%s</a>" EXG_CUT, exg_entry_of(page, row)->id,
	             *row->sample.name ? row->sample.name : row->sample.opcode);
	exg_page_row_cells(page, row, true);
	if (item->repeats > 1)
		exg_html_add(&page->html, "<div>repeats: %s</div>",
		             exg_describe_repeats(item, &page->scratch));
	if (item->fitted.change && item->fitted.left)
		exg_html_add(&page->html, "<div>not mended: %s</div>", item->fitted.left);
	exg_html_add(&page->html, EXG_CUT);
}

static void add_cases(struct exg_page *page, const struct exg_finding *finding)
{
	EXG_AUTOFREE struct exg_shown_cases cases =
		exg_cases_to_show(page->report, finding, CASES_PER_MODE);

	exg_html_add(&page->html, "<table><tr><th>%s", finding->is_class ? "opcode" : "name");
	exg_page_row_headings(page);
	exg_html_add(&page->html, EXG_CUT);
	for (size_t i = 0; i < cases.count; i++)
		add_case(page, cases.items[i]);
	exg_html_add(&page->html, "</table>");
	if (cases.left_out)
		exg_html_add(&page->html, "<p>And %zu more.</p>", cases.left_out);
}

/* A finding's rank changes from sweep to sweep, so its link names its first entry, which has the
 * most impact, and the script looks for the findings that have that entry. */
static void add_finding(struct exg_page *page, const struct exg_finding *finding, size_t place)
{
	struct exg_page_item item = {.place = place};
	EXG_AUTOFREE struct exg_judged_rows rows = {0};

	for (size_t i = 0; i < exg_listed_cases(page->report, finding); i++)
		*EXG_PUSH(&rows) = finding->cases.items[i].row;
	exg_html_add(&page->html, "<details id=finding-%zu data-entries=", place + 1);
	exg_page_entries_of(page, &rows);
	exg_page_end_tag(page, &item);
	exg_html_add(&page->html,
	             "<summary><i>%zu</i> <b>%s</b> <small>%s</small> <em>%s</em></summary>",
	             place + 1, finding->title,
	             exg_describe_size(page->report, finding, &page->scratch),
	             finding->summary ? finding->summary : "");
	item.body_start = page->html.length;
	add_facts(page, finding);
	add_cases(page, finding);
	exg_page_end_item(page, &item, "</details>");
}

void exg_page_findings(struct exg_page *page)
{
	const struct exg_findings *findings = &page->report->findings;
	const size_t shown = exg_findings_to_show(page->report);

	exg_html_add(&page->html, "<section id=findings><h2>Findings</h2>\n<p class=about>%s",
	             exg_describe_findings(page->report, &page->scratch));
	if (shown < findings->count)
		exg_html_add(&page->html, " This page has the first %zu.", shown);
	exg_html_add(&page->html, "</p>\n<noscript><div>\n");
	exg_page_flush(page);
	for (size_t i = 0; i < shown; i++)
		add_finding(page, &findings->items[i], i);
	exg_html_add(&page->html, "</div></noscript></section>\n");
}
