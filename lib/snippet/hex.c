#include "snippet/hex.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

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
		/* Else the figure in a table's second column would be taken for code. */
		if (has_commas && length > 2)
			return exg_fail_at(error, at,
			                   "a comma may stand only between single bytes; give one "
			                   "column of hex");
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
