#include "job/code.h"

void exg_code_add(struct exg_code *code, const void *bytes, size_t length)
{
	exg_buffer_add(&code->bytes, bytes, length);
}

void exg_code_append(struct exg_code *code, const struct exg_code *more)
{
	for (size_t i = 0; i < more->fixups.count; i++) {
		struct exg_code_fixup *fixup = EXG_PUSH(&code->fixups);

		*fixup = more->fixups.items[i];
		fixup->offset += code->bytes.length;
	}
	exg_code_add(code, exg_buffer_text(&more->bytes), more->bytes.length);
}

void exg_code_add_nops(struct exg_code *code, size_t count)
{
	static const uint8_t nop[] = {0x0f, 0x1f, 0x40, 0x00};

	while (count--)
		exg_code_add(code, nop, sizeof nop);
}

static bool fits(uint64_t value, const struct exg_code_fixup *fixup)
{
	uint64_t half = (uint64_t)1 << (8 * fixup->size - 1);

	if (fixup->size == sizeof value)
		return true;
	return value + half < 2 * half || (!fixup->relative && value < 2 * half);
}

bool exg_code_place(const struct exg_code *code, uint8_t *copy, uint64_t address)
{
	memcpy(copy, exg_buffer_text(&code->bytes), code->bytes.length);
	EXG_EACH (fixup, &code->fixups) {
		uint64_t value = fixup->target - (fixup->relative ? address + fixup->offset : 0);

		if (fixup->offset + fixup->size > code->bytes.length)
			continue;
		if (!fits(value, fixup))
			return false;
		memcpy(copy + fixup->offset, &value, fixup->size);
	}
	return true;
}

void exg_code_clear(struct exg_code *code)
{
	exg_buffer_clear(&code->bytes);
	code->fixups.count = 0;
}

void exg_code_free(struct exg_code *code)
{
	exg_buffer_free(&code->bytes);
	free(code->fixups.items);
	*code = (struct exg_code){0};
}
