#include "table/columns.h"

#define TEXT(constant, name) {name, false},
#define NUMBER(constant, name) {name, true},
static const struct {
	const char *name;
	bool is_number;
} declared[] = {EXG_STREAM_COLUMNS(TEXT, NUMBER) EXG_ANSWER_COLUMNS(TEXT, NUMBER)};

static struct exg_map numbers; /* of the names in lower case */
static EXG_LIST(char *) spellings;

static const struct exg_buffer *lower_case(const char *name)
{
	static struct exg_buffer folded;

	exg_buffer_clear(&folded);
	exg_buffer_put_cased(&folded, name, strlen(name), tolower);
	return &folded;
}

static exg_column add(const char *name)
{
	const struct exg_buffer *key = lower_case(name);
	size_t number = exg_map_add(&numbers, key->data, key->length);

	if (number == spellings.count)
		*EXG_PUSH(&spellings) = exg_strdup(name);
	return (exg_column)number;
}

static void add_declared_names(void)
{
	for (size_t i = spellings.count; i < EXG_DECLARED_COLUMN_COUNT; i++)
		add(declared[i].name);
}

exg_column exg_column_named(const char *name)
{
	add_declared_names();
	return add(name);
}

bool exg_column_find(const char *name, exg_column *column)
{
	add_declared_names();

	const struct exg_buffer *key = lower_case(name);
	size_t number;

	if (!exg_map_find(&numbers, key->data, key->length, &number))
		return false;
	*column = (exg_column)number;
	return true;
}

const char *exg_column_name(exg_column column)
{
	return column < EXG_DECLARED_COLUMN_COUNT ? declared[column].name : spellings.items[column];
}

bool exg_column_is_number(exg_column column)
{
	return column < EXG_DECLARED_COLUMN_COUNT && declared[column].is_number;
}

bool exg_column_list_has(const struct exg_column_list *list, exg_column column)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i] == column)
			return true;
	return false;
}
