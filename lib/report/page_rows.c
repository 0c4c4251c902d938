/* page_rows.c: one measurement beside what was expected of it, and how to make it again. */
#include "isa/names.h"
#include "report/page.h"

void exg_page_row_headings(struct exg_page *page)
{
	exg_html_add(&page->html, "<th>mode<th>case<th>measured<th>%s<th>verdict<th>remarks",
	             page->report->options.against ? "other run" : "model");
}

/* Marks each SET=COUNT of the list that has a port on which the row and the model differ. */
static void add_ports(struct exg_page *page, const struct exg_judged *row, const char *list)
{
	const exg_units differing = exg_disagrees(row->verdict) && exg_ports_differ(row) &&
	                                            !page->report->options.against
	                                    ? row->expected.ports.differing
	                                    : 0;

	for (size_t length; (length = strcspn(list += strspn(list, " "), " ")); list += length) {
		EXG_AUTOFREE char *item = exg_strndup(list, length);
		EXG_AUTOFREE char *set = exg_strndup(list, strcspn(list, "= "));
		const bool marked =
			differing && differing & exg_units_of_ports(row->expected.model, set);

		exg_html_add(&page->html, marked ? " <mark>%s</mark>" : " %s", item);
	}
}

static void add_value(struct exg_page *page, const struct exg_judged *row, enum exg_field number,
                      enum exg_field ports, bool with_number)
{
	const char *text;

	exg_html_add(&page->html, "<td>%s", with_number ? exg_page_field(page, row, number) : "");
	if (!*(text = exg_page_field(page, row, ports)) && !row->ports_only)
		return;
	exg_html_add(&page->html, "<div>");
	add_ports(page, row, *text ? text : "none");
	exg_html_add(&page->html, "</div>");
}

void exg_page_row_cells(struct exg_page *page, const struct exg_judged *row, bool only_what_differs)
{
	const char *const remarks[] = {row->sample.reason, row->why, row->sample.note};
	const bool ports_alone = only_what_differs && row->ports_only;
	const char *separator = "";

	exg_html_add(&page->html, "<td>%s<td>%s" EXG_CUT,
	             ports_alone ? "ports" : exg_page_field(page, row, EXG_FIELD_SHORT_MODE),
	             row->sample.label);
	add_value(page, row, EXG_FIELD_BOUNDED_VALUE, EXG_FIELD_PORTS, !ports_alone);
	add_value(page, row, EXG_FIELD_EXPECTED, EXG_FIELD_MODEL_PORTS, !ports_alone);
	exg_html_add(&page->html, "<td class=%s>%s", exg_verdict_class(row->verdict),
	             exg_page_field(page, row, EXG_FIELD_OUTCOME));
	if (*exg_page_field(page, row, EXG_FIELD_BASELINE))
		exg_html_add(&page->html, ", %s", exg_page_field(page, row, EXG_FIELD_BASELINE));
	exg_html_add(&page->html, EXG_SUBCUT "<td class=remarks>");
	EXG_EACH_OF (remark, remarks)
		if (**remark) {
			exg_html_add(&page->html, "%s%s", separator, *remark);
			separator = "; ";
		}
}

/* As one word for the shell. exg-gen takes it as a pattern, so a pattern's marks are escaped. */
static void add_pattern(struct exg_buffer *out, const char *text)
{
	if (*text && !exg_matches("*[![:alnum:]_-]*", text)) {
		exg_buffer_puts(out, text);
		return;
	}
	exg_buffer_putc(out, '\'');
	for (; *text; text++) {
		if (strchr("*?[\\", *text))
			exg_buffer_putc(out, '\\');
		if (*text == '\'')
			exg_buffer_puts(out, "'\\'");
		exg_buffer_putc(out, *text);
	}
	exg_buffer_putc(out, '\'');
}

/* A shell pipeline that measures and judges the row again; "" when the row gives too little. It
 * has only the bytes, and a captured loop is nothing without its data. */
static const char *command_for(const struct exg_report *report, const struct exg_judged *row,
                               struct exg_buffer *out)
{
	const struct exg_sample *sample = &row->sample;

	exg_buffer_clear(out);
	if (sample->captured || !*(*sample->name ? row->hex : sample->opcode))
		return "";
	exg_buffer_puts(out, *sample->name ? "echo " : "exg-gen --opcode ");
	add_pattern(out, *sample->name ? row->hex : sample->opcode);
	/* An imported row's config is free text, and names nothing that exg-gen makes. */
	if (!*sample->name && *sample->config && (*sample->src || *sample->variant)) {
		exg_buffer_puts(out, " --config ");
		add_pattern(out, sample->config);
	}
	exg_buffer_printf(out, " | exg-asm%s | exg-run", *sample->name ? " --hex" : "");
	if (sample->mode != EXG_MODE_COUNT)
		exg_buffer_printf(out, " --mode %s", exg_mode_name(sample->mode));
	exg_buffer_puts(out, " | exg-report");
	if (report->options.cpu && row->expected.model)
		exg_buffer_printf(out, " --mcpu %s", row->expected.model->cpu);
	return out->data;
}

static void add_snippet(struct exg_page *page, const char *assembly)
{
	char *copy = exg_strdup(assembly), *line = copy;

	exg_html_add(&page->html, "<pre>");
	for (char *end; (end = strstr(line, "; ")); line = end + strlen("; ")) {
		*end = '\0';
		exg_html_add(&page->html, EXG_SUBCUT "%s&#10;", line);
	}
	exg_html_add(&page->html, EXG_SUBCUT "%s" EXG_SUBCUT "</pre>", line);
	free(copy);
}

void exg_page_snippet_cell(struct exg_page *page, const struct exg_judged *row)
{
	const char *command = command_for(page->report, row, &page->scratch);

	exg_html_add(&page->html, EXG_CUT "<td class=code>");
	if (exg_equal(row->sample.status, "skipped") || !(*row->assembly || *command))
		return;
	exg_html_add(&page->html, "<details%s><summary>snippet</summary>",
	             *row->sample.name ? " open" : "");
	if (*row->assembly)
		add_snippet(page, row->assembly);
	if (*command)
		exg_html_add(&page->html, "<code>%s</code>", command);
	exg_html_add(&page->html, "</details>" EXG_SUBCUT);
}
