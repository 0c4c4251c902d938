#include "snippet/dialect.h"

enum { WORD_SIZE = 24, LONGEST_ADDRESS = 16 };

const char *exg_skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

/* Compilers write a name's other letters as UTF-8. */
static bool is_in_word(char c, const char *marks)
{
	return !isascii(c) || isalnum((unsigned char)c) || (c && strchr(marks, c));
}

size_t exg_word_length(const char *text)
{
	/* MSVC's names have an @, which elsewhere begins a suffix such as @PLT. */
	bool from_msvc = (*text == '$' && isalpha((unsigned char)text[1])) || *text == '?' ||
	                 exg_starts_with(text, "__real@") || exg_starts_with(text, "__xmm@") ||
	                 exg_starts_with(text, "__ymm@");
	size_t length = 0;

	while (is_in_word(text[length], from_msvc ? "_.$?@" : length ? "_.$" : "_."))
		length++;
	return length;
}

const char *exg_dump_address(const char *text, uint64_t *address)
{
	size_t digits = 0;

	text += exg_starts_with(text, "0x") ? 2 : 0;
	/* WinDbg puts a backquote between the halves. */
	for (*address = 0; exg_hex_digit(*text) >= 0; text += text[1] == '`' ? 2 : 1, digits++)
		*address = *address << 4 | (unsigned)exg_hex_digit(*text);
	return digits && digits <= LONGEST_ADDRESS ? text : NULL;
}

const char *exg_skip_labels(const char *code)
{
	for (size_t length;
	     (length = exg_word_length(code)) && code[length] == ':' && code[length + 1] != ':';)
		code = exg_skip_blanks(code + length + 1);
	return code;
}

size_t exg_literal_length(const char *text)
{
	size_t length = 1;

	if (*text == '\'' && text[1]) {
		const char *end = text + (text[1] == '\\' && text[2] ? 3 : 2);

		/* MSVC puts whole strings between such quotes, before a comma or the line's end. */
		if (*end != '\'' && (!(end = strchr(end, '\'')) || !strchr(", \t", end[1])))
			return 1;
		return (size_t)(end + 1 - text);
	}
	if (*text != '"')
		return 1;
	while (text[length] && text[length] != '"')
		length += text[length] == '\\' && text[length + 1] ? 2 : 1;
	return length + (text[length] == '"');
}

size_t exg_statement_length(const char *code)
{
	size_t length = 0;

	while (code[length] && code[length] != ';')
		length += exg_literal_length(code + length);
	return length;
}

void exg_put_quoted(const char *name, size_t length, struct exg_buffer *out)
{
	exg_buffer_printf(out, "\"%.*s\"", (int)MIN(strcspn(name, "\"\\"), length), name);
}

void exg_put_function_label(const char *name, size_t length, struct exg_buffer *out)
{
	const int quotable = (int)MIN(strcspn(name, "\"\\"), length);

	exg_buffer_printf(out, ".type \"%.*s\", @function; \"%.*s\":", quotable, name, quotable,
	                  name);
}

bool exg_first_word_in(const char *text, const char *lower_case_list)
{
	size_t length = exg_word_length(text);
	char word[WORD_SIZE] = "";

	for (size_t i = 0; length < WORD_SIZE && i < length; i++)
		word[i] = (char)tolower((unsigned char)text[i]);
	return *word && exg_has_word(lower_case_list, word);
}

struct exg_register exg_register_of_word(const char *word, size_t length)
{
	char name[WORD_SIZE] = "";

	memcpy(name, word, length < WORD_SIZE ? length : 0);
	return exg_register_describe(exg_register_find(name));
}

bool exg_is_register_word(const char *word, size_t length)
{
	enum exg_file file = exg_register_of_word(word, length).file;

	return file == EXG_FILE_GENERAL || file == EXG_FILE_VECTOR || file == EXG_FILE_MASK ||
	       file == EXG_FILE_MMX;
}
