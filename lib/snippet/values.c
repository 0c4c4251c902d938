#include "snippet/snippet.h"

#include "isa/names.h"
#include "llvm/mc.h"

static const struct slot_range {
	unsigned first_slot, count;
	bool sign_extends;
} files[EXG_FILE_COUNT] = {
	[EXG_FILE_GENERAL] = {EXG_SLOT_GENERAL, 16, false},
	[EXG_FILE_VECTOR] = {EXG_SLOT_VECTOR, 32, true},
	[EXG_FILE_MASK] = {EXG_SLOT_MASK, 8, false},
	[EXG_FILE_MMX] = {EXG_SLOT_MMX, 8, true},
	[EXG_FILE_X87] = {EXG_SLOT_X87, 8, false},
	[EXG_FILE_FLAGS] = {EXG_SLOT_RFLAGS, 1, false},
};

/* To llvm-exegesis, the value of a segment register is its base. */
static const struct {
	const char *names;
	unsigned slot, size;
} others[] = {
	{"MXCSR", EXG_SLOT_MXCSR, 4},
	{"FPCW", EXG_SLOT_FPCW, 2},
	{"FS FS_BASE", EXG_SLOT_FS_BASE, 8},
	{"GS GS_BASE", EXG_SLOT_GS_BASE, 8},
};

/* The bytes of a slot that a register's name stands for. */
struct register_part {
	unsigned slot, first, size;
	bool sign_extends;
};

unsigned exg_register_named(const char *name, struct exg_error *error)
{
	unsigned reg = exg_register_find(name + (*name == '%'));

	if (reg)
		return reg;

	struct exg_suggestions nearest = {.typed = name};

	for (unsigned other = 1; other < exg_register_count(); other++)
		if (exg_register_describe(other).file != EXG_FILE_NONE)
			exg_suggest(&nearest, exg_register_name(other));
	exg_fail(error, "unknown register '%.40s'%s", name, exg_suggestions_text(&nearest));
	return 0;
}

static bool find_part(const char *name, struct register_part *part, struct exg_error *error)
{
	unsigned number = exg_register_named(name, error);

	if (number == 0)
		return false;

	struct exg_register reg = exg_register_describe(number);
	const struct slot_range *file = &files[reg.file];

	name = exg_register_name(number);
	EXG_EACH_OF (other, others) {
		if (exg_has_word(other->names, name)) {
			*part = (struct register_part){other->slot, 0, other->size, false};
			return true;
		}
	}
	if (reg.index < file->count)
		*part = (struct register_part){file->first_slot + reg.index, reg.high_byte,
		                               reg.bits / 8, file->sign_extends};
	else if (exg_starts_with(name, "FP") && name[2] >= '0' && name[2] <= '7')
		*part = (struct register_part){EXG_SLOT_X87 + (unsigned)(name[2] - '0'), 0, 10,
		                               false};
	else
		return exg_fail(
			error, "%s cannot be given a value; exg-asm(1) lists those that can", name);
	return true;
}

const char *exg_hex_digits(const char *hex, struct exg_error *error)
{
	const char *digits = hex + (exg_starts_nocase(hex, "0x") ? 2 : 0);

	if (*digits && !digits[strspn(digits, EXG_HEX_DIGITS)])
		return digits;
	exg_fail(error, "bad value '%.40s'; write it in hex, like 2a or 0x2a", hex);
	return NULL;
}

static bool too_wide(const char *digits, const char *name, size_t size, struct exg_error *error)
{
	return exg_fail(error, "%.140s does not fit in %.40s, which holds %zu hex digits", digits,
	                name, 2 * size);
}

/* Fills size bytes; past the digits, with the digit `beyond`. */
static void read_little_endian(unsigned char *bytes, size_t size, const char *digits, size_t count,
                               int beyond)
{
	for (size_t i = 0; i < size; i++) {
		int low = 2 * i < count ? exg_hex_digit(digits[count - 1 - 2 * i]) : beyond;
		int high = 2 * i + 1 < count ? exg_hex_digit(digits[count - 2 - 2 * i]) : beyond;

		bytes[i] = (unsigned char)(high << 4 | low);
	}
}

bool exg_initial_values_define(struct exg_initial_values *values, const char *name, const char *hex,
                               struct exg_error *error)
{
	struct register_part part = {0};
	const char *digits = find_part(name, &part, error) ? exg_hex_digits(hex, error) : NULL;

	if (!digits)
		return false;

	size_t count = strlen(digits);
	struct exg_register_value *value = &values->slots[part.slot];
	bool negative = part.sign_extends && exg_hex_digit(*digits) >= 8;
	/* As in the hardware, al, ah and ax leave the rest of their register alone. */
	bool merges = values->defined[part.slot] && !value->repeats && part.size <= 2;

	if (count - strspn(digits, "0") > 2 * part.size)
		return too_wide(digits, name, part.size, error);
	if (!merges)
		*value = (struct exg_register_value){.slot = part.slot};
	read_little_endian(value->bytes + part.first, part.size, digits, count, negative ? 15 : 0);
	value->length = MAX(value->length, part.first + part.size);
	return values->defined[part.slot] = true;
}

bool exg_initial_values_fill(struct exg_initial_values *values, const char *name, const char *hex,
                             struct exg_error *error)
{
	struct register_part part = {0};
	const char *digits = find_part(name, &part, error) ? exg_hex_digits(hex, error) : NULL;

	if (!digits)
		return false;

	size_t count = strlen(digits);
	struct exg_register_value *value = &values->slots[part.slot];
	size_t whole = part.slot < EXG_SLOT_VECTOR ? 8 : part.size;

	if (part.slot >= EXG_SLOT_VECTOR && part.slot < EXG_SLOT_MASK)
		whole = EXG_SLOT_BYTES;
	if (count % 2)
		return exg_fail(error, "%.140s is not whole bytes; add a leading 0", digits);
	if (count > 2 * whole)
		return too_wide(digits, name, whole, error);
	*value = (struct exg_register_value){part.slot, .length = count / 2, .repeats = true};
	read_little_endian(value->bytes, value->length, digits, count, 0);
	return values->defined[part.slot] = true;
}

void exg_initial_values_set(struct exg_initial_values *values, unsigned slot,
                            const uint8_t bytes[EXG_SLOT_BYTES])
{
	values->defined[slot] = true;
	values->slots[slot] = (struct exg_register_value){slot, .length = EXG_SLOT_BYTES};
	memcpy(values->slots[slot].bytes, bytes, EXG_SLOT_BYTES);
}

uint64_t exg_initial_values_defined(const struct exg_initial_values *values)
{
	uint64_t defined = 0;

	for (unsigned slot = 0; slot < EXG_SLOT_MMX; slot++)
		defined |= (uint64_t)values->defined[slot] << slot;
	return defined;
}

void exg_initial_values_write(const struct exg_initial_values *values, struct exg_buffer *out)
{
	for (unsigned slot = 0; slot < EXG_SLOT_COUNT; slot++)
		if (values->defined[slot])
			exg_regs_add(out, &values->slots[slot]);
}
