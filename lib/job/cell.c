#include "job/columns.h"

struct exg_span exg_span_of(const char *text)
{
	return (struct exg_span){text, strlen(text)};
}

bool exg_cell_word(const char **cell, struct exg_span *word)
{
	word->text = *cell + strspn(*cell, " ");
	word->length = strcspn(word->text, " ");
	*cell = word->text + word->length;
	return word->length > 0;
}

struct exg_span exg_span_field(struct exg_span *word, char separator)
{
	const char *end = memchr(word->text, separator, word->length);
	struct exg_span field = {word->text, end ? (size_t)(end - word->text) : word->length};
	size_t taken = field.length + (end != NULL);

	word->text += taken;
	word->length -= taken;
	return field;
}

bool exg_span_is(struct exg_span span, const char *text)
{
	return strncasecmp(span.text, text, span.length) == 0 && !text[span.length];
}

bool exg_span_number(struct exg_span span, int base, uint64_t most, uint64_t *value)
{
	char digits[32];

	if (span.length >= sizeof digits)
		return false;
	memcpy(digits, span.text, span.length);
	digits[span.length] = '\0';
	return exg_parse_unsigned(digits, base, value) && *value <= most;
}

bool exg_cell_refuse(struct exg_error *error, const char *column, struct exg_span word,
                     const char *form)
{
	enum { SHOWN = 48 };

	return exg_fail(error, "%s: bad entry '%.*s%s'; expected %s", column,
	                word.length > SHOWN ? SHOWN : (int)word.length, word.text,
	                word.length > SHOWN ? "..." : "", form);
}
