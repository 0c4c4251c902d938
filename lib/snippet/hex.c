#include "snippet/snippet.h"

enum { QUOTED = 40 };

bool exg_hex_parse(const char *line, struct exg_buffer *bytes, struct exg_error *error)
{
	static const char separators[] = " \t,\"";
	bool has_commas = strchr(line, ',');

	while (*(line += strspn(line, separators))) {
		bool marked = exg_starts_nocase(line, "0x") || exg_starts_nocase(line, "\\x");
		const char *digits = line + (marked ? 2 : 0);
		const size_t length = strspn(digits, EXG_HEX_DIGITS);

		if (length == 0 || !strchr(" \t,\"\\", digits[length]))
			return exg_fail(error,
			                "'%.*s' is not hex; give machine code like 480fafc0, or "
			                "leave --hex out",
			                QUOTED, line);
		/* In 480fafc0,25 the second field is a weight, and must not be taken for code. */
		if (has_commas && length > 2)
			return exg_fail(error,
			                "a comma may stand only between single bytes, or before a "
			                "weight, as in 480fafc0,0.25");
		if (marked && length == 1)
			exg_buffer_putc(bytes, (char)exg_hex_digit(*digits));
		else if (!exg_buffer_add_from_hex(bytes, digits, length))
			return exg_fail(
				error,
				"'%.*s' has an odd number of hex digits; give two for each byte",
				QUOTED, line);
		line = digits + length;
	}
	return true;
}

/* A spreadsheet may have quoted it, or given it a decimal comma. */
static bool read_weight(const char *text, struct exg_row *header)
{
	EXG_AUTOFREE char *copy = exg_strdup(text);
	char *comma = strchr(copy, ',');
	double number;

	for (char *quote = copy; (quote = strchr(quote, '"'));)
		*quote = ' ';
	for (size_t end = strlen(copy); end && strchr(",; \t", copy[end - 1]); end--)
		copy[end - 1] = '\0';
	if (comma && *comma && text[-1] != ',')
		*comma = '.';

	const char *digits = exg_trim(copy);

	if (*digits && (strpbrk(digits, "xX") || !exg_parse_double(digits, &number) || number < 0))
		return false;
	exg_row_set(header, EXG_COL_WEIGHT, digits);
	return true;
}

bool exg_hex_parse_weighted(const char *line, struct exg_buffer *bytes, struct exg_row *header,
                            struct exg_error *error)
{
	const size_t length = strcspn(line, ",;\t"), start = bytes->length;
	EXG_AUTOFREE char *code = exg_strndup(line, length);

	if (exg_hex_parse(line, bytes, error))
		return true;
	exg_buffer_truncate(bytes, start);
	return line[length] && read_weight(line + length + 1, header) &&
	       exg_hex_parse(code, bytes, error);
}

bool exg_hex_is_blank(const char *line)
{
	double weight;

	return !line[strspn(line, ",; \t")] || exg_equal_nocase(line, "hex,weight") ||
	       (*line == ',' && strchr(line, '.') && exg_parse_double(line + 1, &weight));
}
