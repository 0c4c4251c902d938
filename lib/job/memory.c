#include "job/columns.h"

#define RANDOM_PATTERN "random"

void exg_memory_add(struct exg_buffer *cell, uint64_t address, uint64_t size, const void *pattern,
                    size_t pattern_length)
{
	exg_buffer_join(cell, " ", "%" PRIx64 ":%" PRIu64 ":%s", address, size,
	                pattern_length ? "" : RANDOM_PATTERN);
	if (pattern_length)
		exg_buffer_put_hex(cell, pattern, pattern_length);
}

static bool read_fill(struct exg_fill *fill, struct exg_span word)
{
	return exg_span_number(exg_span_field(&word, ':'), 16, UINT64_MAX - EXG_JOB_FILL_BYTES,
	                       &fill->address) &&
	       exg_span_number(exg_span_field(&word, ':'), 10, UINT64_MAX, &fill->size) &&
	       word.length > 0 &&
	       (exg_span_is(word, RANDOM_PATTERN) ||
	        exg_buffer_add_from_hex(&fill->pattern, word.text, word.length));
}

bool exg_memory_read(struct exg_setup *setup, const char *cell, struct exg_error *error)
{
	if (strlen(cell) > EXG_JOB_MEMORY_TEXT)
		return exg_fail(error, "memory: the cell has %zu characters; the limit is %d MiB",
		                strlen(cell), EXG_JOB_MEMORY_TEXT >> 20);
	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		struct exg_fill *fill = EXG_PUSH(&setup->memory);

		if (!read_fill(fill, word))
			return exg_cell_refuse(error, "memory", word,
			                       "ADDRESS:SIZE:HEX or ADDRESS:SIZE:random");
		if (fill->size > EXG_JOB_FILL_BYTES)
			return exg_fail(error,
			                "memory: a block of %" PRIu64 " bytes; the limit is %d GiB",
			                fill->size, EXG_JOB_FILL_BYTES >> 30);
	}
	return true;
}

bool exg_address_read(struct exg_setup *setup, const char *cell, struct exg_error *error)
{
	return !*cell || exg_parse_unsigned(cell, 16, &setup->address) ||
	       exg_cell_refuse(error, "address", exg_span_of(cell), "a hex number");
}
