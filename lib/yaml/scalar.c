/* scalar.c: text as a YAML scalar on one line, quoted as llvm-exegesis quotes it. */

#include "yaml/private.h"

/* What a YAML reader would not take for text. */
static const char *const reserved_words[] = {"null", "true", "false", "yes", "no",
                                             "on",   "off",  "y",     "n"};

/* If the text begins with a character that YAML allows only as an escape, its length and code;
 * else 0. */
static size_t unprintable(const char *text, unsigned *code)
{
	const unsigned char *bytes = (const unsigned char *)text;

	*code = bytes[0];
	if (*code < ' ' || *code == 0x7f)
		return 1;
	if (bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] < 0xa0) {
		*code = bytes[1];
		return 2;
	}
	if ((bytes[0] & 0xf0) != 0xe0 || !bytes[1] || !bytes[2])
		return 0;
	*code = (bytes[0] & 0xfu) << 12 | (bytes[1] & 0x3fu) << 6 | (bytes[2] & 0x3fu);
	return *code == 0x2028 || *code == 0x2029 || *code == 0xfeff || *code >= 0xfffe ? 3 : 0;
}

static bool needs_escapes(const char *text)
{
	for (unsigned code; *text; text++)
		if (unprintable(text, &code))
			return true;
	return false;
}

static void put_escaped(struct exg_buffer *out, const char *text)
{
	exg_buffer_putc(out, '"');
	while (*text) {
		unsigned code;
		size_t length = unprintable(text, &code);

		if (*text == '"' || *text == '\\')
			exg_buffer_putc(out, '\\');
		if (*text == '\n')
			exg_buffer_puts(out, "\\n");
		else if (length)
			exg_buffer_printf(out, "\\u%04x", code);
		else
			exg_buffer_putc(out, *text);
		text += length ? length : 1;
	}
	exg_buffer_putc(out, '"');
}

void exg_put_quoted_scalar(struct exg_buffer *out, const char *text)
{
	text = exg_valid_utf8(text);
	if (needs_escapes(text)) {
		put_escaped(out, text);
		return;
	}
	exg_buffer_putc(out, '\'');
	for (; *text; text++) {
		if (*text == '\'')
			exg_buffer_putc(out, '\'');
		exg_buffer_putc(out, *text);
	}
	exg_buffer_putc(out, '\'');
}

static bool may_stand_plain(const char *text, const char *punctuation)
{
	double number;

	if (!isalnum((unsigned char)*text) || exg_ends_with(text, " ") ||
	    exg_parse_double(text, &number))
		return false;
	EXG_EACH_OF (word, reserved_words)
		if (exg_equal_nocase(text, *word))
			return false;
	for (; *text; text++)
		if (!isalnum((unsigned char)*text) && !strchr(punctuation, *text))
			return false;
	return true;
}

void exg_put_scalar(struct exg_buffer *out, const char *text, const char *punctuation)
{
	if (may_stand_plain(text, punctuation))
		exg_buffer_puts(out, text);
	else
		exg_put_quoted_scalar(out, text);
}
