#include "snippet/dialect.h"

enum { LONGEST_NAME = 512 }; /* of a variable; it keeps the time for a long line linear */

static const char anonymous[] = "(anonymous namespace)";

static bool can_begin_name(const char *text)
{
	return isalpha((unsigned char)*text) || *text == '_' || *text == '<' ||
	       exg_starts_with(text, anonymous);
}

static bool is_demangled(const char *text)
{
	return can_begin_name(text) && !strpbrk(text, "\"\\;") && !strstr(text, "(%") &&
	       (strchr(text, '(') || strstr(text, "::") || strstr(text, " for "));
}

bool exg_is_demangled_label(const char *line)
{
	return exg_ends_with(line, ":") && is_demangled(line) && exg_skip_labels(line) == line;
}

bool exg_translate_demangled_label(const char *line, struct exg_buffer *out)
{
	const char *last = strrchr(line, ')');

	if (!exg_is_demangled_label(line))
		return false;
	if (last && !exg_starts_with(last, ")::"))
		exg_put_function_label(line, strlen(line) - 1, out);
	else
		exg_buffer_printf(out, "\"%.*s\":", (int)strlen(line) - 1, line);
	return true;
}

bool exg_translate_demangled_call(const char *statement, struct exg_buffer *out)
{
	const char *name = exg_skip_blanks(statement + exg_word_length(statement));
	size_t length = strlen(name) - (exg_ends_with(name, "@PLT") ? strlen("@PLT") : 0);

	if ((*statement != 'j' && !exg_first_word_in(statement, "call callq")) ||
	    !is_demangled(name) || strcasestr(name, " ptr "))
		return false;
	exg_buffer_printf(out, "%.*s\"%.*s\"", (int)(name - statement), statement, (int)length,
	                  name);
	return true;
}

size_t exg_scoped_name_length(const char *text)
{
	size_t length = 0, scoped = 0;
	int depth = 0;

	if (!can_begin_name(text))
		return 0;
	while (length < LONGEST_NAME && text[length] && text[length] != '"' &&
	       !exg_starts_with(text + length, "(%")) {
		size_t word = exg_word_length(text + length);
		bool scope = exg_starts_with(text + length, "::");
		bool opens = strchr("<({", text[length]);

		if (!word && !scope && !opens && depth == 0)
			break;
		depth += opens - (strchr(">)}", text[length]) != NULL);
		length += word ? word : scope ? 2 : 1;
		if (depth == 0 && (scope || scoped))
			scoped = length;
	}
	return scoped;
}
