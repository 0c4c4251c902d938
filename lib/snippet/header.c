#include "snippet/snippet.h"

enum { KEY_SIZE = 32, LARGEST_COUNT = 1000000 };

static const exg_column keys[] = {
	EXG_COL_OPCODE, EXG_COL_MODE,    EXG_COL_SRC,      EXG_COL_DST,   EXG_COL_CONFIG,
	EXG_COL_COUNT,  EXG_COL_VARIANT, EXG_COL_BREAKERS, EXG_COL_NEEDS, EXG_COL_BOUND,
	EXG_COL_STATUS, EXG_COL_REASON,  EXG_COL_NOTE,     EXG_COL_NAME,
};

bool exg_snippet_header_skips(const struct exg_row *header)
{
	const char *status = exg_row_get(header, EXG_COL_STATUS);

	return *status && !exg_equal(status, "ok");
}

static bool find_key(const char *text, size_t length, exg_column *key, struct exg_error *error)
{
	char name[KEY_SIZE] = "";

	memcpy(name, text, length < KEY_SIZE ? length : KEY_SIZE - 1);
	for (size_t i = 0; i < EXG_COUNT(keys); i++)
		if (exg_equal_nocase(name, exg_column_name(*key = keys[i])))
			return true;

	struct exg_suggestions nearest = {.typed = name};

	for (size_t i = 0; i < EXG_COUNT(keys); i++)
		exg_suggest(&nearest, exg_column_name(keys[i]));
	return exg_fail(error, "unknown key '%s'%s", name, exg_suggestions_text(&nearest));
}

/* Returns what follows the value, or NULL when its quote is not closed. */
static const char *read_value(const char *text, struct exg_buffer *value)
{
	if (*text != '"') {
		size_t length = strcspn(text, " \t");

		exg_buffer_add(value, text, length);
		return text + length;
	}
	for (text++; *text != '"'; text++) {
		text += text[0] == '\\' && (text[1] == '"' || text[1] == '\\');
		if (*text == '\0')
			return NULL;
		exg_buffer_putc(value, *text);
	}
	return text + 1;
}

/* The value in its usual spelling; NULL if the key cannot have it. */
static const char *checked(exg_column key, const char *text, struct exg_error *error)
{
	const char *word = exg_usual_spelling(key, text), *name = exg_column_name(key);
	const unsigned least = key == EXG_COL_COUNT;
	enum exg_mode mode;
	uint64_t number;

	if (word && !exg_equal(word, "noisy"))
		return word;
	if (key == EXG_COL_MODE)
		exg_mode_parse(text, &mode, error);
	else if (key == EXG_COL_BOUND || key == EXG_COL_STATUS)
		exg_fail(error, "unknown %s '%.40s'; use %s", name, text,
		         key == EXG_COL_BOUND ? "exact or upper" : "ok or skipped");
	else if (exg_column_is_number(key) && (!exg_parse_unsigned(text, 10, &number) ||
	                                       number < least || number > LARGEST_COUNT))
		exg_fail(error, "bad %s '%.40s'; give a whole number from %u to %d", name, text,
		         least, LARGEST_COUNT);
	else
		return text;
	return NULL;
}

static bool read_pair(struct exg_row *header, const char **text, struct exg_buffer *value,
                      struct exg_error *error)
{
	size_t length = strcspn(*text, "= \t");
	exg_column key;

	if ((*text)[length] != '=')
		return exg_fail(error, "'%.*s' is not key=value; quote a value that has spaces",
		                (int)(length < KEY_SIZE ? length : KEY_SIZE), *text);
	if (!find_key(*text, length, &key, error))
		return false;
	if (*exg_row_get(header, key))
		return exg_fail(error, "%s is given twice", exg_column_name(key));
	exg_buffer_clear(value);
	if (!(*text = read_value(*text + length + 1, value)))
		return exg_fail(error, "%s has no closing quote", exg_column_name(key));

	const char *cell = value->length ? checked(key, value->data, error) : "";

	if (cell)
		exg_row_set(header, key, cell);
	return cell;
}

bool exg_snippet_header_parse(struct exg_row *header, const char *text, struct exg_origin at,
                              struct exg_error *error)
{
	EXG_SCOPED(buffer) value = {0};

	exg_row_reset(header, at);
	while (*(text += strspn(text, " \t")))
		if (!read_pair(header, &text, &value, error))
			return exg_fail_at(error, at, "EXG-SNIPPET: %s", error->text);
	return true;
}
