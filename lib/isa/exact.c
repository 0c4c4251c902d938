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

/* "i_0x2a", "i_0x-1" or "f_0x1p+0" */
static bool parse_number(const char *word, struct exg_operand *operand)
{
	const bool negative = exg_starts_with(word, "i_0x-");
	uint64_t magnitude;
	char *end;

	if (*word == 'f') {
		operand->kind = EXG_OPERAND_DOUBLE;
		memcpy(&operand->value, &(double){strtod(word + 2, &end)}, sizeof(double));
		return end != word + 2 && *end == '\0';
	}
	if (!exg_starts_with(word, "i_0x") ||
	    !exg_parse_unsigned(word + 4 + negative, 16, &magnitude))
		return false;
	*operand = (struct exg_operand){EXG_OPERAND_INTEGER,
	                                (int64_t)(negative ? -magnitude : magnitude)};
	return true;
}

static enum exg_exact_result parse_operand(const char *word, struct exg_operand *operand,
                                           struct exg_error *error)
{
	const bool is_number = exg_starts_with(word, "i_") || exg_starts_with(word, "f_");

	if (is_number ? !parse_number(word, operand) : exg_equal(word, "INVALID")) {
		exg_fail(error,
		         "bad operand '%s'; write a register, %%noreg, or a number like i_0x1",
		         word);
		return EXG_EXACT_MALFORMED;
	}
	if (is_number || exg_equal(word, no_register) || (operand->value = exg_register_find(word)))
		return EXG_EXACT_OK;
	exg_fail(error, "unknown register '%s'", word);
	return EXG_EXACT_UNKNOWN_NAME;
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
