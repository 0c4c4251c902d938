#include "snippet/values.h"

#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "base/text.h"
#include "x86/registers.h"
#include "llvm/mc.h"

enum { VECTORS = 16, MASKS = 48, MMX = 56, X87 = 64, RFLAGS = 72, MXCSR, FPCW };

static const struct file {
	unsigned first_slot, count;
	bool sign_extends;
} files[EXG_FILE_COUNT] = {
	[EXG_FILE_GENERAL] = {0, 16, false}, [EXG_FILE_VECTOR] = {VECTORS, 32, true},
	[EXG_FILE_MASK] = {MASKS, 8, false}, [EXG_FILE_MMX] = {MMX, 8, true},
	[EXG_FILE_X87] = {X87, 8, false},    [EXG_FILE_FLAGS] = {RFLAGS, 1, false},
};

static const char *const slot_names[EXG_VALUE_SLOTS] = {
	"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi",    "rdi",   "r8",   "r9",  "r10",
	"r11", "r12", "r13", "r14", "r15", "v0",  "v1",     "v2",    "v3",   "v4",  "v5",
	"v6",  "v7",  "v8",  "v9",  "v10", "v11", "v12",    "v13",   "v14",  "v15", "v16",
	"v17", "v18", "v19", "v20", "v21", "v22", "v23",    "v24",   "v25",  "v26", "v27",
	"v28", "v29", "v30", "v31", "k0",  "k1",  "k2",     "k3",    "k4",   "k5",  "k6",
	"k7",  "mm0", "mm1", "mm2", "mm3", "mm4", "mm5",    "mm6",   "mm7",  "st0", "st1",
	"st2", "st3", "st4", "st5", "st6", "st7", "rflags", "mxcsr", "fpcw",
};

/* The bytes of a slot that a register's name stands for. */
struct part {
	unsigned slot, first, size;
	bool sign_extends;
};

static unsigned find_register(const char *name, struct exg_error *error)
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

bool exg_initial_values_check_name(const char *name, struct exg_error *error)
{
	return find_register(name, error) != 0;
}

static bool find_part(const char *name, struct part *part, struct exg_error *error)
{
	unsigned number = find_register(name, error);

	if (number == 0)
		return false;

	struct exg_register reg = exg_register_describe(number);
	const struct file *file = &files[reg.file];

	name = exg_register_name(number);
	if (reg.index < file->count)
		*part = (struct part){file->first_slot + reg.index, reg.high_byte, reg.bits / 8,
		                      file->sign_extends};
	else if (exg_equal(name, "MXCSR"))
		*part = (struct part){MXCSR, 0, 4, false};
	else if (exg_equal(name, "FPCW"))
		*part = (struct part){FPCW, 0, 2, false};
	else if (exg_starts_with(name, "FP") && name[2] >= '0' && name[2] <= '7')
		*part = (struct part){X87 + (unsigned)(name[2] - '0'), 0, 10, false};
	else
		return exg_fail(
			error, "%s cannot be given a value; exg-asm(1) lists those that can", name);
	return true;
}

const char *exg_hex_digits(const char *hex, struct exg_error *error)
{
	const char *digits = hex + (strncasecmp(hex, "0x", 2) == 0 ? 2 : 0), *end = digits;

	while (exg_hex_digit(*end) >= 0)
		end++;
	if (end > digits && *end == '\0')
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
static void spell(unsigned char *bytes, size_t size, const char *digits, size_t count, int beyond)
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
	struct part part = {0};
	const char *digits = find_part(name, &part, error) ? exg_hex_digits(hex, error) : NULL;

	if (!digits)
		return false;

	size_t count = strlen(digits);
	struct exg_value *value = &values->slots[part.slot];
	bool negative = part.sign_extends && exg_hex_digit(*digits) >= 8;
	/* As in the hardware, al, ah and ax leave the rest of their register alone. */
	bool merges = values->defined[part.slot] && !value->repeats && part.size <= 2;

	if (count - strspn(digits, "0") > 2 * part.size)
		return too_wide(digits, name, part.size, error);
	if (!merges)
		*value = (struct exg_value){0};
	spell(value->bytes + part.first, part.size, digits, count, negative ? 15 : 0);
	if (value->length < part.first + part.size)
		value->length = part.first + part.size;
	return values->defined[part.slot] = true;
}

bool exg_initial_values_fill(struct exg_initial_values *values, const char *name, const char *hex,
                             struct exg_error *error)
{
	struct part part = {0};
	const char *digits = find_part(name, &part, error) ? exg_hex_digits(hex, error) : NULL;

	if (!digits)
		return false;

	size_t count = strlen(digits);
	struct exg_value *value = &values->slots[part.slot];
	size_t whole = part.slot < VECTORS ? 8 : part.size;

	if (part.slot >= VECTORS && part.slot < MASKS)
		whole = EXG_WIDEST_VALUE;
	if (count % 2)
		return exg_fail(error, "%.140s is not whole bytes; add a leading 0", digits);
	if (count > 2 * whole)
		return too_wide(digits, name, whole, error);
	value->length = (unsigned)count / 2;
	value->repeats = true;
	spell(value->bytes, value->length, digits, count, 0);
	return values->defined[part.slot] = true;
}

static void write_value(const struct exg_value *value, struct exg_buffer *out)
{
	unsigned char reversed[EXG_WIDEST_VALUE];
	unsigned length = value->length;

	while (!value->repeats && length > 1 && value->bytes[length - 1] == 0)
		length--;
	for (unsigned i = 0; i < length; i++)
		reversed[i] = value->bytes[length - 1 - i];
	exg_buffer_put_hex(out, reversed, length);
	if (value->repeats)
		exg_buffer_putc(out, '*');
}

void exg_initial_values_write(const struct exg_initial_values *values, struct exg_buffer *out)
{
	for (unsigned slot = 0; slot < EXG_VALUE_SLOTS; slot++) {
		if (!values->defined[slot])
			continue;
		exg_buffer_separate(out, " ");
		exg_buffer_puts(out, slot_names[slot]);
		exg_buffer_putc(out, '=');
		write_value(&values->slots[slot], out);
	}
}
