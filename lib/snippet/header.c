#include "snippet/snippet.h"

enum { KEY_SIZE = 32, LARGEST_COUNT = 1000000 };

enum value_kind { TEXT, MODE, POSITIVE, NUMBER, CHOICE };

static const struct key {
	exg_column column;
	enum value_kind kind;
	const char *choices[4];
} keys[] = {
	{EXG_COL_OPCODE, TEXT, {0}},
	{EXG_COL_MODE, MODE, {0}},
	{EXG_COL_SRC, TEXT, {0}},
	{EXG_COL_DST, TEXT, {0}},
	{EXG_COL_CONFIG, TEXT, {0}},
	{EXG_COL_COUNT, POSITIVE, {0}},
	{EXG_COL_VARIANT, TEXT, {0}},
	{EXG_COL_BREAKERS, NUMBER, {0}},
	{EXG_COL_NEEDS, TEXT, {0}},
	{EXG_COL_BOUND, CHOICE, {"exact", "upper"}},
	{EXG_COL_STATUS, CHOICE, {"ok", "skipped", "error"}},
	{EXG_COL_REASON, TEXT, {0}},
	{EXG_COL_NOTE, TEXT, {0}},
	{EXG_COL_NAME, TEXT, {0}},
};

const char *exg_snippet_header_get(const struct exg_snippet_header *header, exg_column column)
{
	return exg_buffer_text(&header->values[column]);
}

void exg_snippet_header_clear(struct exg_snippet_header *header)
{
	for (size_t i = 0; i < EXG_COUNT(keys); i++)
		exg_buffer_clear(&header->values[keys[i].column]);
	exg_buffer_clear(&header->values[EXG_COL_WEIGHT]);
}

void exg_snippet_header_free(struct exg_snippet_header *header)
{
	for (size_t i = 0; i < EXG_COUNT(header->values); i++)
		exg_buffer_free(&header->values[i]);
}

static const struct key *find_key(const char *text, size_t length, struct exg_error *error)
{
	char name[KEY_SIZE] = "";

	memcpy(name, text, length < KEY_SIZE ? length : KEY_SIZE - 1);
	for (size_t i = 0; i < EXG_COUNT(keys); i++)
		if (exg_equal_nocase(name, exg_column_name(keys[i].column)))
			return &keys[i];

	struct exg_suggestions nearest = {.typed = name};

	for (size_t i = 0; i < EXG_COUNT(keys); i++)
		exg_suggest(&nearest, exg_column_name(keys[i].column));
	exg_fail(error, "unknown key '%s'%s", name, exg_suggestions_text(&nearest));
	return NULL;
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

static bool respell(struct exg_buffer *value, const char *spelling)
{
	exg_buffer_clear(value);
	exg_buffer_puts(value, spelling);
	return true;
}

static bool check_value(const struct key *key, struct exg_buffer *value, struct exg_error *error)
{
	const char *text = exg_buffer_text(value), *name = exg_column_name(key->column);
	unsigned least = key->kind == POSITIVE;
	enum exg_mode mode;
	uint64_t number;

	if (key->kind == TEXT || *text == '\0')
		return true;
	if (key->kind == MODE)
		return exg_mode_parse(text, &mode, error) && respell(value, exg_mode_name(mode));
	if (key->kind == CHOICE) {
		for (const char *const *choice = key->choices; *choice; choice++)
			if (exg_equal_nocase(text, *choice))
				return respell(value, *choice);
		return exg_fail(error, "unknown %s '%.40s'; use %s or %s", name, text,
		                key->choices[0], key->choices[1]);
	}
	if (exg_parse_unsigned(text, 10, &number) && number >= least && number <= LARGEST_COUNT)
		return true;
	return exg_fail(error, "bad %s '%.40s'; give a whole number from %u to %d", name, text,
	                least, LARGEST_COUNT);
}

static bool read_pair(struct exg_snippet_header *header, const char **text, struct exg_error *error)
{
	size_t length = strcspn(*text, "= \t");

	if ((*text)[length] != '=')
		return exg_fail(error, "'%.*s' is not key=value; quote a value that has spaces",
		                (int)(length < KEY_SIZE ? length : KEY_SIZE), *text);

	const struct key *key = find_key(*text, length, error);

	if (!key)
		return false;

	struct exg_buffer *value = &header->values[key->column];

	if (value->length)
		return exg_fail(error, "%s is given twice", exg_column_name(key->column));
	*text = read_value(*text + length + 1, value);
	if (*text && check_value(key, value, error))
		return true;
	exg_buffer_clear(value);
	return !*text && exg_fail(error, "%s has no closing quote", exg_column_name(key->column));
}

bool exg_snippet_header_parse(struct exg_snippet_header *header, const char *text,
                              struct exg_origin at, struct exg_error *error)
{
	exg_snippet_header_clear(header);
	while (*(text += strspn(text, " \t")))
		if (!read_pair(header, &text, error))
			return exg_fail_at(error, at, "EXG-SNIPPET: %s", error->text);
	return true;
}
