#include "report/html.h"

#include <ctype.h>
#include <string.h>

#include "report/describe.h"
#include "report/fields.h"

enum { MOST_CASES_SHOWN = 12, ROWS_PER_PART = 1000, SHORT_CLASS_NAME = 40 };

static const enum exg_field case_fields[] = {
	EXG_FIELD_OPCODE,   EXG_FIELD_CONFIG,    EXG_FIELD_VALUE,
	EXG_FIELD_EXPECTED, EXG_FIELD_DEVIATION, EXG_FIELD_VERDICT,
};
static const enum exg_field row_fields[] = {
	EXG_FIELD_OPCODE,    EXG_FIELD_CPU,     EXG_FIELD_MODE,
	EXG_FIELD_CONFIG,    EXG_FIELD_VALUE,   EXG_FIELD_EXPECTED,
	EXG_FIELD_DEVIATION, EXG_FIELD_VERDICT, EXG_FIELD_CLASS,
};

struct page {
	const struct exg_report *report;
	FILE *out;
	struct exg_buffer scratch;
	size_t rows_written, row_count;
};

void exg_html_text(FILE *out, const char *text)
{
	for (; *text; text++)
		if (*text == '<' || *text == '>' || *text == '&')
			fputs_unlocked(*text == '<'   ? "&lt;"
			               : *text == '>' ? "&gt;"
			                              : "&amp;",
			               out);
		else if (*text == '"' || *text == '\'' || iscntrl((unsigned char)*text))
			fprintf(out, "&#%d;", *text);
		else
			putc_unlocked(*text, out);
}

const char *exg_html_verdict_class(enum exg_verdict verdict)
{
	static const char *const classes[EXG_VERDICT_COUNT] = {"unknown", "match", "high", "low"};

	return classes[verdict];
}

static void put_element(struct page *page, const char *tag, const char *text)
{
	fprintf(page->out, "<%s>", tag);
	exg_html_text(page->out, text);
	fprintf(page->out, "</%s>", tag);
}

/* Some classes are named after all their opcodes, which is too much for every row. */
static void put_class_name(struct page *page, const char *name)
{
	exg_buffer_clear(&page->scratch);
	exg_buffer_add(&page->scratch, name, strnlen(name, SHORT_CLASS_NAME));
	exg_html_text(page->out, exg_buffer_text(&page->scratch));
	if (name[page->scratch.length])
		fputs("&hellip;", page->out);
}

static void put_heads(struct page *page, const enum exg_field *fields, size_t count)
{
	fputs("<thead><tr>", page->out);
	for (size_t i = 0; i < count; i++)
		fprintf(page->out, "<th%s>%s", exg_field_is_number(fields[i]) ? " class=n" : "",
		        fields[i] == EXG_FIELD_OPCODE ? "opcode"
		                                      : exg_field_name(page->report, fields[i]));
	fputs("<th>remarks and snippet<tbody>\n", page->out);
}

static void put_cell(struct page *page, const struct exg_judged *row, enum exg_field field)
{
	const char *text =
		exg_field_text(page->report, row, field, EXG_SHORT_DECIMALS, &page->scratch);

	if (field == EXG_FIELD_VERDICT)
		fprintf(page->out, "<td class=%s>", exg_html_verdict_class(row->verdict));
	else if (field == EXG_FIELD_CLASS)
		fputs("<td class=c>", page->out);
	else
		fputs(exg_field_is_number(field) ? "<td class=n>" : "<td>", page->out);
	if (field == EXG_FIELD_VALUE && *text && row->sample.upper)
		fputs("&le;", page->out);
	if (field == EXG_FIELD_CLASS)
		put_class_name(page, text);
	else
		exg_html_text(page->out, field == EXG_FIELD_OPCODE && *row->sample.name
		                                 ? row->sample.name
		                                 : text);
}

static void put_remarks(struct page *page, const struct exg_judged *row, const char *repeats)
{
	static const struct {
		enum exg_field field;
		const char *label;
	} remarks[] = {
		{EXG_FIELD_REASON, ""},
		{EXG_FIELD_WHY, ""},
		{EXG_FIELD_NOTE, ""},
		{EXG_FIELD_PORTS, "ports: "},
		{EXG_FIELD_MODEL_PORTS, "model: "},
		{EXG_FIELD_BASELINE, "baseline: "},
	};
	bool any = *repeats;

	if (any)
		fprintf(page->out, "repeats: %s", repeats);
	for (size_t i = 0; i < EXG_COUNT(remarks); i++) {
		const char *text =
			exg_field_text(page->report, row, remarks[i].field, 0, &page->scratch);

		if (!*text)
			continue;
		fprintf(page->out, "%s%s", any ? "; " : "", remarks[i].label);
		exg_html_text(page->out, text);
		any = true;
	}
	if (!any)
		fputs("snippet", page->out);
}

/* One line, which the page's script relies on. */
static void put_row(struct page *page, const struct exg_case *item, const enum exg_field *fields,
                    size_t count)
{
	const struct exg_judged *row = item->row;

	fputs("<tr>", page->out);
	for (size_t i = 0; i < count; i++)
		put_cell(page, row, fields[i]);
	fputs("<td><details><summary>", page->out);
	put_remarks(page, row, exg_describe_repeats(item, &page->scratch));
	fputs("</summary>", page->out);
	if (*row->assembly)
		put_element(page, "pre", exg_describe_snippet(row, &page->scratch));
	put_element(page, "code", exg_describe_command(page->report, row, &page->scratch));
	fputs("</details>\n", page->out);
}

static void put_fact(struct page *page, const char *term, const char *text)
{
	if (!*text)
		return;
	put_element(page, "dt", term);
	put_element(page, "dd", text);
}

static void put_facts(struct page *page, const struct exg_finding *finding)
{
	const struct exg_prediction *expected = &finding->first->expected;
	struct exg_buffer *scratch = &page->scratch;

	fputs("<dl>", page->out);
	if (finding->is_class && strlen(finding->title) > SHORT_CLASS_NAME)
		put_fact(page, "class", finding->title);
	if (finding->is_class && !page->report->options.against) {
		put_fact(page, "model", exg_describe_costs(expected->class, scratch));
		put_fact(page, "resources", exg_describe_resources(expected, scratch));
		put_fact(page, "pressure", exg_describe_pressure(expected, scratch));
	}
	for (size_t i = 0; i < finding->clusters.count; i++)
		put_fact(page, "cluster",
		         exg_describe_cluster(&finding->clusters.items[i], scratch));
	for (size_t i = 0; i < finding->changes.count; i++)
		put_fact(page, "fix", exg_describe_change(&finding->changes.items[i], scratch));
	put_fact(page, "matching", exg_describe_matching(finding, scratch));
	fputs("</dl>\n", page->out);
}

static void put_finding(struct page *page, const struct exg_finding *finding, size_t rank)
{
	const size_t count =
		page->report->options.unstable ? finding->cases.count : finding->disagreeing;
	FILE *out = page->out;

	fprintf(out,
	        "<details class=finding data-opcodes=%zu%s><summary><span class=rank>%zu</span><b>",
	        finding->bad_opcodes, rank <= 3 ? " open" : "", rank);
	if (finding->is_class)
		put_class_name(page, finding->title);
	else
		exg_html_text(out, finding->title);
	fputs("</b> ", out);
	put_element(page, "small", exg_describe_size(page->report, finding, &page->scratch));
	put_element(page, "em", finding->advice ? finding->advice : "");
	fputs("</summary>\n", out);
	put_facts(page, finding);
	fputs("<div class=wide><table>", out);
	put_heads(page, case_fields, EXG_COUNT(case_fields));
	for (size_t i = 0; i < count && i < MOST_CASES_SHOWN; i++)
		put_row(page, &finding->cases.items[i], case_fields, EXG_COUNT(case_fields));
	fputs("</table></div>", out);
	if (count > MOST_CASES_SHOWN)
		fprintf(out, "<p><a class=more href=#rows>%zu more among the rows</a></p>",
		        count - MOST_CASES_SHOWN);
	fputs("</details>\n", out);
}

/* With scripts on, a browser keeps what is in noscript as text, which costs next to nothing, and
 * the script shows a few rows of it at a time. With scripts off, it is the table, in closed parts.
 */
static void add_listed_row(struct page *page, const struct exg_case *item)
{
	const size_t first = page->rows_written++;

	if (first % ROWS_PER_PART == 0) {
		fprintf(page->out, "<noscript class=part><details%s><summary>From row %zu: ",
		        first ? "" : " open", first + 1);
		exg_html_text(page->out, item->row->sample.opcode);
		fputs("</summary><table>", page->out);
		put_heads(page, row_fields, EXG_COUNT(row_fields));
	}
	put_row(page, item, row_fields, EXG_COUNT(row_fields));
	if (page->rows_written % ROWS_PER_PART == 0 || page->rows_written == page->row_count)
		fputs("</table></details></noscript>\n", page->out);
}

static void put_rows(struct page *page, bool findings_only)
{
	const struct exg_findings *findings = &page->report->findings;
	const struct exg_judged_list *rows = &page->report->rows;

	fputs("<h2 id=rows>Rows</h2>\n<div class='wide live' hidden><p id=shown></p><table "
	      "id=table>",
	      page->out);
	put_heads(page, row_fields, EXG_COUNT(row_fields));
	fputs("</table><button id=more>Show more</button></div>\n", page->out);
	page->row_count = findings_only ? 0 : rows->count;
	for (size_t i = 0; findings_only && i < findings->count; i++)
		page->row_count += findings->items[i].cases.count;
	for (size_t i = 0; findings_only && i < findings->count; i++)
		for (size_t k = 0; k < findings->items[i].cases.count; k++)
			add_listed_row(page, &findings->items[i].cases.items[k]);
	for (size_t i = 0; !findings_only && i < rows->count; i++)
		add_listed_row(page, &(struct exg_case){.row = &rows->items[i], .repeats = 1});
}

static void put_head(const struct exg_report *report)
{
	fprintf(report->out,
	        "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
	        "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
	        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
	        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	        "<title>exg report</title>\n<style>\n%s</style></head><body>\n<h1>Measurements "
	        "against %s</h1>\n",
	        exg_html_style,
	        report->options.against ? "another run"
	                                : "LLVM " EXG_LLVM_VERSION "&#39;s scheduling model");
	if (report->options.tolerance.absolute)
		fprintf(report->out, "<p>Values match within %g.</p>\n",
		        report->options.tolerance.epsilon);
}

void exg_html(const struct exg_report *report)
{
	struct page page = {.report = report, .out = report->out};

	put_head(report);
	exg_html_summary(report);
	fputs("<nav class=live hidden><input id=search type=search aria-label=Search "
	      "placeholder='Search: opcode, class, mode, verdict'>"
	      "<a href=#classes>Classes</a><a href=#rows>Rows</a></nav>\n"
	      "<h2 id=classes>Classes</h2>\n<p>",
	      page.out);
	exg_html_text(page.out, exg_describe_findings(report, &page.scratch));
	fputs(" <label class=live hidden>Sort by <select id=order><option>rank<option>opcodes"
	      "<option>name</select></label></p>\n<div id=findings>\n",
	      page.out);
	for (size_t i = 0; i < report->findings.count; i++)
		put_finding(&page, &report->findings.items[i], i + 1);
	fputs("</div><button id=more-findings class=live hidden>Show more</button>\n", page.out);
	put_rows(&page, report->options.findings);
	fprintf(page.out, "<script>\n%s</script></body></html>\n", exg_html_script);
	exg_buffer_free(&page.scratch);
}
