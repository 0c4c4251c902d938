/* text.c: aligned text, safe to show on a terminal. */
#include <limits.h>
#include <sys/ioctl.h>

#include "view/writers.h"

enum { USUAL_WIDTH = 80, WIDEST_PARAGRAPH = 100, GAP = 2, REMARK_INDENT = 4 };
/* A longer cell pushes the rest of its own row along, rather than widen every row. */
enum { WIDEST_COLUMN = 40 };

struct exg_sink exg_sink_to(FILE *stream, bool colour)
{
	struct exg_sink sink = {.stream = stream, .colour = colour};
	struct winsize size;

	if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0)
		sink.columns = size.ws_col ? size.ws_col : USUAL_WIDTH;
	return sink;
}

static size_t width_of(const struct exg_sink *sink)
{
	return sink->columns ? sink->columns : USUAL_WIDTH;
}

/* The bytes of the control character that begins the text, or 0. U+0080 to U+009F are some. */
static size_t control_length(const unsigned char *c)
{
	if (*c == 0xc2)
		return c[1] >= 0x80 && c[1] < 0xa0 ? 2 : 0;
	return *c < ' ' || *c == 0x7f;
}

static size_t ascii_span(const char *text)
{
	size_t length = 0;

	while (text[length] >= ' ' && text[length] <= '~')
		length++;
	return length;
}

static size_t text_width(const char *text)
{
	size_t width = ascii_span(text);

	for (const unsigned char *c = (const unsigned char *)text + width; *c; c++)
		width += control_length(c) ? strlen("\\x00") : (*c & 0xc0) != 0x80;
	return width;
}

static void add_printable(struct exg_buffer *out, const char *text)
{
	const unsigned char *c = (const unsigned char *)text + ascii_span(text);

	exg_buffer_add(out, text, (size_t)((const char *)c - text));
	for (; *c; c++)
		if (control_length(c))
			exg_buffer_printf(out, "\\x%02x", *(c += control_length(c) - 1));
		else
			exg_buffer_putc(out, (char)*c);
}

static void add_styled(struct exg_buffer *out, const struct exg_sink *sink, const char *text,
                       enum exg_style style)
{
	static const char *const codes[] = {
		[EXG_BOLD] = "1", [EXG_FAINT] = "2", [EXG_GREEN] = "32", [EXG_RED] = "31"};
	const bool coloured = sink->colour && style != EXG_PLAIN;

	if (coloured)
		exg_buffer_printf(out, "\033[%sm", codes[style]);
	add_printable(out, text);
	if (coloured)
		exg_buffer_puts(out, "\033[0m");
}

void exg_print(const struct exg_sink *sink, const char *text, enum exg_style style)
{
	EXG_SCOPED(buffer) safe = {0};

	add_styled(&safe, sink, text, style);
	fputs(exg_buffer_text(&safe), sink->stream);
}

/* The last space among the first `length` bytes that does not part a number from its % or s. */
static char *last_break(char *line, size_t length)
{
	char *space = memrchr(line, ' ', length);

	if (space && space > line && isdigit((unsigned char)space[-1]) &&
	    (space[1] == '%' || (space[1] == 's' && !isalpha((unsigned char)space[2]))))
		return last_break(line, (size_t)(space - line));
	return space;
}

/* A word that is longer than a line stays whole. */
static void print_wrapped(const struct exg_sink *sink, const char *lead, size_t indent,
                          const char *text, size_t width, enum exg_style style)
{
	const size_t room = width > indent ? width - indent : 1;
	struct exg_buffer safe = {0};

	add_printable(&safe, text);
	for (char *line = safe.data; line && *line; lead = "") {
		char *end = line + strnlen(line, room + 1), *next;

		if (end > line + room && !(end = last_break(line, room + 1)))
			end = strchrnul(line, ' ');
		next = end + strspn(end, " ");
		*end = '\0';
		fprintf(sink->stream, "%-*s", (int)indent, lead);
		exg_print(sink, line, style);
		putc('\n', sink->stream);
		line = next;
	}
	exg_buffer_free(&safe);
}

void exg_print_paragraph(const struct exg_sink *sink, const char *lead, const char *text,
                         enum exg_style style)
{
	print_wrapped(sink, lead, strlen(lead), text, MIN(width_of(sink), WIDEST_PARAGRAPH), style);
}

static void print_remark(const struct exg_view *view, const char *text, enum exg_style style)
{
	print_wrapped(view->sink, "", view->indent + REMARK_INDENT, text,
	              MIN(width_of(view->sink), WIDEST_PARAGRAPH), style);
}

/* A table while it is laid out. Its line 0 is the headings, and line n is row n - 1. */
struct text_layout {
	struct exg_view *view;
	size_t *widths; /* of each column */
	struct exg_buffer cut, beneath;
};

/* A cell that is too long loses its directories, or else is cut between characters and given whole
 * beneath. */
static const char *shorten(struct text_layout *layout, const char *text, size_t longest)
{
	const char *file = strrchr(text, '/');
	size_t length = longest - strlen("...");

	if (file && strlen(file) <= length)
		return exg_buffer_set(&layout->cut, "...%s", file);
	while (length && (text[length] & 0xc0) == 0x80)
		length--;
	exg_buffer_set(&layout->beneath, "%s", text);
	return exg_buffer_set(&layout->cut, "%.*s...", (int)length, text);
}

static const char *text_at(struct text_layout *layout, size_t line, size_t i)
{
	const struct exg_view *view = layout->view;
	const struct exg_view_column *column = &view->columns.items[i];

	if (!line)
		return exg_heading_of(column);

	const char *text = exg_cell_text(view, exg_cell_at(view, line - 1, i));

	return column->longest && strlen(text) > column->longest
	               ? shorten(layout, text, column->longest)
	               : text;
}

static struct text_layout lay_out(struct exg_view *view, struct exg_buffer *constants)
{
	struct text_layout layout = {.view = view,
	                             .widths = exg_alloc(view->columns.count, sizeof(size_t))};

	exg_hide_idle_columns(view, constants);
	for (size_t line = 0; line <= view->rows; line++)
		for (size_t i = 0; i < view->columns.count; i++) {
			if (view->columns.items[i].place != EXG_IN_LINE)
				continue;

			const size_t width = text_width(text_at(&layout, line, i));

			layout.widths[i] = MAX(layout.widths[i], MIN(width, WIDEST_COLUMN));
		}
	return layout;
}

static void free_layout(struct text_layout *layout)
{
	free(layout->widths);
	exg_buffer_free(&layout->cut);
	exg_buffer_free(&layout->beneath);
}

/* Returns the line's width, and appends it unless out is NULL. No line ends in spaces. */
static size_t add_line(struct text_layout *layout, size_t line, struct exg_buffer *out)
{
	const struct exg_view *view = layout->view;
	const enum exg_style heading_style = view->indent ? EXG_FAINT : EXG_BOLD;
	size_t used = 0, pending = view->indent;

	for (size_t i = 0; i < view->columns.count; i++) {
		const struct exg_view_column *column = &view->columns.items[i];

		if (column->place != EXG_IN_LINE)
			continue;

		const char *text = text_at(layout, line, i);
		const size_t width = text_width(text);
		const size_t padding = MAX(layout->widths[i], width) - width;

		pending += column->is_number ? padding : 0;
		if (width && out) {
			exg_add_run(out, ' ', pending);
			add_styled(out, view->sink, text,
			           line ? exg_cell_at(view, line - 1, i)->style : heading_style);
		}
		used += width ? pending + width : 0;
		pending = (width ? 0 : pending) + GAP + (column->is_number ? 0 : padding);
	}
	return used;
}

static bool is_too_wide(struct text_layout *layout)
{
	for (size_t line = 0; line <= layout->view->rows; line++)
		if (add_line(layout, line, NULL) > width_of(layout->view->sink))
			return true;
	return false;
}

bool exg_view_is_too_wide(struct exg_view *view)
{
	struct text_layout layout = lay_out(view, NULL);
	const bool too_wide = is_too_wide(&layout);

	free_layout(&layout);
	return too_wide;
}

/* Of those that yield equally, the last. NULL when every column that is left must stay. */
static struct exg_view_column *next_to_yield(const struct exg_view *view)
{
	struct exg_view_column *next = NULL;

	EXG_EACH (column, &view->columns)
		if (column->place == EXG_IN_LINE && column->yields >= (next ? next->yields : 1))
			next = column;
	return next;
}

void exg_write_aligned(struct exg_view *view)
{
	const struct exg_sink *sink = view->sink;
	EXG_SCOPED(buffer) constants = {0};
	struct text_layout layout = lay_out(view, &constants);
	struct exg_view_column *next;

	while ((next = next_to_yield(view)) && is_too_wide(&layout))
		next->place = EXG_BENEATH;
	/* In a pipe this stays one line, since scripts count lines. */
	print_wrapped(sink, "", view->indent, exg_buffer_text(&constants),
	              sink->columns ? sink->columns : INT_MAX, EXG_FAINT);
	for (size_t line = 0, remark = 0; line <= view->rows; line++) {
		exg_buffer_clear(&view->line);
		exg_buffer_clear(&layout.beneath);
		if (add_line(&layout, line, &view->line) || line)
			fprintf(sink->stream, "%s\n", exg_buffer_text(&view->line));
		if (line)
			exg_add_cells_beneath(view, line - 1, &layout.beneath);
		if (layout.beneath.length)
			print_remark(view, layout.beneath.data, EXG_PLAIN);
		for (; remark < view->remarks.count && view->remarks.items[remark].row < line;
		     remark++)
			print_remark(view, exg_cell_text(view, &view->remarks.items[remark]),
			             view->remarks.items[remark].style);
	}
	if (view->legend) {
		putc('\n', sink->stream);
		exg_print_paragraph(sink, "", view->legend, EXG_FAINT);
	}
	free_layout(&layout);
}
