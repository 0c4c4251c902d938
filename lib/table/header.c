/* header.c: telling a header from a row, and what it says of the rows below it. */

#include "table/private.h"

enum { MAX_NAME_BYTES = 1024, MAX_NAMES = 65536 };

/* One of exg(5)'s columns, also as "Sched Class" or by its name in exg-report's CSV. */
static bool find_known(const struct exg_cell *cell, exg_column *column, bool *is_alias)
{
	char name[32] = "";

	if (cell->length >= sizeof name)
		return false;
	for (size_t i = 0; i < cell->length; i++)
		name[i] = (char)(cell->text[i] == ' ' ? '_' : cell->text[i]);
	*column = exg_equal_nocase(name, "cluster_id") ? EXG_COL_CLUSTER : EXG_COL_OPCODE;
	*is_alias = *column == EXG_COL_CLUSTER || exg_equal_nocase(name, "opcode_name");
	return *is_alias || (exg_column_find(name, column) && *column < EXG_KNOWN_COLUMN_COUNT);
}

static bool names_key_column(const struct exg_header *header, const struct exg_cells *cells)
{
	static const char *const keys[] = {"opcode", "value",       "hex",
	                                   "asm",    "opcode_name", "opcode name"};

	EXG_EACH (cell, cells) {
		const int first = *cell->text | 0x20;
		const bool may_be_key =
			first == 'o' || first == 'v' || first == 'h' || first == 'a';

		for (size_t i = 0; may_be_key && i < EXG_COUNT(keys); i++)
			if (exg_equal_nocase(cell->text, keys[i]))
				return true;
		EXG_EACH (number, &header->numbers)
			if (exg_equal_nocase(cell->text, exg_column_name(*number)))
				return true;
	}
	return false;
}

bool exg_header_fits(const struct exg_header *header, const struct exg_cells *cells)
{
	for (size_t i = header->columns.count; i < cells->count; i++)
		if (cells->items[i].length)
			return false;
	return cells->count >= header->columns.count && cells->count <= EXG_MAX_COLUMNS;
}

/* A row may hold the word "value", as a snippet's name. So names of columns, outside free text,
 * must outnumber the empty cells and the numbers that stand where a row has them. */
bool exg_header_is_replaced(const struct exg_header *header, const struct exg_cells *cells)
{
	long names = 0;

	if (!names_key_column(header, cells))
		return false;
	for (size_t i = 0; i < header->columns.count; i++) {
		const struct exg_cell *cell = &cells->items[i];
		exg_column above = header->columns.items[i], column;
		bool is_text = above == EXG_COL_NAME || above == EXG_COL_CONFIG ||
		               above == EXG_COL_NOTE || above == EXG_COL_FUNCTION;
		bool is_alias;

		if (!cell->length)
			names--;
		else if (exg_equal_nocase(cell->text, exg_column_name(above)))
			names += !is_text;
		else if (exg_cell_is_number(cell))
			names -= above < EXG_KNOWN_COLUMN_COUNT ||
			         exg_column_list_has(&header->numbers, above);
		else
			names += !is_text && (find_known(cell, &column, &is_alias) ||
			                      (exg_column_find(cell->text, &column) &&
			                       exg_column_list_has(&header->columns, column)));
	}
	return names + exg_is_marked_header(header, cells) > 0;
}

static exg_column column_at(const struct exg_cells *cells, size_t position)
{
	const struct exg_cell *cell = &cells->items[position];
	bool is_alias, is_known;
	char made_up[32];
	exg_column column;

	is_known = find_known(cell, &column, &is_alias);
	for (size_t i = 0; is_known && is_alias && i < cells->count; i++)
		is_known = !exg_equal_nocase(cells->items[i].text, exg_column_name(column));
	snprintf(made_up, sizeof made_up, "column%zu", position + 1);
	return is_known ? column : exg_column_named(cell->length ? cell->text : made_up);
}

static bool take_columns(struct exg_header *header, struct exg_cells *cells,
                         struct exg_error *error)
{
	if (cells->count > EXG_MAX_COLUMNS)
		return exg_fail(error, "more columns than the limit of %u", EXG_MAX_COLUMNS);
	while (cells->items[cells->count - 1].length == 0)
		cells->count--;
	header->columns.count = 0;
	for (size_t i = 0; i < cells->count; i++) {
		if (cells->items[i].length > MAX_NAME_BYTES)
			return exg_fail(error,
			                "a column's name is longer than the limit of %d bytes",
			                MAX_NAME_BYTES);

		exg_column column = column_at(cells, i);

		if (column >= MAX_NAMES)
			return exg_fail(error, "more column names than the limit of %d", MAX_NAMES);
		if (exg_column_list_has(&header->columns, column))
			return exg_fail(error, "two columns are named '%.80s'; rename one",
			                exg_column_name(column));
		*EXG_PUSH(&header->columns) = column;
	}
	return true;
}

enum exg_read exg_header_read(struct exg_header *header, const struct exg_line *line,
                              struct exg_error *error)
{
	const char separator = exg_separator_of(line->text);
	EXG_SCOPED(cells) cells = {0};

	if (exg_cells_split(&cells, line->text, line->length, separator) != EXG_SPLIT_WHOLE)
		return EXG_READ_END;
	exg_cells_unquote(&cells);
	if (!names_key_column(header, &cells))
		return EXG_READ_END;
	header->separator = separator;
	header->quoted = strchr(line->text, '"') != NULL;
	return take_columns(header, &cells, error) || exg_locate(error, line->at) ? EXG_READ_OK
	                                                                          : EXG_READ_FAILED;
}
