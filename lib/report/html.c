/* html.c: the page, as one file that needs no network. */
#include "report/html.h"

#include "base/text.h"

/* "" when the rows are of several CPUs. */
static const char *only_cpu(const struct exg_judged_list *rows)
{
	for (size_t i = 1; i < rows->count; i++)
		if (!exg_equal(rows->items[i].sample.cpu, rows->items[0].sample.cpu))
			return "";
	return rows->count ? rows->items[0].sample.cpu : "";
}

static void put_title(struct exg_page *page, const char *tag)
{
	const struct exg_report_options *options = &page->report->options;
	const char *cpu = only_cpu(&page->report->rows);

	exg_html_markup(page, "<%s>Measurements", tag);
	exg_html_after(page, *cpu ? " of " : "", cpu);
	if (options->against)
		exg_html_markup(page, " against another run");
	else
		exg_html_markup(page, " against LLVM %s&#39;s %s model", EXG_LLVM_VERSION,
		                options->mended ? "mended" : "scheduling");
	if (options->cpu && !options->against && !exg_equal(options->cpu, cpu))
		exg_html_after(page, " of ", options->cpu);
	exg_html_markup(page, "</%s>\n", tag);
}

static void put_head(struct exg_page *page)
{
	const struct exg_tolerance *tolerance = &page->report->options.tolerance;

	exg_html_markup(page,
	                "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
	                "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
	                "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
	                "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
	put_title(page, "title");
	exg_html_markup(page, "<style>\n%s</style></head><body>\n", exg_html_style);
	put_title(page, "h1");
	if (tolerance->absolute)
		exg_html_markup(page, "<p>Values match within %g.</p>\n", tolerance->epsilon);
	exg_html_markup(page,
	                "<noscript><p>Searching, and all but the first details of each list, need "
	                "JavaScript.</p></noscript>\n"
	                "<nav hidden><input id=search type=search aria-label=Search "
	                "placeholder='Search by mnemonic or opcode: vpermd, IMUL64rr'></nav>\n"
	                "<p id=picked hidden></p><main>\n");
}

void exg_html(const struct exg_report *report)
{
	struct exg_page page = exg_page_open(report);

	put_head(&page);
	exg_html_overview(&page);
	exg_html_loops(&page);
	exg_html_findings(&page);
	exg_html_instructions(&page);
	exg_html_markup(&page, "</main>\n");
	exg_html_pieces(&page);
	fprintf(report->out, "<script>\n%s</script></body></html>\n", exg_html_script);
	exg_page_close(&page);
}
