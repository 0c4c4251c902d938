/* restore.c: from the cells of a file to a row, undoing escapes and what spreadsheets do. */

#include "table/private.h"

#define DIGITS "0123456789"

static const char *const fixed_words[EXG_KNOWN_COLUMN_COUNT][5] = {
	[EXG_COL_STATUS] = {"ok", "skipped", "noisy", "error"},
	[EXG_COL_BOUND] = {"exact", "upper"},
	[EXG_COL_FORM] = {"reg", "mem"},
	[EXG_COL_METHOD] = {"clock", "pmu", "inferred"},
	[EXG_COL_CLUSTER] = {"noise", "error"},
};

static void unescape(struct exg_cell *cell)
{
	static const char letters[] = "tnr\\", meanings[] = "\t\n\r\\";
	char *to = cell->text;

	for (const char *from = cell->text; *from; from++) {
		const char *letter = from[0] == '\\' && from[1] ? strchr(letters, from[1]) : NULL;

		if (letter) {
			*to++ = meanings[letter - letters];
			from++;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	cell->length = (size_t)(to - cell->text);
}

/* exg-report writes an apostrophe before text that a spreadsheet would run as a formula. */
static void drop_formula_guard(struct exg_cell *cell)
{
	if (cell->text[0] == '\'' && cell->text[1] && strchr("=+-@\t\r", cell->text[1])) {
		cell->text++;
		cell->length--;
	}
}

const char *exg_usual_spelling(exg_column column, const char *text)
{
	struct exg_error ignored;
	enum exg_mode mode;

	if (column == EXG_COL_MODE)
		return exg_mode_parse(text, &mode, &ignored) ? exg_mode_name(mode) : NULL;
	for (size_t i = 0; column < EXG_KNOWN_COLUMN_COUNT && fixed_words[column][i]; i++)
		if (exg_equal_nocase(text, fixed_words[column][i]))
			return fixed_words[column][i];
	return NULL;
}

static bool may_have_decimal_comma(const struct exg_header *header, exg_column column)
{
	if (column < EXG_KNOWN_COLUMN_COUNT && exg_column_is_number(column))
		return true;
	return (column >= EXG_KNOWN_COLUMN_COUNT && header->separator == ';') ||
	       exg_column_list_has(&header->numbers, column);
}

/* The comma of a number that has one, else NULL. */
static char *comma_in_number(const struct exg_header *header, size_t position, char *text)
{
	char *comma = *text <= '9' ? strchr(text, ',') : NULL;
	double number;

	if (!comma || !isdigit((unsigned char)comma[1]) ||
	    !may_have_decimal_comma(header, header->columns.items[position]))
		return NULL;
	*comma = '.';

	const bool is_number = exg_parse_double(text, &number);

	*comma = ',';
	return is_number ? comma : NULL;
}

/* Where commas separate cells they also group thousands, and so they may in any count. */
static bool could_be_thousands(const struct exg_header *header, size_t position, const char *text,
                               const char *comma)
{
	return (header->separator == ',' || header->columns.items[position] == EXG_COL_WEIGHT) &&
	       text[0] != '0' && comma - text <= 3 && strlen(comma + 1) == 3;
}

/* One comma that can only be decimal shows that all of the row's are. */
static bool restore_decimal_points(const struct exg_header *header, struct exg_cells *cells,
                                   struct exg_error *error)
{
	char doubtful[16] = "";
	bool is_shown = false;

	for (size_t i = 0; i < header->columns.count; i++) {
		char *text = cells->items[i].text;
		char *comma = *text ? comma_in_number(header, i, text) : NULL;

		if (!comma)
			continue;
		if (could_be_thousands(header, i, text, comma))
			snprintf(doubtful, sizeof doubtful, "%s", text);
		else
			is_shown = true;
		*comma = '.';
	}
	return is_shown || !*doubtful ||
	       exg_fail(error,
	                "'%s' may have a decimal comma or a thousands separator; write it with a "
	                "decimal point, or without the comma",
	                doubtful);
}

static size_t sum_of_sizes(const char *sizes)
{
	size_t sum = 0;

	for (char *end; isdigit((unsigned char)*sizes); sizes = end + strspn(end, " "))
		sum += strtoul(sizes, &end, 10);
	return sum;
}

/* A spreadsheet reads 4801e8 as 4.801E+11 or 480100000000, and 0105 as 105. */
static bool became_number(const char *hex, const char *sizes)
{
	size_t digits = strspn(hex, DIGITS), length = strlen(hex);

	if (digits == 0)
		return false;
	if (digits < length)
		return strspn(hex, DIGITS ".,eE+") == length && strpbrk(hex, ".,+");
	return length % 2 || (*sizes && 2 * sum_of_sizes(sizes) != length);
}

static bool check_hex(const struct exg_row *row, exg_column column, const char *sizes,
                      struct exg_error *error)
{
	const char *hex = exg_row_get(row, column);

	if (!became_number(hex, sizes))
		return true;
	return exg_fail(error,
	                "%s '%.40s' is not the whole machine code, as when a spreadsheet takes it "
	                "for a number; import that column as text, or run exg-asm again",
	                exg_column_name(column), hex);
}

bool exg_restore_row(struct exg_row *row, const struct exg_header *header, struct exg_cells *cells,
                     struct exg_error *error)
{
	bool has_escapes = memchr(cells->text.data, '\\', cells->text.length) != NULL;

	if (!restore_decimal_points(header, cells, error))
		return false;
	for (size_t i = 0; i < header->columns.count; i++) {
		exg_column column = header->columns.items[i];
		struct exg_cell *cell = &cells->items[i];

		if (cell->length == 0) {
			exg_row_append(row, column, "", 0);
			continue;
		}
		if (header->separator != '\t')
			drop_formula_guard(cell);
		else if (has_escapes)
			unescape(cell);

		const char *word = exg_usual_spelling(column, cell->text);

		exg_row_append(row, column, word ? word : cell->text,
		               word ? strlen(word) : cell->length);
	}
	return check_hex(row, EXG_COL_HEX, exg_row_get(row, EXG_COL_SIZES), error) &&
	       check_hex(row, EXG_COL_CUT, "", error) && check_hex(row, EXG_COL_REST, "", error);
}
