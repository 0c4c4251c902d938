#include "snippet/snippet.h"

enum { QUOTED = 40 };

bool exg_hex_parse(const char *line, struct exg_origin at, struct exg_buffer *bytes,
                   struct exg_error *error)
{
	static const char separators[] = " \t,\"";
	bool has_commas = strchr(line, ',');

	while (*(line += strspn(line, separators))) {
		bool marked = strncasecmp(line, "0x", 2) == 0 || strncasecmp(line, "\\x", 2) == 0;
		const char *digits = line + (marked ? 2 : 0);
		size_t length = 0;

		while (exg_hex_digit(digits[length]) >= 0)
			length++;
		if (length == 0 || !strchr(" \t,\"\\", digits[length]))
			return exg_fail_at(error, at,
			                   "'%.*s' is not hex; give machine code like 480fafc0, or "
			                   "leave --hex out",
			                   QUOTED, line);
		/* In 480fafc0,25 the second field is a weight, and must not be taken for code. */
		if (has_commas && length > 2)
			return exg_fail_at(
				error, at,
				"a comma may stand only between single bytes, or before a "
				"weight, as in 480fafc0,0.25");
		if (marked && length == 1)
			exg_buffer_putc(bytes, (char)exg_hex_digit(*digits));
		else if (!exg_buffer_add_from_hex(bytes, digits, length))
			return exg_fail_at(
				error, at,
				"'%.*s' has an odd number of hex digits; give two for each byte",
				QUOTED, line);
		line = digits + length;
	}
	return true;
}

/* A spreadsheet may have quoted it, or given it a decimal comma. */
static bool read_weight(const char *text, struct exg_row *header)
{
	char *copy = exg_strdup(text), *comma = strchr(copy, ',');
	double number;

	for (char *quote = copy; (quote = strchr(quote, '"'));)
		*quote = ' ';
	for (size_t end = strlen(copy); end && strchr(",; \t", copy[end - 1]); end--)
		copy[end - 1] = '\0';
	if (comma && *comma && text[-1] != ',')
		*comma = '.';

	const char *digits = exg_trim(copy);
	bool valid = !*digits ||
	             (!strpbrk(digits, "xX") && exg_parse_double(digits, &number) && number >= 0);

	if (valid)
		exg_row_set(header, EXG_COL_WEIGHT, digits);
	free(copy);
	return valid;
}

bool exg_hex_parse_weighted(const char *line, struct exg_origin at, struct exg_buffer *bytes,
                            struct exg_row *header, struct exg_error *error)
{
	size_t length = strcspn(line, ",;\t"), start = bytes->length;

	if (exg_hex_parse(line, at, bytes, error))
		return true;
	if (!line[length] || !read_weight(line + length + 1, header))
		return false;

	char *code = exg_strndup(line, length);

	exg_buffer_truncate(bytes, start);

	bool parsed = exg_hex_parse(code, at, bytes, error);

	free(code);
	return parsed;
}

bool exg_hex_is_blank(const char *line)
{
	double weight;

	return !line[strspn(line, ",; \t")] || exg_equal_nocase(line, "hex,weight") ||
	       (*line == ',' && strchr(line, '.') && exg_parse_double(line + 1, &weight));
}
