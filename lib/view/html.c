#include "view/html.h"

#include "view/writers.h"

static const char common_style[] =
	":root { color-scheme: light dark; --ink: #1c2128; --paper: #fff; --line: #d8dde3;\n"
	"  --faint: #5d6776; --match: #17803d; --high: #1d5fd0; --low: #c42f10; --shade: #f4f6f8;\n"
	"  --mark: #ffe2d8 }\n"
	"@media (prefers-color-scheme: dark) { :root { --ink: #e2e6eb; --paper: #14171c;\n"
	"  --line: #333a44; --faint: #939dab; --match: #4cc276; --high: #6ea6ff; --low: #ff8362;\n"
	"  --shade: #1d222a; --mark: #4a2318 } }\n"
	"body { font: 14px/1.45 system-ui, sans-serif; color: var(--ink);\n"
	"  background: var(--paper); max-width: 1280px; margin: 0 auto;\n"
	"  padding: 0 min(20px, 2vw) 40px }\n"
	"h1 { font-size: 22px; margin: 16px 0 8px } h2 { font-size: 18px; margin: 20px 0 8px }\n"
	"a { color: var(--high); text-decoration: none } a:hover { text-decoration: underline }\n"
	"table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
	"th, td { padding: 3px 8px; text-align: left; vertical-align: top;\n"
	"  border-bottom: 1px solid var(--line) }\n"
	".wide { overflow-x: auto } .number { text-align: right; white-space: nowrap }\n"
	"tr:has(+ .remark) > td { border-bottom: 0 } .remark > td { padding-left: 32px }\n"
	".bold { font-weight: bold } .faint, .legend { color: var(--faint) }\n"
	"@media (max-width: 600px) { .wide { font-size: 12px } .wide :is(th, td) { padding: 3px } "
	"}\n"
	".green { color: var(--match) } .red { color: var(--low) }\n";

static const char *const style_names[] = {"plain", "bold", "faint", "green", "red"};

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

static void add_escaped(struct exg_buffer *page, const char *text)
{
	static const char *const escapes[256] = {['<'] = "&lt;",  ['>'] = "&gt;",   ['&'] = "&amp;",
	                                         ['"'] = "&#34;", ['\''] = "&#39;", ['\t'] = "&#9;",
	                                         ['\n'] = "&#10;"};
	const char *plain = text = exg_valid_utf8(text);

	while (*text) {
		const char *escape = escapes[(unsigned char)*text];
		const size_t length = escape ? 1 : forbidden_length((const unsigned char *)text);

		if (!length) {
			text++;
			continue;
		}
		exg_buffer_add(page, plain, (size_t)(text - plain));
		exg_buffer_puts(page, escape ? escape : "\uFFFD");
		plain = text += length;
	}
	exg_buffer_add(page, plain, (size_t)(text - plain));
}

void exg_html_add(struct exg_buffer *page, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	for (const char *percent; (percent = strchr(format, '%'));) {
		const char *letter = percent + 1 + strcspn(percent + 1, "sdufg%");
		char conversion[16] = "";

		exg_buffer_add(page, format, (size_t)(percent - format));
		format = letter + 1;
		strncat(conversion, percent, (size_t)(format - percent) % sizeof conversion);
		if (*letter == 's') {
			add_escaped(page, va_arg(args, const char *));
		} else if (*letter == '%') {
			exg_buffer_putc(page, '%');
		} else if (*letter == 'f' || *letter == 'g') {
			const double number = va_arg(args, double);

			exg_buffer_printf(page, conversion, number);
		} else if (letter[-1] == 'z') {
			exg_buffer_printf(page, "%zu", va_arg(args, size_t));
		} else {
			exg_buffer_printf(page, conversion, va_arg(args, int));
		}
	}
	va_end(args);
	exg_buffer_puts(page, format);
}

void exg_html_begin(struct exg_buffer *page, const char *title, const char *style)
{
	exg_html_add(page,
	             "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
	             "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
	             "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
	             "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	             "<title>%s</title>\n",
	             title);
	exg_buffer_printf(page, "<style>\n%s%s</style></head><body>\n", common_style,
	                  style ? style : "");
	exg_html_add(page, "<h1>%s</h1>\n", title);
}

void exg_html_end(struct exg_buffer *page, FILE *stream, const char *script)
{
	if (script)
		exg_buffer_printf(page, "<script>\n%s</script>", script);
	exg_buffer_puts(page, "</body></html>\n");
	fwrite(page->data, 1, page->length, stream);
	exg_buffer_free(page);
}

static void add_remark(struct exg_buffer *page, size_t span, const char *text, enum exg_style style)
{
	if (*text)
		exg_html_add(page, "<tr class=remark><td colspan=%zu class=%s>%s\n", span,
		             style_names[style], text);
}

static void add_row(struct exg_buffer *page, struct exg_view *view, size_t row, size_t span)
{
	exg_html_add(page, "<tr>");
	for (size_t i = 0; i < view->columns.count; i++) {
		const struct exg_view_cell *cell = exg_cell_at(view, row, i);

		if (view->columns.items[i].place == EXG_IN_LINE)
			exg_html_add(page, "<td class='%s%s'>%s", style_names[cell->style],
			             view->columns.items[i].is_number ? " number" : "",
			             exg_cell_text(view, cell));
	}
	exg_html_add(page, "\n");
	exg_buffer_clear(&view->line);
	exg_add_cells_beneath(view, row, &view->line);
	add_remark(page, span, exg_buffer_text(&view->line), EXG_PLAIN);
}

void exg_html_table(struct exg_buffer *page, struct exg_view *view)
{
	const struct exg_view_cell *remarks = view->remarks.items;
	size_t span = 0;

	exg_buffer_clear(&view->line);
	exg_hide_idle_columns(view, &view->line);
	if (view->line.length)
		exg_html_add(page, "<p class=legend>%s</p>\n", view->line.data);
	exg_html_add(page, "<div class=wide><table><thead><tr>");
	EXG_EACH (column, &view->columns) {
		if (column->place != EXG_IN_LINE)
			continue;
		exg_html_add(page, "<th%s>%s", column->is_number ? " class=number" : "",
		             exg_heading_of(column));
		span++;
	}
	exg_html_add(page, "</thead>\n");
	for (size_t row = 0, i = 0; row < view->rows; row++) {
		add_row(page, view, row, span);
		for (; i < view->remarks.count && remarks[i].row == row; i++)
			add_remark(page, span, exg_cell_text(view, &remarks[i]), remarks[i].style);
	}
	exg_html_add(page, "</table></div>\n");
	if (view->legend)
		exg_html_add(page, "<p class=legend>%s</p>\n", view->legend);
	exg_view_free(view);
}

void exg_write_html_page(struct exg_view *view)
{
	struct exg_buffer page = {0};

	exg_html_begin(&page, view->title ? view->title : view->name, NULL);
	exg_html_table(&page, view);
	exg_html_end(&page, view->sink->stream, NULL);
}
