/* title.c: lines that fit no header so far. */

#include "table/private.h"

#define KEEP_THE_HEADER "keep it first, as in (sed -u 1q; sort) or (sed -u 1q; grep WORD)"

bool exg_title_add(struct exg_title *title, const struct exg_line *line)
{
	if (title->count == EXG_MAX_TITLE_LINES)
		return false;
	title->lines[title->count] = *line;
	title->lines[title->count++].text = exg_strdup(line->text);
	return true;
}

/* A number, machine code, a mode or a status. */
static bool is_datum(const struct exg_cell *cell)
{
	return exg_cell_is_number(cell) ||
	       (cell->length && strspn(cell->text, "0123456789abcdef") == cell->length) ||
	       exg_usual_spelling(EXG_COL_MODE, cell->text) ||
	       exg_usual_spelling(EXG_COL_STATUS, cell->text);
}

/* A title is prose, or a label with its value such as "Runs,5", perhaps padded with empty cells. */
static bool check_line(const struct exg_line *line, const struct exg_header *header,
                       struct exg_cells *cells, struct exg_error *error)
{
	size_t data = 0, width = header->columns.count;

	exg_cells_split(cells, line->text, line->length,
	                width == 1 ? header->separator : exg_separator_of(line->text));
	exg_cells_unquote(cells);
	EXG_EACH (cell, cells)
		data += is_datum(cell);

	size_t filled = exg_cells_filled(cells);
	bool fits = exg_header_fits(header, cells);
	bool is_label = filled == 2 && cells->items[0].length && cells->items[1].length &&
	                !(fits && width == 2);

	if (fits && filled == width && width > 2)
		data++;
	if (!data || (filled == 1 && !(fits && width <= 2)))
		return true;
	if (is_label)
		exg_warn_at(line->at, "this line above the header is taken for a title, not a row");
	return is_label || exg_fail_at(error, line->at,
	                               "this row stands above the header; " KEEP_THE_HEADER
	                               ", or begin a title with #");
}

bool exg_title_drop(struct exg_title *title, const struct exg_header *header,
                    struct exg_error *error)
{
	EXG_SCOPED(cells) cells = {0};
	bool dropped = true;

	for (size_t i = 0; dropped && i < title->count; i++)
		dropped = title->lines[i].text[0] == '#' ||
		          check_line(&title->lines[i], header, &cells, error);
	exg_title_free(title);
	return dropped;
}

void exg_title_free(struct exg_title *title)
{
	while (title->count)
		free(title->lines[--title->count].text);
}

/* Several words, or one like "Integers", which no opcode is. */
static bool is_prose(const char *text)
{
	return strchr(text, ' ') || (isupper((unsigned char)text[0]) && text[1] &&
	                             !text[1 + strspn(text + 1, "abcdefghijklmnopqrstuvwxyz:")]);
}

static bool is_label_of_total(const char *text)
{
	static const char *const labels[] = {"total", "totals",  "grand total", "subtotal",
	                                     "sum",   "average", "mean",        "median",
	                                     "count", "min",     "max"};

	EXG_EACH_OF (label, labels)
		if (exg_starts_nocase(text, *label) &&
		    (!text[strlen(*label)] || exg_equal(text + strlen(*label), ":")))
			return true;
	return false;
}

/* A spreadsheet pads such a line with empty cells. It has one text, and perhaps numbers. A snippet
 * may well be named sum, so any text but an opcode counts only where rows have more than one. */
bool exg_is_caption(const struct exg_header *header, const struct exg_cells *cells)
{
	const struct exg_cell *label = NULL;

	EXG_EACH (cell, cells) {
		if (!cell->length || exg_cell_is_number(cell))
			continue;
		if (label)
			return false;
		label = cell;
	}
	if (!label)
		return false;

	const exg_column column = header->columns.items[label - cells->items];
	const bool rows_have_more =
		exg_column_list_has(&header->columns, EXG_COL_STATUS) ||
		(column != EXG_COL_NAME && exg_column_list_has(&header->columns, EXG_COL_MODE));

	if (column != EXG_COL_OPCODE &&
	    (column == EXG_COL_ASM || column == EXG_COL_HEX || !rows_have_more))
		return false;
	return is_label_of_total(label->text) ||
	       (exg_cells_filled(cells) == 1 && is_prose(label->text));
}

void exg_explain_missing_header(const struct exg_header *header, enum exg_input_kind kind,
                                const struct exg_line *line, struct exg_error *error)
{
	const char *last_tab = strrchr(line->text, '\t');
	const char *key = header->numbers.count ? exg_column_name(header->numbers.items[0])
	                                        : "opcode, value or hex";
	/* The asm column beside a value, without their header. */
	bool ends_in_value = last_tab && line->text[0] != '\t' && line->text[0] != '.' &&
	                     exg_cell_is_number(&(struct exg_cell){(char *)last_tab + 1, 0});

	if (kind == EXG_INPUT_ASSEMBLY && !ends_in_value)
		exg_fail_at(error, line->at, "this is assembly; pipe it through exg-asm");
	else if (kind == EXG_INPUT_YAML)
		exg_fail_at(error, line->at, "this is YAML; pipe it through exg-yaml");
	else if (kind == EXG_INPUT_TABLE || last_tab)
		exg_fail_at(error, line->at,
		            "the header is missing or moved (no header names the column %s); %s",
		            key, KEEP_THE_HEADER);
	else
		exg_fail_at(
			error, line->at,
			"the header is missing (no header names the column %s); a table begins "
			"with the names of its columns, separated by tabs, and this begins '%.60s'",
			key, line->text);
}
