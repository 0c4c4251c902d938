#include "run/setup.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/text.h"
#include "run/cell.h"

#define USER_SPACE_END ((uint64_t)1 << 47)

static const char *const general_names[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                            "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

static const struct {
	const char *name;
	uint32_t bits;
} use_names[] = {
	{"flags", EXG_USES_FLAGS},   {"x87", EXG_USES_X87},
	{"mmx", EXG_USES_MMX},       {"xmm", EXG_USES_XMM},
	{"ymm", EXG_USES_YMM},       {"zmm", EXG_USES_ZMM},
	{"mask", EXG_USES_MASK},     {"all", EXG_USES_UNKNOWN},
	{"branch", EXG_USES_BRANCH}, {"v13-15", EXG_USES_BLOCKER_VECTORS},
};

/* A file of one register has no number after its name. */
static const struct file {
	const char *name;
	unsigned first, count, bytes;
} files[] = {
	{"v", EXG_SLOT_VECTOR, 32, 64},    {"k", EXG_SLOT_MASK, 8, 8},
	{"mm", EXG_SLOT_MMX, 8, 8},        {"st", EXG_SLOT_X87, 8, 10},
	{"rflags", EXG_SLOT_RFLAGS, 1, 8}, {"mxcsr", EXG_SLOT_MXCSR, 1, 4},
	{"fpcw", EXG_SLOT_FPCW, 1, 2},
};

void exg_setup_give(struct exg_setup *setup, unsigned slot, uint64_t value)
{
	setup->given[slot] = true;
	for (size_t at = 0; at < EXG_SLOT_BYTES; at += sizeof value)
		memcpy(setup->values[slot] + at, &value, sizeof value);
}

static bool find_general(struct exg_span name, unsigned *number)
{
	for (*number = 0; *number < EXG_COUNT(general_names); ++*number)
		if (exg_span_is(name, general_names[*number]))
			return true;
	return false;
}

/* APX's r16 to r31 start at zero, and the harness uses none of them. */
static bool is_extended_general(struct exg_span name)
{
	uint64_t number;

	return exg_span_field(&name, 'r').length == 0 && exg_span_number(name, 10, 31, &number);
}

static bool add_use(struct exg_setup *setup, struct exg_span word)
{
	unsigned number;

	if (find_general(word, &number)) {
		setup->uses |= 1u << number;
		return true;
	}
	for (size_t i = 0; i < EXG_COUNT(use_names); i++)
		if (exg_span_is(word, use_names[i].name)) {
			setup->uses |= use_names[i].bits;
			return true;
		}
	return is_extended_general(word);
}

bool exg_setup_parse_uses(struct exg_setup *setup, const char *cell, struct exg_error *error)
{
	for (struct exg_span word; exg_cell_word(&cell, &word);)
		if (!add_use(setup, word))
			return exg_cell_refuse(
				error, "uses", word,
				"a word that exg(5) lists for it, such as rax, flags or all");
	return true;
}

static bool find_slot(struct exg_span name, unsigned *slot, size_t *bytes)
{
	for (const struct file *file = files; file < files + EXG_COUNT(files); file++) {
		size_t length = strlen(file->name);
		uint64_t number = 0;

		if (name.length < length || strncasecmp(name.text, file->name, length) != 0)
			continue;
		struct exg_span digits = {name.text + length, name.length - length};

		*bytes = file->bytes;
		if (file->count == 1 ? digits.length > 0
		                     : !exg_span_number(digits, 10, file->count - 1, &number))
			return false;
		*slot = file->first + (unsigned)number;
		return true;
	}
	*bytes = sizeof(uint64_t);
	return find_general(name, slot);
}

static bool parse_value(struct exg_span digits, uint8_t *value, size_t bytes)
{
	bool repeated = digits.length > 0 && digits.text[digits.length - 1] == '*';
	size_t count = digits.length - repeated, width = (count + 1) / 2;

	memset(value, 0, EXG_SLOT_BYTES);
	for (size_t i = 0; i < count; i++) {
		int digit = exg_hex_digit(digits.text[count - 1 - i]);

		if (digit < 0 || (digit > 0 && i >= 2 * bytes))
			return false;
		if (digit > 0)
			value[i / 2] |= (uint8_t)(digit << (i % 2 * 4));
	}
	for (size_t at = width; repeated && at < bytes; at++)
		value[at] = value[at - width];
	return count > 0;
}

bool exg_setup_parse_regs(struct exg_setup *setup, const char *cell, struct exg_error *error)
{
	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		struct exg_span digits = word, name = exg_span_field(&digits, '=');
		unsigned slot;
		size_t bytes;

		if (!find_slot(name, &slot, &bytes) ||
		    !parse_value(digits, setup->values[slot], bytes))
			return exg_cell_refuse(error, "regs", word,
			                       "REGISTER=HEX, with a value that fits the register");
		setup->given[slot] = true;
	}
	return true;
}

bool exg_setup_parse_memory(struct exg_setup *setup, const char *cell, struct exg_error *error)
{
	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		struct exg_fill *fill = EXG_PUSH(&setup->memory);
		struct exg_span rest = word;

		if (!exg_span_number(exg_span_field(&rest, ':'), 16, UINT64_MAX - USER_SPACE_END,
		                     &fill->address) ||
		    !exg_span_number(exg_span_field(&rest, ':'), 10, USER_SPACE_END, &fill->size) ||
		    rest.length == 0 ||
		    !exg_buffer_add_from_hex(&fill->pattern, rest.text, rest.length))
			return exg_cell_refuse(error, "memory", word, "ADDRESS:SIZE:HEX");
	}
	return true;
}

void exg_setup_reset(struct exg_setup *setup)
{
	for (size_t i = 0; i < setup->memory.count; i++)
		exg_buffer_free(&setup->memory.items[i].pattern);
	free(setup->memory.items);
	memset(setup, 0, sizeof *setup);
}
