#include "report/html_writer.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/utf8.h"

enum { PLAIN_BODIES = 100, NUMBER_BASE = 36, LAST_BASE = 26 };

#define ID_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_."

/* An opcode is its own link, so that the link also works in the page of another sweep. */
static char *id_of(const struct exg_page *page, const struct exg_form_summary *form)
{
	const char *cpu = form ? form->first->cpu : "";
	struct exg_buffer id = {0};

	if (!form)
		exg_buffer_printf(&id, "loop-%zu", page->entries.count - page->form_entries + 1);
	else if (!form->first->known_opcode || cpu[strspn(cpu, ID_CHARACTERS)])
		exg_buffer_printf(&id, "instruction-%zu", page->entries.count + 1);
	else if (page->forms.several_cpus)
		exg_buffer_printf(&id, "%s@%s", form->first->opcode, cpu);
	else
		exg_buffer_puts(&id, form->first->opcode);
	return id.data;
}

static void add_entry(struct exg_page *page, const struct exg_form_summary *form,
                      const struct exg_judged *const *rows, size_t count)
{
	const struct exg_entry entry = {form, rows[0], id_of(page, form)};

	for (size_t i = 0; i < count; i++)
		page->entry_of_row[rows[i] - page->report->rows.items] = page->entries.count;
	*EXG_PUSH(&page->entries) = entry;
}

struct exg_page exg_page_open(const struct exg_report *report)
{
	struct exg_page page = {.report = report,
	                        .forms = exg_form_table_gather(&report->rows),
	                        .entry_of_row = exg_alloc(report->rows.count, sizeof(size_t))};

	for (size_t i = 0; i < page.forms.count; i++) {
		const struct exg_form_summary *form = &page.forms.items[i];

		if (form->runs)
			add_entry(&page, form, form->rows.items, form->rows.count);
	}
	page.form_entries = page.entries.count;
	for (size_t i = 0; i < report->rows.count; i++) {
		const struct exg_judged *row = &report->rows.items[i];

		if (*row->sample.name)
			add_entry(&page, NULL, &row, 1);
	}
	return page;
}

void exg_page_close(struct exg_page *page)
{
	for (size_t i = 0; i < page->entries.count; i++)
		free(page->entries.items[i].id);
	free(page->entries.items);
	free(page->entry_of_row);
	exg_form_table_free(&page->forms);
	exg_map_free(&page->pieces);
	exg_buffer_free(&page->html);
	exg_buffer_free(&page->scratch);
}

const struct exg_entry *exg_entry_of(const struct exg_page *page, const struct exg_judged *row)
{
	return &page->entries.items[page->entry_of_row[row - page->report->rows.items]];
}

void exg_html_markup(struct exg_page *page, const char *format, ...)
{
	va_list args;
	char *markup;

	va_start(args, format);
	if (vasprintf(&markup, format, args) < 0)
		abort();
	va_end(args);
	exg_buffer_puts(&page->html, markup);
	free(markup);
}

/* HTML has no way to write a control character or a noncharacter. Returns the length of the one
 * that begins this UTF-8, or 0. */
static size_t forbidden_length(const unsigned char *c)
{
	if (*c < ' ' || *c == 0x7f)
		return 1;
	if (*c == 0xc2)
		return c[1] < 0xa0 ? 2 : 0;
	if (*c == 0xef && c[1] == 0xb7)
		return c[2] >= 0x90 && c[2] < 0xb0 ? 3 : 0;
	if (*c == 0xef)
		return c[1] == 0xbf && c[2] >= 0xbe ? 3 : 0;
	return *c >= 0xf0 && (c[1] & 0xf) == 0xf && c[2] == 0xbf && c[3] >= 0xbe ? 4 : 0;
}

void exg_html_text(struct exg_page *page, const char *text)
{
	static const char special[] = "<>&\"'\t\n";
	static const char *const escapes[] = {"&lt;",  "&gt;", "&amp;", "&#34;",
	                                      "&#39;", "&#9;", "&#10;"};

	for (text = exg_valid_utf8(text); *text;) {
		const char *escaped = strchr(special, *text);
		const size_t forbidden = forbidden_length((const unsigned char *)text);

		if (escaped)
			exg_buffer_puts(&page->html, escapes[escaped - special]);
		else if (forbidden)
			exg_buffer_puts(&page->html, "\uFFFD");
		else
			exg_buffer_putc(&page->html, *text);
		text += forbidden ? forbidden : 1;
	}
}

void exg_html_after(struct exg_page *page, const char *markup, const char *text)
{
	exg_buffer_puts(&page->html, markup);
	exg_html_text(page, text);
}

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

void exg_html_entries_of(struct exg_page *page, const struct exg_judged *const *rows, size_t count)
{
	struct exg_buffer list = {0};
	struct exg_map seen = {0};

	for (size_t i = 0; i < count; i++) {
		const size_t number = (size_t)(exg_entry_of(page, rows[i]) - page->entries.items);
		const size_t known = seen.count;

		if (exg_map_add(&seen, &number, sizeof number) == known)
			add_number(&list, number);
	}
	exg_html_markup(page, " data-entries=%s", exg_buffer_text(&list));
	exg_map_free(&seen);
	exg_buffer_free(&list);
}

const char *exg_html_verdict_class(enum exg_verdict verdict)
{
	static const char *const classes[EXG_VERDICT_COUNT] = {"unknown", "match", "high", "low"};

	return classes[verdict];
}

void exg_html_flush(struct exg_page *page)
{
	fputs(exg_buffer_text(&page->html), page->report->out);
	exg_buffer_clear(&page->html);
}

void exg_html_end_tag(struct exg_page *page, struct exg_html_item *item)
{
	item->tag_end = page->html.length;
	exg_buffer_putc(&page->html, '>');
}

void exg_html_begin_body(struct exg_page *page, struct exg_html_item *item)
{
	item->body_start = page->html.length;
}

void exg_html_cut(struct exg_page *page)
{
	exg_buffer_putc(&page->html, '\n');
}

void exg_html_subdivide(struct exg_page *page)
{
	exg_buffer_putc(&page->html, '\r');
}

/* With <1> for the form's opcode and <2> for its mnemonic, many forms share a piece. */
static size_t store_part(struct exg_page *page, const struct exg_form_summary *form,
                         const char *piece)
{
	const bool blanks = form && *form->att_mnemonic;
	const size_t mnemonic = blanks ? strlen(form->att_mnemonic) : 0;
	struct exg_buffer *stored = &page->scratch;

	exg_buffer_clear(stored);
	while (*piece)
		if (blanks && *piece == *form->first->opcode &&
		    exg_starts_with(piece, form->first->opcode)) {
			exg_buffer_puts(stored, "<1>");
			piece += strlen(form->first->opcode);
		} else if (blanks && *piece == *form->att_mnemonic &&
		           exg_starts_with(piece, form->att_mnemonic) && piece[mnemonic] == ' ') {
			exg_buffer_puts(stored, "<2>");
			piece += mnemonic;
		} else {
			exg_buffer_putc(stored, *piece++);
		}
	return exg_map_add(&page->pieces, stored->data, stored->length);
}

static size_t store_piece(struct exg_page *page, const struct exg_form_summary *form, char *piece)
{
	struct exg_buffer parts = {0};

	if (!strchr(piece, '\r'))
		return store_part(page, form, piece);
	for (const char *part; (part = strsep(&piece, "\r"));)
		add_number(&parts, store_part(page, form, part));
	exg_buffer_clear(&page->scratch);
	exg_buffer_printf(&page->scratch, "<>%s", parts.data);
	exg_buffer_free(&parts);
	return exg_map_add(&page->pieces, page->scratch.data, page->scratch.length);
}

void exg_html_end_item(struct exg_page *page, const struct exg_html_item *item,
                       const char *end_tags)
{
	const bool packed = item->place >= PLAIN_BODIES;
	const char *html = exg_buffer_text(&page->html);
	struct exg_buffer body = {0};
	char *copy = exg_strdup(html + item->body_start), *rest = copy;

	for (char *piece; (piece = strsep(&rest, packed ? "\n" : "\n\r"));)
		if (packed && *piece)
			add_number(&body, store_piece(page, item->form, piece));
		else
			exg_buffer_puts(&body, piece);
	fprintf(page->report->out, "%.*s%s%s%.*s%s%s\n", (int)item->tag_end, html,
	        packed ? " data-body=" : "", packed ? exg_buffer_text(&body) : "",
	        (int)(item->body_start - item->tag_end), html + item->tag_end,
	        packed ? "" : exg_buffer_text(&body), end_tags);
	exg_buffer_clear(&page->html);
	exg_buffer_free(&body);
	free(copy);
}

void exg_html_pieces(struct exg_page *page)
{
	exg_html_flush(page);
	fputs("<script type=text/plain id=pieces>", page->report->out);
	for (size_t i = 0; i < page->pieces.count; i++)
		fprintf(page->report->out, "%s\n", page->pieces.items[i].bytes);
	fputs("</script>\n", page->report->out);
}
