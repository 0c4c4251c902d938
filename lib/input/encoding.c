#include "input/encoding.h"

#include <stdint.h>
#include <string.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

static const struct {
	const char *bytes;
	size_t length;
	enum exg_encoding encoding;
} marks[] = {
	{"\xef\xbb\xbf", 3, EXG_UTF8},
	{"\xff\xfe", 2, EXG_UTF16_LE},
	{"\xfe\xff", 2, EXG_UTF16_BE},
};

/* Bytes 0x80 to 0x9f; the rest of Windows-1252 is Unicode's first page. */
static const uint16_t windows_1252[32] = {
	0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
	0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
	0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178,
};

size_t exg_encoding_mark(const unsigned char *bytes, size_t length, enum exg_encoding *encoding)
{
	for (size_t i = 0; i < EXG_COUNT(marks); i++) {
		if (length >= marks[i].length && !memcmp(bytes, marks[i].bytes, marks[i].length)) {
			*encoding = marks[i].encoding;
			return marks[i].length;
		}
	}
	return 0;
}

/* Our input is nearly all ASCII, which in UTF-16 has a zero in every other byte. */
enum exg_encoding exg_encoding_guess(const unsigned char *bytes, size_t length)
{
	size_t pairs = length < 128 ? length / 2 : 64, little = 0, big = 0;

	for (size_t i = 0; i < pairs; i++) {
		little += bytes[2 * i] >= '\t' && bytes[2 * i + 1] == 0;
		big += bytes[2 * i] == 0 && bytes[2 * i + 1] >= '\t';
	}
	if (2 * little > pairs)
		return EXG_UTF16_LE;
	return 2 * big > pairs ? EXG_UTF16_BE : EXG_UTF8;
}

size_t exg_encoding_unit_size(enum exg_encoding encoding)
{
	return encoding == EXG_UTF8 ? 1 : 2;
}

unsigned exg_encoding_unit(enum exg_encoding encoding, const unsigned char *bytes)
{
	if (encoding == EXG_UTF8)
		return bytes[0];
	return encoding == EXG_UTF16_LE ? bytes[0] + 256u * bytes[1] : 256u * bytes[0] + bytes[1];
}

static bool is_surrogate(unsigned code)
{
	return code >= 0xd800 && code <= 0xdfff;
}

static void put_character(struct exg_buffer *utf8, unsigned code)
{
	static const unsigned lead[] = {0x00, 0xc0, 0xe0, 0xf0};
	int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	exg_buffer_putc(utf8, (char)(lead[following] | code >> 6 * following));
	while (following--)
		exg_buffer_putc(utf8, (char)(0x80 | (code >> 6 * following & 0x3f)));
}

static void decode_utf16(enum exg_encoding encoding, const unsigned char *bytes, size_t length,
                         struct exg_buffer *utf8)
{
	for (size_t at = 0; at + 2 <= length; at += 2) {
		unsigned code = exg_encoding_unit(encoding, bytes + at);
		unsigned next = at + 4 <= length ? exg_encoding_unit(encoding, bytes + at + 2) : 0;

		if ((code & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
			code = 0x10000 + ((code & 0x3ff) << 10) + (next & 0x3ff);
			at += 2;
		}
		put_character(utf8, is_surrogate(code) ? REPLACEMENT_CHARACTER : code);
	}
}

/* The length of the multi-byte UTF-8 character that bytes begin with, or 0. */
static size_t sequence_length(const unsigned char *bytes, size_t available)
{
	static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	unsigned code = bytes[0] & 0x7fu >> length;

	if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > available)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	return code >= least[length] && code <= 0x10ffff && !is_surrogate(code) ? length : 0;
}

static size_t ascii_length(const unsigned char *bytes, size_t length)
{
	size_t at = 0;

	for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
		memcpy(&word, bytes + at, sizeof word);
		if (word & 0x8080808080808080u)
			break;
	}
	while (at < length && bytes[at] < 0x80)
		at++;
	return at;
}

static void decode_bytes(const unsigned char *bytes, size_t length, struct exg_buffer *utf8)
{
	for (size_t at = 0; at < length;) {
		unsigned byte = bytes[at];
		size_t valid = byte < 0x80 ? ascii_length(bytes + at, length - at)
		                           : sequence_length(bytes + at, length - at);

		if (valid)
			exg_buffer_add(utf8, bytes + at, valid);
		else
			put_character(utf8, byte < 0xa0 ? windows_1252[byte % 32] : byte);
		at += valid ? valid : 1;
	}
}

void exg_encoding_decode(enum exg_encoding encoding, const unsigned char *bytes, size_t length,
                         struct exg_buffer *utf8)
{
	if (encoding == EXG_UTF8)
		decode_bytes(bytes, length, utf8);
	else
		decode_utf16(encoding, bytes, length, utf8);
}
