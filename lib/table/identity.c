/* identity.c: what a row is a measurement of. */

#include "table/row.h"

/* FNV-1a over the text and its NUL, in any letter case. Reports store it, so it cannot change. */
#define DIGEST_START 0xcbf29ce484222325u
#define DIGEST_PRIME 0x100000001b3u

static uint64_t add_to_digest(uint64_t digest, const char *text)
{
	do
		digest = (digest ^ (unsigned)tolower((unsigned char)*text)) * DIGEST_PRIME;
	while (*text++);
	return digest;
}

uint64_t exg_row_code(const struct exg_row *row)
{
	static const exg_column setup[] = {EXG_COL_REGS,    EXG_COL_MEMORY,  EXG_COL_FIXUPS,
	                                   EXG_COL_ADDRESS, EXG_COL_HELPERS, EXG_COL_LOOP};
	const char *hex = exg_row_get(row, EXG_COL_HEX);
	const char *body = *hex ? hex : exg_row_get(row, EXG_COL_ASM);
	uint64_t digest;

	if (!*hex && exg_parse_unsigned(exg_row_get(row, EXG_COL_CODE), 16, &digest))
		return digest;
	if (!*body)
		return 0;
	digest = add_to_digest(DIGEST_START, body);
	for (size_t i = 0; i < EXG_COUNT(setup); i++)
		digest = add_to_digest(digest, exg_row_get(row, setup[i]));
	return digest;
}

uint64_t exg_row_identifying_code(const struct exg_row *row)
{
	bool is_generated = *exg_row_get(row, EXG_COL_OPCODE) && !*exg_row_get(row, EXG_COL_NAME) &&
	                    !*exg_row_get(row, EXG_COL_CODE);

	return is_generated ? 0 : exg_row_code(row);
}

void exg_row_identity(const struct exg_row *row, struct exg_buffer *key)
{
	static const exg_column labels[] = {EXG_COL_NAME, EXG_COL_MODE, EXG_COL_CONFIG};
	static const exg_column parts_of_config[] = {EXG_COL_SRC, EXG_COL_DST, EXG_COL_VARIANT};
	uint64_t code = exg_row_identifying_code(row);

	for (const char *at = exg_row_get(row, EXG_COL_OPCODE); *at; at++)
		exg_buffer_putc(key, (char)toupper((unsigned char)*at));
	EXG_EACH_OF (label, labels) {
		exg_buffer_putc(key, '\0');
		exg_buffer_puts(key, exg_row_get(row, *label));
	}
	/* A table that was cut down to fewer columns may have these and no config. */
	for (size_t i = 0; i < EXG_COUNT(parts_of_config); i++) {
		exg_buffer_putc(key, '\0');
		if (!*exg_row_get(row, EXG_COL_CONFIG))
			exg_buffer_puts(key, exg_row_get(row, parts_of_config[i]));
	}
	exg_buffer_putc(key, '\0');
	exg_buffer_add(key, &code, sizeof code);
}
