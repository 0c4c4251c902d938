/* carried.c: what one format has no place for, and where it travels in the other. */

#include "yaml/private.h"

#define INFO_MARK "exg:"
#define NOISY "status=noisy"

static const exg_column carried_columns[] = {
	EXG_COL_SRC,    EXG_COL_DST,   EXG_COL_VARIANT, EXG_COL_SPREAD, EXG_COL_BOUND,
	EXG_COL_METHOD, EXG_COL_FLOOR, EXG_COL_RANGE,   EXG_COL_CORE,   EXG_COL_CODE,
};
bool exg_is_machine_code(const char *hex)
{
	return !hex[strspn(hex, EXG_HEX_DIGITS)] && strlen(hex) % 2 == 0;
}

void exg_info_from_row(struct exg_buffer *info, const struct exg_row *row)
{
	exg_buffer_puts(info, INFO_MARK);
	EXG_EACH_OF (column, carried_columns) {
		const char *text = exg_row_get(row, *column);

		if (!*text)
			continue;
		exg_buffer_printf(info, " %s=", exg_column_name(*column));
		exg_pairs_escape(info, text);
	}
	if (exg_equal(exg_row_get(row, EXG_COL_STATUS), "noisy"))
		exg_buffer_puts(info, " " NOISY);
}

void exg_info_to_row(const char *info, struct exg_row *row)
{
	EXG_SCOPED(buffer) text = {0};

	if (!exg_starts_with(info, INFO_MARK))
		info = "";
	EXG_EACH_OF (column, carried_columns) {
		const char *name = exg_column_name(*column);
		struct exg_pair_text pair;

		exg_buffer_clear(&text);
		if (exg_pairs_find(info, name, strlen(name), &pair))
			exg_pairs_unescape(&text, pair.value, pair.value_length);
		if (text.length || !exg_row_has(row, *column))
			exg_row_set(row, *column, exg_buffer_text(&text));
	}
	if (exg_has_word(info, NOISY) && exg_equal(exg_row_get(row, EXG_COL_STATUS), "ok"))
		exg_row_set(row, EXG_COL_STATUS, "noisy");
}
