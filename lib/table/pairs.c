/* pairs.c: cells that list key=value words, such as ports and regs. */

#include "table/row.h"

bool exg_pairs_next(const char **rest, struct exg_pair_text *pair)
{
	const char *word = *rest + strspn(*rest, " ");
	size_t length = strcspn(word, " ");
	const char *sign = memchr(word, '=', length);

	*rest = word + length;
	pair->key = word;
	pair->key_length = sign ? (size_t)(sign - word) : length;
	pair->value = sign ? sign + 1 : *rest;
	pair->value_length = (size_t)(*rest - pair->value);
	return length > 0;
}

bool exg_pairs_find(const char *cell, const char *key, size_t key_length,
                    struct exg_pair_text *pair)
{
	while (exg_pairs_next(&cell, pair))
		if (pair->key_length == key_length && memcmp(pair->key, key, key_length) == 0)
			return true;
	return false;
}

bool exg_pair_number(const struct exg_pair_text *pair, double *number)
{
	char *end;

	*number = strtod(pair->value, &end);
	return pair->value_length && end == pair->value + pair->value_length && isfinite(*number);
}

void exg_pairs_escape(struct exg_buffer *out, const char *text)
{
	for (; *text; text++) {
		if ((unsigned char)*text <= ' ' || *text == '=' || *text == ',' || *text == '%')
			exg_buffer_printf(out, "%%%02x", *text);
		else
			exg_buffer_putc(out, *text);
	}
}

void exg_pairs_unescape(struct exg_buffer *out, const char *text, size_t length)
{
	for (size_t at = 0; at < length; at++) {
		if (text[at] == '%' && at + 2 < length &&
		    exg_buffer_add_from_hex(out, text + at + 1, 2))
			at += 2;
		else
			exg_buffer_putc(out, text[at]);
	}
}
