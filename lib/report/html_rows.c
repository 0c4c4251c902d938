/* html_rows.c: one measurement beside what was expected of it. */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "model/port_names.h"
#include "report/fields.h"
#include "report/html.h"
#include "report/phrases.h"

void exg_html_row_headings(struct exg_page *page)
{
	exg_html_markup(page, "<th>mode<th>case<th>measured<th>%s<th>verdict<th>remarks",
	                page->report->options.against ? "other run" : "model");
}

/* Marks each SET=COUNT of the list that has a port on which the row and the model differ. */
static void put_ports(struct exg_page *page, const struct exg_judged *row, const char *list)
{
	const exg_units differing = exg_disagrees(row->verdict) && exg_ports_differ(row) &&
	                                            !page->report->options.against
	                                    ? row->expected.ports.differing
	                                    : 0;

	for (size_t length; (length = strcspn(list += strspn(list, " "), " ")); list += length) {
		char *item = exg_strndup(list, length),
		     *set = exg_strndup(list, strcspn(list, "= "));
		const bool marked =
			differing && differing & exg_units_of_ports(row->expected.model, set);

		exg_html_after(page, marked ? " <mark>" : " ", item);
		exg_html_markup(page, "%s", marked ? "</mark>" : "");
		free(item);
		free(set);
	}
}

static void put_value(struct exg_page *page, const struct exg_judged *row, enum exg_field field,
                      bool with_number)
{
	const bool measured = field == EXG_FIELD_VALUE;
	const char *text = measured ? exg_value_text(&row->sample, "\u2264", &page->scratch)
	                            : exg_field_text(page->report, row, field, EXG_SHORT_DECIMALS,
	                                             &page->scratch);

	exg_html_after(page, "<td>", with_number ? text : "");
	text = exg_field_text(page->report, row, measured ? EXG_FIELD_PORTS : EXG_FIELD_MODEL_PORTS,
	                      0, &page->scratch);
	if (!*text && !row->ports_only)
		return;
	exg_html_markup(page, "<div>");
	put_ports(page, row, *text ? text : "none");
	exg_html_markup(page, "</div>");
}

void exg_html_row_cells(struct exg_page *page, const struct exg_judged *row, bool only_what_differs)
{
	static const enum exg_field remarks[] = {EXG_FIELD_REASON, EXG_FIELD_WHY, EXG_FIELD_NOTE};
	const bool with_numbers = !(only_what_differs && row->ports_only);
	const char *separator = "";

	exg_html_after(page, "<td>", exg_short_mode(row, only_what_differs));
	exg_html_after(page, "<td>", row->sample.label);
	exg_html_cut(page);
	put_value(page, row, EXG_FIELD_VALUE, with_numbers);
	put_value(page, row, EXG_FIELD_EXPECTED, with_numbers);
	exg_html_markup(page, "<td class=%s>", exg_html_verdict_class(row->verdict));
	exg_html_text(page, exg_outcome(page->report, row));
	if (*exg_field_text(page->report, row, EXG_FIELD_BASELINE, 0, &page->scratch))
		exg_html_markup(page, row->in_baseline ? ", known" : ", new");
	exg_html_subdivide(page);
	exg_html_markup(page, "<td class=remarks>");
	for (size_t i = 0; i < EXG_COUNT(remarks); i++) {
		const char *text = exg_field_text(page->report, row, remarks[i], 0, &page->scratch);

		if (*text) {
			exg_html_after(page, separator, text);
			separator = "; ";
		}
	}
}
