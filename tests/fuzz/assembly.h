/* assembly.h: what the fuzzers of exg-asm's input share. */
#ifndef EXG_TESTS_FUZZ_ASSEMBLY_H
#define EXG_TESTS_FUZZ_ASSEMBLY_H

#include "asm/assemble.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline struct exg_target *any_target(void)
{
	static struct exg_target *target;
	struct exg_error error;

	if (!target && !(target = exg_target_open("znver3", NULL, &error)))
		abort();
	return target;
}

/* exg-run writes through both without looking. */
static inline void check_sizes_and_fixups(const struct exg_row *row)
{
	size_t length = strlen(exg_row_get(row, EXG_COL_HEX)) / 2, sum = 0;
	char *end;

	for (const char *at = exg_row_get(row, EXG_COL_SIZES); *at; at = end)
		sum += strtoul(at, &end, 10);
	if (sum != length || (length == 0 && exg_equal(exg_row_get(row, EXG_COL_STATUS), "ok")))
		abort();
	for (const char *at = exg_row_get(row, EXG_COL_FIXUPS); *at; at = strchrnul(end, ' ')) {
		size_t offset = strtoul(at, &end, 10);

		if (offset + strtoul(end + 1, &end, 10) > length)
			abort();
	}
}

static inline void encode_all(const uint8_t *data, size_t size, bool hex)
{
	struct exg_assembler *assembler = exg_assembler_open_input(
		any_target(), (struct exg_assembler_options){EXG_SYNTAX_AUTO, .hex = hex},
		exg_input_from_memory("fuzz", data, size));
	struct exg_error error;

	while (exg_assembler_next(assembler, &error) == EXG_READ_OK) {
		exg_assembler_snippet(assembler);
		check_sizes_and_fixups(exg_assembler_encode(assembler).row);
	}
	exg_assembler_close(assembler);
}

#endif
