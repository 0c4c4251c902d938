#include "isa/names.h"

enum { LONGEST_WORD = 95 };

static const char no_register[] = "%noreg";

void exg_exact_write(const struct exg_inst *inst, struct exg_buffer *out)
{
	exg_buffer_puts(out, exg_opcode_name(inst->opcode));
	for (unsigned i = 0; i < inst->operand_count; i++) {
		int64_t value = inst->operands[i].value;
		double real;

		exg_buffer_putc(out, ' ');
		switch (inst->operands[i].kind) {
		case EXG_OPERAND_REGISTER:
			exg_buffer_puts(out,
			                value ? exg_register_name((unsigned)value) : no_register);
			break;
		case EXG_OPERAND_INTEGER:
			exg_buffer_printf(out, "i_0x%" PRIx64, (uint64_t)value);
			break;
		case EXG_OPERAND_DOUBLE:
			memcpy(&real, &value, sizeof real);
			exg_buffer_printf(out, "f_%a", real);
			break;
		}
	}
}

void exg_put_byte_directive(const void *bytes, size_t size, struct exg_buffer *out)
{
	for (size_t i = 0; i < size; i++)
		exg_buffer_printf(out, "%s0x%02x", i ? ", " : ".byte ",
		                  ((const uint8_t *)bytes)[i]);
}

static bool parse_integer(const char *digits, int64_t *value)
{
	bool negative = *digits == '-';
	uint64_t magnitude;

	if (!exg_parse_unsigned(digits + negative, 16, &magnitude))
		return false;
	*value = (int64_t)(negative ? -magnitude : magnitude);
	return true;
}

static bool parse_double(const char *digits, int64_t *bits)
{
	char *end;
	double real = strtod(digits, &end);

	memcpy(bits, &real, sizeof real);
	return end != digits && *end == '\0';
}

static enum exg_exact_result parse_operand(const char *word, struct exg_operand *operand,
                                           struct exg_error *error)
{
	bool understood = !exg_equal(word, "INVALID");

	*operand = (struct exg_operand){EXG_OPERAND_REGISTER, 0};
	if (exg_starts_with(word, "i_")) {
		operand->kind = EXG_OPERAND_INTEGER;
		understood =
			exg_starts_with(word, "i_0x") && parse_integer(word + 4, &operand->value);
	} else if (exg_starts_with(word, "f_")) {
		operand->kind = EXG_OPERAND_DOUBLE;
		understood = parse_double(word + 2, &operand->value);
	} else if (understood && !exg_equal(word, no_register)) {
		operand->value = exg_register_find(word);
		if (operand->value == 0) {
			exg_fail(error, "unknown register '%s'", word);
			return EXG_EXACT_UNKNOWN_NAME;
		}
	}
	if (understood)
		return EXG_EXACT_OK;
	exg_fail(error, "bad operand '%s'; write a register, %%noreg, or a number like i_0x1",
	         word);
	return EXG_EXACT_MALFORMED;
}

/* Copies the next word, cut to fit, and steps over it. */
static bool next_word(const char **text, const char *end, char word[LONGEST_WORD + 1])
{
	size_t length = 0;

	while (*text < end && (**text == ' ' || **text == '\t'))
		++*text;
	for (; *text < end && **text != ' ' && **text != '\t'; ++*text)
		if (length < LONGEST_WORD)
			word[length++] = **text;
	word[length] = '\0';
	return length > 0;
}

enum exg_exact_result exg_exact_parse(const char *text, size_t length, struct exg_inst *inst,
                                      struct exg_error *error)
{
	const char *end = text + length;
	char word[LONGEST_WORD + 1];
	enum exg_exact_result result = EXG_EXACT_OK;

	*inst = (struct exg_inst){0};
	if (!next_word(&text, end, word)) {
		exg_fail(error, "empty instruction; write an opcode and its operands");
		return EXG_EXACT_MALFORMED;
	}
	if (!exg_opcode_find(word, &inst->opcode)) {
		exg_opcode_unknown(word, error);
		return EXG_EXACT_UNKNOWN_NAME;
	}
	while (result == EXG_EXACT_OK && next_word(&text, end, word)) {
		if (inst->operand_count == EXG_MAX_OPERANDS) {
			exg_fail(error, "more than %d operands", EXG_MAX_OPERANDS);
			return EXG_EXACT_MALFORMED;
		}
		result = parse_operand(word, &inst->operands[inst->operand_count++], error);
	}
	return result;
}
