#include "job/columns.h"

static bool read_digits(struct exg_code *code, const char *column, struct exg_span digits,
                        struct exg_error *error)
{
	exg_code_clear(code);
	if (digits.length / 2 > EXG_JOB_CODE_BYTES)
		return exg_fail(error, "%s: %zu bytes of code; the limit is %d KiB", column,
		                digits.length / 2, EXG_JOB_CODE_BYTES >> 10);
	return exg_buffer_add_from_hex(&code->bytes, digits.text, digits.length) ||
	       exg_cell_refuse(error, column, digits, "pairs of hex digits");
}

bool exg_hex_read(struct exg_code *code, const char *column, const char *cell,
                  struct exg_error *error)
{
	return read_digits(code, column, exg_span_of(cell), error);
}

void exg_fixups_add(struct exg_buffer *cell, struct exg_code_fixup fixup)
{
	exg_buffer_join(cell, " ", "%zu:%zu:%s:%" PRIx64, fixup.offset, fixup.size,
	                fixup.relative ? "rel" : "abs", fixup.target);
}

static bool read_fixup(struct exg_span word, size_t code_size, struct exg_code_fixup *fixup)
{
	uint64_t offset, size;

	if (!exg_span_number(exg_span_field(&word, ':'), 10, code_size, &offset) ||
	    !exg_span_number(exg_span_field(&word, ':'), 10, sizeof(uint64_t), &size))
		return false;
	struct exg_span kind = exg_span_field(&word, ':');

	*fixup = (struct exg_code_fixup){offset, size, exg_span_is(kind, "rel"), 0};
	return size > 0 && offset + size <= code_size &&
	       (fixup->relative || exg_span_is(kind, "abs")) &&
	       exg_span_number(word, 16, UINT64_MAX, &fixup->target);
}

bool exg_fixups_read(struct exg_code *code, const char *cell, struct exg_error *error)
{
	for (struct exg_span word; exg_cell_word(&cell, &word);)
		if (!read_fixup(word, code->bytes.length, EXG_PUSH(&code->fixups)))
			return exg_cell_refuse(error, "fixups", word,
			                       "OFFSET:SIZE:abs|rel:TARGET, inside the code");
	return true;
}

void exg_helpers_add(struct exg_buffer *cell, bool unit, uint64_t links, uint64_t times,
                     const void *code, size_t length)
{
	exg_buffer_join(cell, " ", "%s:%" PRIu64 ":%" PRIu64 ":", unit ? "unit" : "chain", links,
	                times);
	exg_buffer_put_hex(cell, code, length);
}

static bool read_helper(struct exg_helper_loop *helper, struct exg_span word,
                        struct exg_error *error)
{
	struct exg_span rest = word, kind = exg_span_field(&rest, ':');
	uint64_t links, times;

	helper->unit = exg_span_is(kind, "unit");
	if ((!helper->unit && !exg_span_is(kind, "chain")) ||
	    !exg_span_number(exg_span_field(&rest, ':'), 10, EXG_JOB_INSTRUCTIONS, &links) ||
	    links == 0 ||
	    !exg_span_number(exg_span_field(&rest, ':'), 10, EXG_JOB_INSTRUCTIONS, &times) ||
	    !rest.length)
		return exg_cell_refuse(error, "helpers", word, "chain|unit:LINKS:TIMES:HEX");
	helper->links = (unsigned)links;
	helper->times = (unsigned)times;
	return read_digits(&helper->code, "helpers", rest, error);
}

bool exg_helpers_read(struct exg_helper_loops *helpers, const char *cell, struct exg_error *error)
{
	helpers->count = 0;
	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		if (helpers->count == EXG_JOB_HELPERS)
			return exg_fail(error, "helpers: more than %d", EXG_JOB_HELPERS);
		if (!read_helper(EXG_PUSH(helpers), word, error))
			return false;
	}
	return true;
}

void exg_helpers_free(struct exg_helper_loops *helpers)
{
	for (size_t i = 0; i < helpers->capacity; i++)
		exg_code_free(&helpers->items[i].code);
	free(helpers->items);
	*helpers = (struct exg_helper_loops){0};
}
