/* page_packing.c: what keeps the page of a whole sweep small. */

#include "report/page.h"

enum { PLAIN_BODIES = 100, NUMBER_BASE = 36, LAST_BASE = 26 };

/* Lists of numbers are much of a sweep's page, so they have no separators: a number ends in a
 * capital, which is a digit in base 26, and the digits before it are in base 36. */
static void add_number(struct exg_buffer *list, size_t number)
{
	char digits[16], *first = digits + sizeof digits;

	*--first = (char)('A' + number % LAST_BASE);
	for (number /= LAST_BASE; number; number /= NUMBER_BASE)
		*--first = "0123456789abcdefghijklmnopqrstuvwxyz"[number % NUMBER_BASE];
	exg_buffer_add(list, first, (size_t)(digits + sizeof digits - first));
}

void exg_page_entries_of(struct exg_page *page, const struct exg_judged_rows *rows)
{
	EXG_SCOPED(map) seen = {0};

	EXG_EACH (row, rows) {
		const size_t number = (size_t)(exg_entry_of(page, *row) - page->entries.items);
		const size_t known = seen.count;

		if (exg_map_add(&seen, &number, sizeof number) == known)
			add_number(&page->html, number);
	}
}

void exg_page_flush(struct exg_page *page)
{
	fputs(exg_buffer_text(&page->html), page->report->sink->stream);
	exg_buffer_clear(&page->html);
}

void exg_page_end_tag(struct exg_page *page, struct exg_page_item *item)
{
	item->tag_end = page->html.length;
	exg_buffer_putc(&page->html, '>');
}

/* With <1> for the form's opcode and <2> for its mnemonic, many forms share a fragment. */
static size_t store_part(struct exg_page *page, const struct exg_form_summary *form,
                         const char *fragment)
{
	const bool blanks = form && *form->att_mnemonic;
	const size_t mnemonic = blanks ? strlen(form->att_mnemonic) : 0;
	struct exg_buffer *stored = &page->scratch;

	exg_buffer_clear(stored);
	while (*fragment)
		if (blanks && *fragment == *form->first->opcode &&
		    exg_starts_with(fragment, form->first->opcode)) {
			exg_buffer_puts(stored, "<1>");
			fragment += strlen(form->first->opcode);
		} else if (blanks && *fragment == *form->att_mnemonic &&
		           exg_starts_with(fragment, form->att_mnemonic) &&
		           fragment[mnemonic] == ' ') {
			exg_buffer_puts(stored, "<2>");
			fragment += mnemonic;
		} else {
			exg_buffer_putc(stored, *fragment++);
		}
	return exg_map_add(&page->fragments, stored->data, stored->length);
}

static size_t store_fragment(struct exg_page *page, const struct exg_form_summary *form,
                             char *fragment)
{
	EXG_SCOPED(buffer) parts = {0};

	if (!strstr(fragment, EXG_SUBCUT))
		return store_part(page, form, fragment);
	for (const char *part; (part = strsep(&fragment, EXG_SUBCUT));)
		add_number(&parts, store_part(page, form, part));
	exg_buffer_set(&page->scratch, "<>%s", parts.data);
	return exg_map_add(&page->fragments, page->scratch.data, page->scratch.length);
}

void exg_page_end_item(struct exg_page *page, const struct exg_page_item *item,
                       const char *end_tags)
{
	const bool packed = item->place >= PLAIN_BODIES;
	const char *html = exg_buffer_text(&page->html);
	EXG_SCOPED(buffer) body = {0};
	char *copy = exg_strdup(html + item->body_start), *rest = copy;

	for (char *fragment; (fragment = strsep(&rest, packed ? EXG_CUT : EXG_CUT EXG_SUBCUT));)
		if (packed && *fragment)
			add_number(&body, store_fragment(page, item->form, fragment));
		else
			exg_buffer_puts(&body, fragment);
	fprintf(page->report->sink->stream, "%.*s%s%s%.*s%s%s\n", (int)item->tag_end, html,
	        packed ? " data-body=" : "", packed ? exg_buffer_text(&body) : "",
	        (int)(item->body_start - item->tag_end), html + item->tag_end,
	        packed ? "" : exg_buffer_text(&body), end_tags);
	exg_buffer_clear(&page->html);
	free(copy);
}
