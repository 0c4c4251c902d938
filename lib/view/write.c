/* write.c: picks a view's writer, and writes the formats that are only cells between separators. */
#include <csv.h>

#include "table/table.h"
#include "view/json.h"
#include "view/writers.h"

/* An apostrophe keeps a spreadsheet from running the text as a formula. */
static void add_csv(struct exg_buffer *line, const char *text, bool may_be_number)
{
	const size_t start = line->length;
	double number;

	if (!isalnum((unsigned char)*text) && strspn(text + strspn(text, " "), "=+-@\t\r\n") &&
	    !(may_be_number && exg_parse_double(text, &number)))
		exg_buffer_putc(line, '\'');
	exg_buffer_puts(line, text);
	if (strpbrk(text, ",;\"\t\r\n") || line->data[start] == ' ' ||
	    (*text && line->data[line->length - 1] == ' ')) {
		const size_t length = line->length - start, room = 2 * length + 2;
		EXG_AUTOFREE char *quoted = exg_alloc(room, 1);
		const size_t used = csv_write(quoted, room, line->data + start, length);

		exg_buffer_truncate(line, start);
		exg_buffer_add(line, quoted, used);
	}
}

static void write_separated(struct exg_view *view, bool is_header)
{
	const bool is_csv = view->sink->format == EXG_FORMAT_CSV;
	size_t pending = 0; /* separators; most cells of a sweep are empty */

	exg_buffer_clear(&view->line);
	for (size_t i = 0; i < view->columns.count; i++, pending++) {
		const struct exg_view_column *column = &view->columns.items[i];
		const char *text =
			is_header ? column->name : exg_cell_text(view, exg_cell_at(view, 0, i));

		if (!*text && i + 1 < view->columns.count)
			continue;
		exg_add_run(&view->line, is_csv ? ',' : '\t', pending);
		pending = 0;
		if (is_csv)
			add_csv(&view->line, text, column->is_number);
		else
			exg_table_escape(&view->line, text);
	}
	exg_buffer_putc(&view->line, '\n');
	fwrite(view->line.data, 1, view->line.length, view->sink->stream);
}

/* A format for programs holds one row at a time. */
void exg_view_end_row(struct exg_view *view)
{
	const bool is_held = exg_is_for_people(view->sink);

	while (view->cells.count < (is_held ? view->rows + 1 : 1) * view->columns.count)
		exg_view_text(view, "", EXG_PLAIN);
	if (view->sink->format == EXG_FORMAT_JSON) {
		exg_json_list_add(
			&(struct exg_json_list){view->sink->stream, view->name, view->rows},
			exg_json_take_row(view));
	} else if (!is_held) {
		if (!view->rows)
			write_separated(view, true);
		write_separated(view, false);
		view->cells.count = 0;
		exg_buffer_clear(&view->text);
	}
	view->rows++;
}

void exg_view_end(struct exg_view *view)
{
	if (view->sink->format == EXG_FORMAT_TEXT)
		exg_write_aligned(view);
	else if (view->sink->format == EXG_FORMAT_HTML)
		exg_write_html_page(view);
	else if (view->sink->format == EXG_FORMAT_JSON)
		exg_json_list_end(
			&(struct exg_json_list){view->sink->stream, view->name, view->rows});
	else if (!view->rows)
		write_separated(view, true);
	exg_view_free(view);
}
