/* view.c: filling a table. */

#include "view/writers.h"

bool exg_is_for_people(const struct exg_sink *sink)
{
	return sink->format == EXG_FORMAT_TEXT || sink->format == EXG_FORMAT_HTML;
}

/* printf takes a tenth of a report's time, and most numbers were read with few decimals. Appends a
 * positive number that needs no rounding, or gives false. */
static bool add_exact(struct exg_buffer *out, double number, int decimals)
{
	static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4};
	char digits[24], *first = digits + sizeof digits;

	if (decimals >= (int)EXG_COUNT(scales) || !(number > 0 && number < 1e9))
		return false;

	uint64_t units = (uint64_t)(number * scales[decimals] + 0.25);

	if ((double)units / scales[decimals] != number)
		return false;
	for (int place = 0; units || place <= decimals; place++, units /= 10) {
		if (place && place == decimals)
			*--first = '.';
		*--first = (char)('0' + units % 10);
	}
	exg_buffer_add(out, first, (size_t)(digits + sizeof digits - first));
	return true;
}

const char *exg_number_text(double number, int decimals, struct exg_buffer *scratch)
{
	exg_buffer_clear(scratch);
	if (!isfinite(number))
		return "";
	if (!add_exact(scratch, number, decimals))
		exg_buffer_printf(scratch, "%.*f", decimals, number);
	for (; decimals > EXG_SHORT_DECIMALS && scratch->data[scratch->length - 1] == '0';
	     decimals--)
		exg_buffer_truncate(scratch, scratch->length - 1);
	if (exg_equal(scratch->data, "-0.00"))
		exg_buffer_drop_front(scratch, 1);
	return scratch->data;
}

void exg_view_column(struct exg_view *view, struct exg_view_column column)
{
	*EXG_PUSH(&view->columns) = column;
}

/* All empty cells share the empty string at the start of the text. */
static void fill(struct exg_view *view, struct exg_view_cell *cell, const char *text,
                 enum exg_style style)
{
	if (!view->text.length)
		exg_buffer_putc(&view->text, '\0');
	cell->offset = *text ? view->text.length : 0;
	cell->style = (uint8_t)style;
	cell->is_number = false;
	if (*text)
		exg_buffer_add(&view->text, text, strlen(text) + 1);
}

void exg_view_text(struct exg_view *view, const char *text, enum exg_style style)
{
	fill(view, EXG_PUSH(&view->cells), text, style);
}

void exg_view_textf(struct exg_view *view, enum exg_style style, const char *format, ...)
{
	va_list args;

	exg_buffer_clear(&view->line);
	va_start(args, format);
	exg_buffer_vprintf(&view->line, format, args);
	va_end(args);
	exg_view_text(view, view->line.data, style);
}

void exg_view_number(struct exg_view *view, double number, int decimals)
{
	exg_view_text(view, exg_number_text(number, decimals, &view->line), EXG_PLAIN);
	view->cells.items[view->cells.count - 1].is_number = true;
}

static void name_next_cell(struct exg_view *view, const char *name, bool is_number)
{
	if (!view->rows && view->cells.count == view->columns.count)
		exg_view_column(view,
		                (struct exg_view_column){name, is_number, .shown = EXG_IF_FILLED});
}

void exg_view_put(struct exg_view *view, const char *column, const char *text)
{
	name_next_cell(view, column, false);
	exg_view_text(view, text, EXG_PLAIN);
}

void exg_view_put_number(struct exg_view *view, const char *column, double number, int decimals)
{
	name_next_cell(view, column, true);
	exg_view_number(view, number, decimals);
}

void exg_view_remark(struct exg_view *view, const char *text, enum exg_style style)
{
	if (!*text || !exg_is_for_people(view->sink))
		return;
	fill(view, EXG_PUSH(&view->remarks), text, style);
	view->remarks.items[view->remarks.count - 1].row = (uint32_t)view->rows - 1;
}

void exg_add_run(struct exg_buffer *out, char c, size_t count)
{
	out->data = exg_grow(out->data, &out->capacity, out->length + count + 1, 1);
	memset(out->data + out->length, c, count);
	out->data[out->length += count] = '\0';
}

void exg_hide_idle_columns(struct exg_view *view, struct exg_buffer *constants)
{
	for (size_t i = 0; i < view->columns.count && view->rows; i++) {
		struct exg_view_column *column = &view->columns.items[i];
		const char *first = exg_cell_text(view, exg_cell_at(view, 0, i));
		bool needed = column->shown == EXG_EVEN_IF_EMPTY ||
		              (column->shown == EXG_IF_FILLED && *first);

		for (size_t row = 1; row < view->rows && !needed; row++)
			needed = !exg_equal(first, exg_cell_text(view, exg_cell_at(view, row, i)));
		if (needed)
			continue;
		column->place = EXG_HIDDEN;
		if (*first && constants)
			exg_buffer_join(constants, "  ", "%s: %s", column->name, first);
	}
}

void exg_add_cells_beneath(const struct exg_view *view, size_t row, struct exg_buffer *out)
{
	for (size_t i = 0; i < view->columns.count; i++) {
		const struct exg_view_column *column = &view->columns.items[i];
		const char *text = exg_cell_text(view, exg_cell_at(view, row, i));

		if (column->place != EXG_BENEATH || !*text)
			continue;
		exg_buffer_separate(out, "; ");
		if (column->label)
			exg_buffer_printf(out, "%s%s", column->label, text);
		else
			exg_buffer_printf(out, "%s: %s", exg_heading_of(column), text);
	}
}

void exg_view_free(struct exg_view *view)
{
	free(view->columns.items);
	free(view->cells.items);
	free(view->remarks.items);
	exg_buffer_free(&view->text);
	exg_buffer_free(&view->line);
	*view = (struct exg_view){.sink = view->sink, .indent = view->indent};
}
