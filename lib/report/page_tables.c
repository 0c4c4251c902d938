/* page_tables.c: the tables of instructions and of loops. A line opens to show its rows. */

#include "report/page.h"

enum { FORM_COLUMNS = 4 + EXG_FORM_COST_COUNT };

static const enum exg_field loop_columns[] = {
	EXG_FIELD_SOURCE,          EXG_FIELD_SHARE,         EXG_FIELD_SHORT_MODE,
	EXG_FIELD_LIVE_VALUE,      EXG_FIELD_BOUNDED_VALUE, EXG_FIELD_RANGE,
	EXG_FIELD_CYCLES_PER_BYTE, EXG_FIELD_EXPECTED,      EXG_FIELD_OTHER_PER_BYTE,
	EXG_FIELD_OUTCOME,
};

static void add_class(struct exg_page *page, const struct exg_form_summary *form)
{
	for (size_t i = 0; i < form->rows.count && !page->report->options.against; i++) {
		const struct exg_judged *row = form->rows.items[i];
		const struct exg_class *class = row->expected.class;

		if (!class || !class->modelled || exg_sample_is_exception(&row->sample) ||
		    exg_equal(row->sample.status, "skipped"))
			continue;
		exg_html_add(&page->html, EXG_CUT "<p>Scheduling class <b>%s</b>: " EXG_SUBCUT,
		             exg_short_class_name(class, &page->scratch));
		exg_html_add(&page->html, "%s</p>", exg_describe_costs(class, &page->scratch));
		return;
	}
}

static void add_body(struct exg_page *page, const struct exg_entry *entry,
                     struct exg_page_item *item, size_t columns)
{
	item->body_start = page->html.length;
	exg_html_add(&page->html, "<tr class=body><td colspan=%zu><table><tr>", columns);
	exg_page_row_headings(page);
	exg_html_add(&page->html, "<th>" EXG_SUBCUT);
	for (size_t i = 0; i < (entry->form ? entry->form->rows.count : 1); i++) {
		const struct exg_judged *row =
			entry->form ? entry->form->rows.items[i] : entry->row;

		exg_html_add(&page->html, "<tr>");
		exg_page_row_cells(page, row, false);
		exg_page_snippet_cell(page, row);
	}
	exg_html_add(&page->html, "</table>");
	if (entry->form)
		add_class(page, entry->form);
	exg_page_end_item(page, item, "");
}

static bool begins_with_word(const char *text, const char *word)
{
	return exg_starts_with(text, word) && strcspn(text, " ") == strlen(word);
}

static void add_form(struct exg_page *page, size_t place)
{
	const struct exg_entry *entry = &page->entries.items[place];
	const struct exg_form_summary *form = entry->form;
	struct exg_page_item item = {.place = place, .form = form};
	struct exg_buffer *html = &page->html;

	exg_html_add(html, "<tbody id=%s", entry->id);
	if (!begins_with_word(form->syntax, form->att_mnemonic))
		exg_html_add(html, " data-att=%s", form->att_mnemonic);
	exg_page_end_tag(page, &item);
	exg_html_add(html, "<tr><th>%s", form->first->opcode);
	if (page->forms.several_cpus)
		exg_html_add(html, " <small>%s</small>", form->first->cpu);
	exg_html_add(html, "<td>%s", form->syntax);
	for (enum exg_form_cost cost = 0; cost < EXG_FORM_COST_COUNT; cost++)
		exg_html_add(html, "<td%s>%s", form->costs[cost].differing ? " class=off" : "",
		             exg_form_cost_text(page->report, form, cost, &page->scratch));
	exg_html_add(html, "<td%s>%s", exg_form_differing_ports(form) ? " class=off" : "",
	             exg_form_ports(page->report, form, &page->scratch));
	exg_html_add(html, "<td>%s", exg_form_differences(form, &page->scratch));
	add_body(page, entry, &item, FORM_COLUMNS);
}

/* With scripts on, a browser keeps what is in noscript as text, which costs next to nothing. The
 * script shows a few lines of it at a time. */
#define BEGIN_TABLE "<noscript><table><thead><tr>"
#define END_TABLE "</table></noscript></section>\n"

static const char *const legend[][2] = {
	{"latency", "From the registers and flags that are read, to the result."},
	{"from address", "The latency from the address's registers, through the load."},
	{"throughput", "Cycles for each of many independent copies."},
	{"\u00b5ops", "The dispatch slots that it takes."},
	{"A..B", "It depends on the operand or its value, or the code has two speeds."},
	{"?", "A noisy time, or ports that timing could not tell apart."},
	{"red cell", "The last column has the value that was expected instead."},
	{"empty cell", "Nothing to measure, as without an address, or not measured."},
	{"src1->dst", "From the first register that is read to the one that is written."},
	{"addr, mem", "The address, and the data in memory."},
	{"ports", "A+B=1 is one cycle on either port. These were found:"},
};

void exg_page_instructions(struct exg_page *page)
{
	const char *other = exg_expected_by(page->report);

	if (!page->form_entries)
		return;
	exg_html_add(
		&page->html,
		"<section id=instructions><h2>Instructions</h2>\n<details class=legend>"
		"<summary>Times are in cycles. <b class=off>Red</b>: %s differs. \u2264: an upper "
		"bound. ?: not sure. <u>Columns and ports</u></summary><dl>",
		other);
	for (size_t i = 0; i < EXG_COUNT(legend); i++)
		exg_html_add(&page->html, "<dt>%s<dd>%s", legend[i][0], legend[i][1]);
	exg_page_ports(page);
	exg_html_add(&page->html,
	             "</dl></details>\n" BEGIN_TABLE
	             "<th>opcode<th>syntax<th>latency<th>from address"
	             "<th>throughput<th>\u00b5ops<th>ports<th>%s has</thead>\n",
	             other);
	exg_page_flush(page);
	for (size_t i = 0; i < page->form_entries; i++)
		add_form(page, i);
	exg_html_add(&page->html, END_TABLE);
}

static void add_loop(struct exg_page *page, size_t place, const bool *shown, size_t columns)
{
	const struct exg_entry *entry = &page->entries.items[page->form_entries + place];
	struct exg_page_item item = {.place = place};

	exg_html_add(&page->html, "<tbody id=%s", entry->id);
	exg_page_end_tag(page, &item);
	exg_html_add(&page->html, "<tr><th>%s", exg_page_field(page, entry->row, EXG_FIELD_TITLE));
	for (size_t k = 0; k < EXG_COUNT(loop_columns); k++) {
		const bool judges = loop_columns[k] == EXG_FIELD_OUTCOME;

		if (shown[k])
			exg_html_add(&page->html, "<td%s%s>%s", judges ? " class=" : "",
			             judges ? exg_verdict_class(entry->row->verdict) : "",
			             exg_page_field(page, entry->row, loop_columns[k]));
	}
	add_body(page, entry, &item, columns);
}

void exg_page_loops(struct exg_page *page)
{
	const struct exg_entry *loops = page->entries.items + page->form_entries;
	const size_t count = page->entries.count - page->form_entries;
	bool shown[EXG_COUNT(loop_columns)] = {false};
	size_t columns = 1;

	if (!count)
		return;
	exg_html_add(
		&page->html,
		"<section id=loops><h2>Loops</h2>\n<p class=legend>Values are cycles, or "
		"\u00b5ops, for one pass through the loop; \u2264 is an upper bound. Open a line "
		"for its code.</p>\n" BEGIN_TABLE "<th>loop");
	for (size_t k = 0; k < EXG_COUNT(loop_columns); k++) {
		const struct exg_view_column column =
			exg_field_column(page->report, loop_columns[k]);

		for (size_t i = 0; i < count && !shown[k]; i++)
			shown[k] = *exg_page_field(page, loops[i].row, loop_columns[k]);
		if (shown[k])
			exg_html_add(&page->html, "<th>%s",
			             column.heading ? column.heading : column.name);
		columns += shown[k];
	}
	exg_html_add(&page->html, "</thead>\n");
	exg_page_flush(page);
	for (size_t i = 0; i < count; i++)
		add_loop(page, i, shown, columns);
	exg_html_add(&page->html, END_TABLE);
}
