#include "job/columns.h"

static const char *const general_names[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                            "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

static const struct {
	const char *name;
	uint32_t bit;
} use_names[] = {
	{"flags", EXG_USES_FLAGS},   {"x87", EXG_USES_X87},
	{"mmx", EXG_USES_MMX},       {"xmm", EXG_USES_XMM},
	{"ymm", EXG_USES_YMM},       {"zmm", EXG_USES_ZMM},
	{"mask", EXG_USES_MASK},     {"v13-15", EXG_USES_BLOCKER_VECTORS},
	{"branch", EXG_USES_BRANCH}, {"all", EXG_USES_ALL},
};

/* A file of one register has no number after its name. */
static const struct register_file {
	const char *name;
	unsigned first, count, bytes;
} files[] = {
	{"v", EXG_SLOT_VECTOR, 32, 64},    {"k", EXG_SLOT_MASK, 8, 8},
	{"mm", EXG_SLOT_MMX, 8, 8},        {"st", EXG_SLOT_X87, 8, 10},
	{"rflags", EXG_SLOT_RFLAGS, 1, 8}, {"mxcsr", EXG_SLOT_MXCSR, 1, 4},
	{"fpcw", EXG_SLOT_FPCW, 1, 2},     {"fs", EXG_SLOT_FS_BASE, 1, 8},
	{"gs", EXG_SLOT_GS_BASE, 1, 8},
};

/* NULL for a general register. */
static const struct register_file *file_of(unsigned slot)
{
	for (const struct register_file *file = files; file < files + EXG_COUNT(files); file++)
		if (slot - file->first < file->count)
			return file;
	return NULL;
}

static size_t bytes_of(unsigned slot)
{
	const struct register_file *file = file_of(slot);

	return file ? file->bytes : sizeof(uint64_t);
}

void exg_slot_name(struct exg_buffer *text, unsigned slot)
{
	const struct register_file *file = file_of(slot);

	exg_buffer_puts(text, file ? file->name : general_names[slot % EXG_COUNT(general_names)]);
	if (file && file->count > 1)
		exg_buffer_printf(text, "%u", slot - file->first);
}

void exg_regs_add(struct exg_buffer *cell, const struct exg_register_value *value)
{
	uint8_t reversed[EXG_SLOT_BYTES];
	size_t length = value->length;

	while (!value->repeats && length > 1 && value->bytes[length - 1] == 0)
		length--;
	for (size_t i = 0; i < length; i++)
		reversed[i] = value->bytes[length - 1 - i];
	exg_buffer_separate(cell, " ");
	exg_slot_name(cell, value->slot);
	exg_buffer_putc(cell, '=');
	exg_buffer_put_hex(cell, reversed, length);
	if (value->repeats)
		exg_buffer_putc(cell, '*');
}

void exg_uses_add(struct exg_buffer *cell, uint32_t uses)
{
	for (unsigned i = 0; i < EXG_COUNT(general_names); i++)
		if (uses & 1u << i)
			exg_buffer_put_item(cell, " ", general_names[i]);
	EXG_EACH_OF (name, use_names)
		if (uses & name->bit)
			exg_buffer_put_item(cell, " ", name->name);
}

bool exg_general_find(struct exg_span name, unsigned *number)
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

static bool read_use(uint32_t *uses, struct exg_span word)
{
	unsigned number;

	if (exg_general_find(word, &number)) {
		*uses |= 1u << number;
		return true;
	}
	EXG_EACH_OF (name, use_names)
		if (exg_span_is(word, name->name)) {
			*uses |= name->bit == EXG_USES_ALL ? EXG_USES_UNKNOWN : name->bit;
			return true;
		}
	return is_extended_general(word);
}

bool exg_uses_read(uint32_t *uses, const char *cell, struct exg_error *error)
{
	for (struct exg_span word; exg_cell_word(&cell, &word);)
		if (!read_use(uses, word))
			return exg_cell_refuse(
				error, "uses", word,
				"a word that exg(5) lists for it, such as rax, flags or all");
	return true;
}

static bool find_slot(struct exg_span name, unsigned *slot)
{
	for (const struct register_file *file = files; file < files + EXG_COUNT(files); file++) {
		size_t length = strlen(file->name);
		uint64_t number = 0;

		if (name.length < length || strncasecmp(name.text, file->name, length) != 0)
			continue;
		struct exg_span digits = {name.text + length, name.length - length};

		if (file->count == 1 ? digits.length > 0
		                     : !exg_span_number(digits, 10, file->count - 1, &number))
			return false;
		*slot = file->first + (unsigned)number;
		return true;
	}
	return exg_general_find(name, slot);
}

static bool read_digits(struct exg_span digits, struct exg_register_value *value)
{
	size_t room = bytes_of(value->slot);

	value->repeats = digits.length > 0 && digits.text[digits.length - 1] == '*';
	size_t count = digits.length - value->repeats;

	value->length = MIN((count + 1) / 2, room);
	memset(value->bytes, 0, sizeof value->bytes);
	for (size_t i = 0; i < count; i++) {
		int digit = exg_hex_digit(digits.text[count - 1 - i]);

		if (digit < 0 || (digit > 0 && i >= 2 * room))
			return false;
		if (digit > 0)
			value->bytes[i / 2] |= (uint8_t)(digit << (i % 2 * 4));
	}
	return count > 0;
}

enum exg_read exg_regs_next(const char **cell, struct exg_register_value *value,
                            struct exg_error *error)
{
	struct exg_span word;

	if (!exg_cell_word(cell, &word))
		return EXG_READ_END;
	struct exg_span digits = word, name = exg_span_field(&digits, '=');

	if (find_slot(name, &value->slot) && read_digits(digits, value))
		return EXG_READ_OK;
	exg_cell_refuse(error, "regs", word, "REGISTER=HEX, with a value that fits the register");
	return EXG_READ_FAILED;
}

bool exg_regs_read(struct exg_setup *setup, const char *cell, struct exg_error *error)
{
	struct exg_register_value value;
	enum exg_read status;

	while ((status = exg_regs_next(&cell, &value, error)) == EXG_READ_OK) {
		uint8_t *bytes = memcpy(setup->values[value.slot], value.bytes, sizeof value.bytes);

		for (size_t at = value.length, end = bytes_of(value.slot);
		     value.repeats && at < end; at++)
			bytes[at] = bytes[at - value.length];
		setup->given[value.slot] = true;
	}
	return status == EXG_READ_END;
}
