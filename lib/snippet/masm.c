#include "snippet/dialect.h"

/* In capitals, as MSVC writes them, so that a macro may still have such a name. */
static const char ignored_first[] = "PUBLIC EXTRN INCLUDELIB COMM ORG ALIGN END TITLE";
static const char ignored_last[] = "SEGMENT ENDS ENDP";

enum { KEYWORD_SIZE = 16 };

static bool begins_with_keyword(const char *text, const char *keywords)
{
	size_t length = exg_word_length(text);
	char word[KEYWORD_SIZE] = "";

	memcpy(word, text, length < KEYWORD_SIZE ? length : 0);
	return *word && text[length] != ':' && exg_has_word(keywords, word);
}

/* An H or, for the bits of a float, an r follows hex. An address is given as 0. */
static unsigned long long number_at(const char *text)
{
	size_t length = exg_word_length(text);

	if (!isdigit((unsigned char)*text))
		return 0;
	return strtoull(text, NULL, strchr("Hhr", text[length - 1]) ? 16 : 10);
}

static void put_values(const char *text, struct exg_buffer *out)
{
	static const char letters[] = "BWDQ";
	static const char *const directives[] = {"byte", "short", "long", "quad"};
	size_t kind = (size_t)(strchr(letters, text[1]) - letters);

	for (text += 2; *(text = exg_skip_blanks(text)); text += *text == ',') {
		const char *closing = *text == '\'' ? strchr(text + 1, '\'') : NULL;

		if (closing)
			while (++text < closing)
				exg_buffer_printf(out, ".byte %u; ", (unsigned char)*text);
		else if (begins_with_keyword(exg_skip_blanks(text + exg_word_length(text)), "DUP"))
			exg_buffer_printf(out, ".zero %llu * %u; ", number_at(text), 1u << kind);
		else
			exg_buffer_printf(out, ".%s 0x%llx; ", directives[kind], number_at(text));
		text += strcspn(text, ",");
	}
}

bool exg_masm_translate(const char *statement, struct exg_buffer *out)
{
	static const char data[] = "DB DW DD DQ";
	int length = (int)strcspn(statement, " \t");
	const char *second = exg_skip_blanks(statement + length);
	/* A demangled function's name has blanks. */
	const char *last = statement + strlen(statement);
	bool named_data = begins_with_keyword(second, data);

	while (last > statement && !isblank((unsigned char)last[-1]))
		last--;
	if (named_data || begins_with_keyword(statement, data)) {
		exg_buffer_puts(out, ".pushsection .rodata; ");
		if (named_data)
			exg_buffer_printf(out, ".balign 32; \"%.*s\": ", length, statement);
		put_values(named_data ? second : statement, out);
		exg_buffer_puts(out, ".popsection");
	} else if (last > statement && exg_equal(last, "PROC") && !strpbrk(statement, "\"\\")) {
		while (isblank((unsigned char)last[-1]))
			last--;
		exg_put_function_label(statement, (size_t)(last - statement), out);
	} else if (begins_with_keyword(statement, "npad")) {
		exg_buffer_printf(out, ".nops %llu", number_at(second));
	} else {
		return begins_with_keyword(statement, ignored_first) ||
		       (last > statement && begins_with_keyword(last, ignored_last)) ||
		       exg_equal(statement, "include listing.inc");
	}
	return true;
}
