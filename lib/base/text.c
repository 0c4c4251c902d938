#include "base/base.h"

bool exg_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

bool exg_equal_nocase(const char *a, const char *b)
{
	/* Tables of words are searched for every cell, and most differ in their first letter. */
	return (*a | 0x20) == (*b | 0x20) && strcasecmp(a, b) == 0;
}

bool exg_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool exg_starts_nocase(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

bool exg_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && exg_equal(text + length - suffix_length, suffix);
}

bool exg_has_word(const char *list, const char *word)
{
	size_t length = strlen(word);

	for (list += strspn(list, " "); *list; list += strspn(list, " ")) {
		size_t found = strcspn(list, " ");

		if (found == length && memcmp(list, word, length) == 0)
			return true;
		list += found;
	}
	return false;
}

char *exg_trim(char *text)
{
	while (isspace((unsigned char)*text))
		text++;

	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		end--;
	*end = '\0';
	return text;
}

const char *exg_plural(size_t count)
{
	return count == 1 ? "" : "s";
}

int exg_hex_digit(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	if ((c | 0x20) >= 'a' && (c | 0x20) <= 'f')
		return (c | 0x20) - 'a' + 10;
	return -1;
}

bool exg_parse_unsigned(const char *text, int base, uint64_t *value)
{
	char *end;

	if (exg_hex_digit(*text) < 0)
		return false;
	errno = 0;
	*value = strtoull(text, &end, base);
	return errno == 0 && *end == '\0';
}

bool exg_parse_double(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end != text && *end == '\0' && isfinite(*value);
}

struct exg_figure exg_figure(double number, int digits)
{
	enum { MOST_DECIMALS = 12 };
	const double whole_digits = number ? floor(log10(fabs(number))) + 1 : 1;
	const int decimals = (int)fmin(fmax(digits - whole_digits, 0), MOST_DECIMALS);
	struct exg_figure figure;

	snprintf(figure.text, sizeof figure.text, "%.*f", decimals, number);
	if (strchr(figure.text, '.')) {
		char *end = strchr(figure.text, '\0');

		while (end[-1] == '0')
			end--;
		end[end[-1] == '.' ? -1 : 0] = '\0';
	}
	return figure;
}
