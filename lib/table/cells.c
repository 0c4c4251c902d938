/* cells.c: one record's text, split at tabs or as CSV. */
#include <csv.h>

#include "table/private.h"

/* The bytes of padding at the end: a space, or a no-break space in UTF-8 or Windows-1252. Its byte
 * also ends other characters of UTF-8, but never after an ASCII one. */
static size_t last_padding(const char *start, const char *end)
{
	if (start == end || end[-1] != '\xa0')
		return start < end && end[-1] == ' ';
	if (end - start >= 2 && end[-2] == '\xc2')
		return 2;
	return end - start == 1 || (unsigned char)end[-2] < 0x80;
}

static bool may_be_padding(char c)
{
	return c == ' ' || c & 0x80;
}

static void trim(struct exg_cell *cell)
{
	char *start = cell->text, *end = start + cell->length;

	while (start < end &&
	       (*start == ' ' || *start == '\xa0' || (*start == '\xc2' && start[1] == '\xa0')))
		start++;
	for (size_t padding; (padding = last_padding(start, end));)
		end -= padding;
	*end = '\0';
	*cell = (struct exg_cell){start, (size_t)(end - start)};
}

char exg_separator_of(const char *line)
{
	size_t commas = 0, semicolons = 0;

	for (bool quoted = false; *line && *line != '\t'; line++) {
		quoted ^= *line == '"';
		commas += !quoted && *line == ',';
		semicolons += !quoted && *line == ';';
	}
	if (*line || commas + semicolons == 0)
		return '\t';
	return commas > semicolons ? ',' : ';';
}

static void cut_text_at(struct exg_cells *cells, char separator)
{
	char *start = cells->text.data, *end = start + cells->text.length;

	while (start <= end && cells->count <= EXG_MAX_COLUMNS) {
		char *stop = *start == separator ? start : strchrnul(start, separator);
		struct exg_cell *cell = cells->count < cells->capacity
		                                ? &cells->items[cells->count++]
		                                : EXG_PUSH(cells);

		*cell = (struct exg_cell){start, (size_t)(stop - start)};
		if (cell->length && (may_be_padding(*start) || may_be_padding(stop[-1])))
			trim(cell);
		else
			*stop = '\0';
		start = stop + 1;
	}
}

static void add_csv_field(void *field, size_t length, void *text)
{
	exg_buffer_add(text, field, length);
	exg_buffer_putc(text, '\0');
}

/* Leaves the fields in text, with a NUL between them. */
static enum exg_split parse_csv(struct exg_buffer *text, const char *record, size_t length,
                                char separator)
{
	enum exg_split result = EXG_SPLIT_WHOLE;
	struct csv_parser parser;

	csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
	csv_set_delim(&parser, (unsigned char)separator);
	csv_set_blk_size(&parser, length + 1);
	exg_buffer_puts(text, "");
	if (csv_parse(&parser, record, length, add_csv_field, NULL, text) != length)
		result = EXG_SPLIT_STRAY_QUOTE;
	else if (csv_fini(&parser, add_csv_field, NULL, text) != 0)
		result = EXG_SPLIT_OPEN_QUOTE;
	csv_free(&parser);
	if (text->length)
		exg_buffer_truncate(text, text->length - 1);
	return result;
}

enum exg_split exg_cells_split(struct exg_cells *cells, const char *record, size_t length,
                               char separator)
{
	enum exg_split result = EXG_SPLIT_WHOLE;

	cells->count = 0;
	exg_buffer_clear(&cells->text);
	if (separator == '\t')
		exg_buffer_add(&cells->text, record, length);
	else
		result = parse_csv(&cells->text, record, length, separator);
	cut_text_at(cells, separator == '\t' ? '\t' : '\0');
	return result;
}

static bool is_quoted(const struct exg_cell *cell)
{
	if (cell->length < 2 || cell->text[0] != '"' || cell->text[cell->length - 1] != '"')
		return false;
	for (size_t i = 1; i < cell->length - 1; i += cell->text[i] == '"' ? 2 : 1)
		if (cell->text[i] == '"' && (i + 2 == cell->length || cell->text[i + 1] != '"'))
			return false;
	return true;
}

void exg_cells_unquote(struct exg_cells *cells)
{
	EXG_EACH (cell, cells) {
		size_t kept = 0;

		if (!is_quoted(cell))
			continue;
		for (size_t at = 1; at < cell->length - 1; at++) {
			at += cell->text[at] == '"';
			cell->text[kept++] = cell->text[at];
		}
		cell->length = kept;
		trim(cell);
	}
}

size_t exg_cells_filled(const struct exg_cells *cells)
{
	size_t filled = cells->count > EXG_MAX_COLUMNS; /* the rest was not split */

	EXG_EACH (cell, cells)
		filled += cell->length > 0;
	return filled;
}

bool exg_cell_is_number(const struct exg_cell *cell)
{
	const char *text = cell->text + (cell->text[0] == '-' || cell->text[0] == '+');

	return isdigit((unsigned char)text[*text == '.']) &&
	       !text[strspn(text, "0123456789.,eE+-")];
}

void exg_cells_free(struct exg_cells *cells)
{
	free(cells->items);
	exg_buffer_free(&cells->text);
}
