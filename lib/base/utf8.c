#include "base/base.h"

/* 0 for a stray byte, an overlong form, a surrogate, or a code past U+10FFFF. */
static size_t character_length(const unsigned char *bytes)
{
	static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	unsigned code = bytes[0] & 0x7fu >> length;

	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	return code >= least[length] && code <= 0x10ffff && (code & ~0x7ffu) != 0xd800 ? length : 0;
}

size_t exg_utf8_span(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;
	size_t span = 0;

	for (size_t length = 1; bytes[span] && length; span += length)
		length = bytes[span] < 0x80 ? 1 : character_length(bytes + span);
	return span;
}

const char *exg_valid_utf8(const char *text)
{
	static struct exg_buffer copy;
	size_t span = exg_utf8_span(text);

	if (!text[span])
		return text;
	exg_buffer_clear(&copy);
	for (; text[span]; text += span + 1, span = exg_utf8_span(text)) {
		exg_buffer_add(&copy, text, span);
		exg_buffer_puts(&copy, "\xef\xbf\xbd");
	}
	exg_buffer_puts(&copy, text);
	return copy.data;
}
