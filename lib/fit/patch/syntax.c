#include "fit/patch/text.h"

/* Returns where the closing text stands, or the end. Newlines stay. */
static char *blank_until(char *at, const char *closing)
{
	for (; *at && !exg_starts_with(at, closing); at++) {
		if (*closing == '"' && *at == '\\' && at[1])
			*at++ = ' ';
		if (*at != '\n')
			*at = ' ';
	}
	return at;
}

char *exg_syntax_code(const char *text)
{
	char *code = exg_strdup(text);

	for (char *at = code; *at; at += *at != '\0') {
		if (exg_starts_with(at, "//"))
			at = blank_until(at, "\n");
		else if (*at == '"')
			at = blank_until(at + 1, "\"");
		else if (exg_starts_with(at, "[{"))
			at = blank_until(at + 2, "}]");
		else if (exg_starts_with(at, "/*") && *(at = blank_until(at, "*/")))
			memset(at, ' ', 2);
	}
	return code;
}

bool exg_syntax_is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

size_t exg_syntax_word_length(const char *text)
{
	size_t length = 0;

	while (exg_syntax_is_word(text[length]))
		length++;
	return length;
}

static size_t skip_space(const char *code, size_t at)
{
	return at + strspn(code + at, " \t\r\n");
}

/* Where the tokens end if they start here, else 0. */
static size_t match(const char *code, size_t at, const char *tokens)
{
	if (at && exg_syntax_is_word(code[at - 1]) && exg_syntax_is_word(*tokens))
		return 0;
	for (; *tokens; tokens++) {
		const bool ends_word =
			exg_syntax_is_word(*tokens) && !exg_syntax_is_word(tokens[1]);

		if (*tokens == ' ')
			at = skip_space(code, at);
		else if (code[at] == *tokens && !(ends_word && exg_syntax_is_word(code[at + 1])))
			at++;
		else
			return 0;
	}
	return at;
}

struct exg_extent exg_syntax_find(const char *code, struct exg_extent within, const char *tokens)
{
	for (size_t at = within.start, end; at < within.end; at++)
		if (code[at] == *tokens && (end = match(code, at, tokens)) && end <= within.end)
			return (struct exg_extent){at, end};
	return (struct exg_extent){0};
}

/* Just past the character, or past the partner of an opening bracket. */
static size_t step(const char *code, size_t at)
{
	int depth = 0;

	do
		depth += (strchr("<[({", code[at]) != NULL) - (strchr(">])}", code[at]) != NULL);
	while (code[++at] && depth > 0);
	return at;
}

struct exg_extent exg_syntax_statement(const char *code, size_t offset)
{
	size_t start = offset, end;

	while (start && !strchr(";{}", code[start - 1]))
		start--;
	start = skip_space(code, start);
	if (!match(code, start, "def") && !match(code, start, "defm"))
		return (struct exg_extent){0};
	for (end = start; code[end] && !strchr(";{", code[end]);)
		end = step(code, end);
	return (struct exg_extent){start, code[end] ? step(code, end) : end};
}

struct exg_extent exg_syntax_brackets(const char *code, struct exg_extent within, char opening)
{
	for (size_t at = within.start; at < within.end; at++)
		if (code[at] == opening)
			return (struct exg_extent){at, step(code, at)};
	return (struct exg_extent){0};
}

struct exg_extents exg_syntax_list(const char *code, struct exg_extent within, char opening)
{
	const struct exg_extent brackets = exg_syntax_brackets(code, within, opening);
	struct exg_extents items = {0};
	size_t at = brackets.start + 1;

	if (code[brackets.start] == '(' &&
	    !(brackets.start && exg_syntax_is_word(code[brackets.start - 1])))
		for (at = skip_space(code, at); exg_syntax_is_word(code[at]);)
			at++;
	while (brackets.end && (at = skip_space(code, at)) < brackets.end - 1) {
		struct exg_extent *item = EXG_PUSH(&items);

		*item = (struct exg_extent){at, at};
		while (at < brackets.end - 1 && code[at] != ',') {
			item->end = step(code, at);
			at = skip_space(code, item->end);
		}
		at += code[at] == ',';
	}
	return items;
}
