/* html_entries.c: the tables of instructions and of loops. A line opens to show its rows. */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "report/describe.h"
#include "report/fields.h"
#include "report/html.h"
#include "report/loop_facts.h"
#include "report/phrases.h"

enum { FORM_COLUMNS = 4 + EXG_FORM_COST_COUNT };

static const enum exg_loop_fact loop_columns[] = {
	EXG_LOOP_SOURCE,   EXG_LOOP_SHARE,          EXG_LOOP_MODE,
	EXG_LOOP_VALUE,    EXG_LOOP_RANGE,          EXG_LOOP_PER_BYTE,
	EXG_LOOP_EXPECTED, EXG_LOOP_OTHER_PER_BYTE, EXG_LOOP_OUTCOME,
};

static void put_snippet(struct exg_page *page, const struct exg_judged *row)
{
	char *copy = exg_strdup(exg_describe_snippet(row, &page->scratch)), *rest = copy;

	exg_html_markup(page, "<pre>");
	for (const char *line; (line = strsep(&rest, "\n"));) {
		exg_html_subdivide(page);
		exg_html_text(page, line);
		exg_html_text(page, rest ? "\n" : "");
	}
	exg_html_subdivide(page);
	exg_html_markup(page, "</pre>");
	free(copy);
}

static void put_row(struct exg_page *page, const struct exg_judged *row)
{
	/* The command has only the bytes, and a captured loop is nothing without its data. */
	const bool has_command =
		!row->sample.captured && *exg_describe_command(page->report, row, &page->scratch);

	exg_html_markup(page, "<tr>");
	exg_html_row_cells(page, row, false);
	exg_html_cut(page);
	exg_html_markup(page, "<td class=code>");
	if (exg_equal(row->sample.status, "skipped") || !(*row->assembly || has_command))
		return;
	exg_html_markup(page, "<details%s><summary>snippet</summary>",
	                *row->sample.name ? " open" : "");
	if (*row->assembly)
		put_snippet(page, row);
	if (has_command) {
		exg_html_after(page, "<code>",
		               exg_describe_command(page->report, row, &page->scratch));
		exg_html_markup(page, "</code>");
	}
	exg_html_markup(page, "</details>");
	exg_html_subdivide(page);
}

static void put_class(struct exg_page *page, const struct exg_form_summary *form)
{
	for (size_t i = 0; i < form->rows.count && !page->report->options.against; i++) {
		const struct exg_judged *row = form->rows.items[i];
		const struct exg_class *class = row->expected.class;

		if (!class || !class->modelled || exg_sample_is_exception(&row->sample) ||
		    exg_equal(row->sample.status, "skipped"))
			continue;
		exg_html_cut(page);
		exg_html_after(page, "<p>Scheduling class <b>",
		               exg_short_class_name(class, &page->scratch));
		exg_html_markup(page, "</b>: ");
		exg_html_subdivide(page);
		exg_html_text(page, exg_describe_costs(class, &page->scratch));
		exg_html_markup(page, "</p>");
		return;
	}
}

static void put_body(struct exg_page *page, const struct exg_entry *entry,
                     struct exg_html_item *item, size_t columns)
{
	exg_html_begin_body(page, item);
	exg_html_markup(page, "<tr class=body><td colspan=%zu><table><tr>", columns);
	exg_html_row_headings(page);
	exg_html_markup(page, "<th>");
	exg_html_subdivide(page);
	for (size_t i = 0; i < (entry->form ? entry->form->rows.count : 1); i++)
		put_row(page, entry->form ? entry->form->rows.items[i] : entry->row);
	exg_html_markup(page, "</table>");
	if (entry->form)
		put_class(page, entry->form);
	exg_html_end_item(page, item, "");
}

static void put_name_cell(struct exg_page *page, const struct exg_entry *entry, const char *text)
{
	exg_html_after(page, "<tr><th>", text);
	if (page->forms.several_cpus && entry->form) {
		exg_html_after(page, " <small>", entry->row->sample.cpu);
		exg_html_markup(page, "</small>");
	}
}

static bool begins_with_word(const char *text, const char *word)
{
	return exg_starts_with(text, word) && strcspn(text, " ") == strlen(word);
}

static void put_form(struct exg_page *page, size_t place)
{
	const struct exg_entry *entry = &page->entries.items[place];
	const struct exg_form_summary *form = entry->form;
	struct exg_html_item item = {.place = place, .form = form};

	exg_html_markup(page, "<tbody id=%s", entry->id);
	if (!begins_with_word(form->syntax, form->att_mnemonic))
		exg_html_markup(page, " data-att=%s", form->att_mnemonic);
	exg_html_end_tag(page, &item);
	put_name_cell(page, entry, form->first->opcode);
	exg_html_after(page, "<td>", form->syntax);
	for (enum exg_form_cost cost = 0; cost < EXG_FORM_COST_COUNT; cost++)
		exg_html_after(page, form->costs[cost].differing ? "<td class=off>" : "<td>",
		               exg_form_cost_text(form, cost, "\u2264", &page->scratch));
	exg_html_after(page, exg_form_differing_ports(form) ? "<td class=off>" : "<td>",
	               exg_form_ports(page->report, form, &page->scratch));
	exg_html_after(page, "<td>", exg_form_differences(form, &page->scratch));
	put_body(page, entry, &item, FORM_COLUMNS);
}

/* With scripts on, a browser keeps what is in noscript as text, which costs next to nothing. The
 * script shows a few lines of it at a time. */
static void begin_table(struct exg_page *page, const char *id, const char *title,
                        const char *legend)
{
	exg_html_markup(
		page,
		"<section id=%s><h2>%s</h2>\n<p class=legend>%s</p>\n<noscript><table><thead><tr>",
		id, title, legend);
}

void exg_html_instructions(struct exg_page *page)
{
	if (!page->form_entries)
		return;
	begin_table(
		page, "instructions", "Instructions",
		"Latency and throughput are cycles per instruction. A..B depends on the operands, "
		"\u2264 is an upper bound, and ? is noisy. P0+P1=1 is one \u00b5op on either port. "
		"Click a line for its measurements. There, src1-&gt;dst is the latency from the "
		"first register that is read to the one that is written; addr is the address, and "
		"mem is the data in memory.");
	exg_html_markup(page,
	                "<th>opcode<th>syntax<th>latency<th>from address<th>throughput"
	                "<th>\u00b5ops<th>ports<th>%s has</thead>\n",
	                exg_expected_by(page->report));
	exg_html_flush(page);
	for (size_t i = 0; i < page->form_entries; i++)
		put_form(page, i);
	exg_html_markup(page, "</table></noscript></section>\n");
}

static void put_loop(struct exg_page *page, size_t place, const bool *shown, size_t columns)
{
	const struct exg_entry *entry = &page->entries.items[page->form_entries + place];
	struct exg_html_item item = {.place = place};

	exg_html_markup(page, "<tbody id=%s", entry->id);
	exg_html_end_tag(page, &item);
	put_name_cell(page, entry,
	              exg_loop_fact(page->report, entry->row, EXG_LOOP_TITLE, &page->scratch));
	for (size_t k = 0; k < EXG_COUNT(loop_columns); k++) {
		if (!shown[k])
			continue;
		if (loop_columns[k] == EXG_LOOP_OUTCOME)
			exg_html_markup(page, "<td class=%s>",
			                exg_html_verdict_class(entry->row->verdict));
		else
			exg_html_markup(page, "<td>");
		exg_html_text(page, exg_loop_fact(page->report, entry->row, loop_columns[k],
		                                  &page->scratch));
	}
	put_body(page, entry, &item, columns);
}

void exg_html_loops(struct exg_page *page)
{
	const struct exg_entry *loops = page->entries.items + page->form_entries;
	const size_t count = page->entries.count - page->form_entries;
	bool shown[EXG_COUNT(loop_columns)] = {false};
	size_t columns = 1;

	if (!count)
		return;
	begin_table(page, "loops", "Loops",
	            "Values are cycles, or \u00b5ops, for one pass through the loop. Click a line "
	            "for its code.");
	exg_html_markup(page, "<th>loop");
	for (size_t k = 0; k < EXG_COUNT(loop_columns); k++) {
		for (size_t i = 0; i < count && !shown[k]; i++)
			shown[k] = *exg_loop_fact(page->report, loops[i].row, loop_columns[k],
			                          &page->scratch);
		if (shown[k])
			exg_html_after(page, "<th>",
			               exg_loop_fact_name(page->report, loop_columns[k]));
		columns += shown[k];
	}
	exg_html_markup(page, "</thead>\n");
	exg_html_flush(page);
	for (size_t i = 0; i < count; i++)
		put_loop(page, i, shown, columns);
	exg_html_markup(page, "</table></noscript></section>\n");
}
