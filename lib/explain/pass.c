/* The instructions of one pass through a row's loop, in the order that they run. */

#include "explain/private.h"
#include "job/columns.h"

enum { DEEPEST_CALLS = 8 };

void exg_pass_add(struct exg_pass *pass, const struct exg_instruction *instruction,
                  struct exg_step step)
{
	/* The room doubles whenever the count reaches a power of two. */
	if (!(pass->count & (pass->count - 1))) {
		pass->instructions = exg_realloc(pass->instructions, 2 * pass->count + 1,
		                                 sizeof *pass->instructions);
		pass->steps = exg_realloc(pass->steps, 2 * pass->count + 1, sizeof *pass->steps);
	}
	pass->instructions[pass->count] = *instruction;
	pass->steps[pass->count++] = step;
}

static bool refuse_length(struct exg_error *error)
{
	return exg_fail(error, "more than %d instructions are too many to explain",
	                EXG_MAX_PASS_STEPS);
}

static void resolve_symbol(struct exg_instruction *instruction, const struct exg_code *code)
{
	const uint64_t end = exg_instruction_end(instruction);

	EXG_EACH (fixup, &code->fixups)
		if (fixup->offset >= instruction->address && fixup->offset < end &&
		    exg_memory_reference(instruction))
			instruction->symbol =
				fixup->target + (fixup->relative ? end - fixup->offset : 0);
}

/* Of conditional branches, only the one that closes the code is taken. */
static bool decode(struct exg_pass *pass, struct exg_target *target, const struct exg_code *code,
                   struct exg_error *error)
{
	struct exg_instruction instruction;

	for (size_t at = 0, count = 0; at < code->bytes.length; at += instruction.size) {
		if (count++ == EXG_MAX_PASS_STEPS)
			return refuse_length(error);
		if (!exg_instruction_decode(&instruction, target, code->bytes.data + at,
		                            code->bytes.length - at, at))
			return exg_fail(error, "the bytes at offset %zu are no instruction", at);
		resolve_symbol(&instruction, code);

		const enum exg_flow flow = instruction.opcode->flow;
		const bool taken = flow == EXG_BRANCH ? at + instruction.size == code->bytes.length
		                                      : flow != EXG_STRAIGHT;

		exg_pass_add(pass, &instruction, (struct exg_step){.runs = 1, .taken = taken});
	}
	return true;
}

bool exg_pass_add_hex(struct exg_pass *pass, struct exg_target *target, const char *column,
                      const char *hex, const char *fixups, struct exg_error *error)
{
	EXG_SCOPED(code) code = {0};

	return exg_hex_read(&code, column, hex, error) && exg_fixups_read(&code, fixups, error) &&
	       (code.bytes.length ||
	        exg_fail(error, "the row has no code in its %s column", column)) &&
	       decode(pass, target, &code, error);
}

/* An object's branches have no labels, and a bare number would read as an address. The one that
 * closes the loop has been aimed at the next pass. */
static void show_distance(const struct exg_instruction *branch, bool closes,
                          struct exg_buffer *text)
{
	const char *last_word = strrchr(exg_buffer_text(text), ' ');
	const int64_t distance = (int64_t)(exg_branch_target(branch) - branch->address);

	if (!last_word || last_word[1 + strspn(last_word + 1, "-0123456789")])
		return;
	exg_buffer_truncate(text, (size_t)(last_word - text->data));
	if (closes && distance == branch->size)
		exg_buffer_puts(text, " head");
	else
		exg_buffer_printf(text, " .%+" PRId64, distance);
}

/* The asm column has the labels and symbols that the bytes have lost. */
static void take_texts(struct exg_pass *pass, struct exg_target *target, const char *cell)
{
	size_t items = *cell != '\0';

	for (const char *at = cell; (at = strstr(at, "; ")); at++)
		items++;
	for (size_t i = 0; i < pass->count; i++) {
		const char *end = i + 1 < items ? strstr(cell, "; ") : strchr(cell, '\0');
		struct exg_buffer text = {0};

		if (items == pass->count)
			exg_buffer_add(&text, cell, (size_t)(end - cell));
		else
			exg_instruction_print(target, &pass->instructions[i], &text);
		if (pass->instructions[i].opcode->target_operand >= 0)
			show_distance(&pass->instructions[i], i + 1 == pass->count, &text);
		pass->steps[i].text = text.data;
		cell = *end ? end + strlen("; ") : end;
	}
}

static bool read_registers(struct exg_known_registers *registers, const char *cell,
                           struct exg_error *error)
{
	struct exg_register_value value;
	enum exg_read result;

	while ((result = exg_regs_next(&cell, &value, error)) == EXG_READ_OK) {
		const unsigned number = value.slot - EXG_SLOT_GENERAL;

		if (number >= EXG_COUNT(registers->values))
			continue;
		memcpy(&registers->values[number], value.bytes, sizeof(uint64_t));
		registers->known |= 1u << number;
	}
	return result == EXG_READ_END;
}

/* The instruction that a direct branch leads to; past the last if it leaves the code. */
static size_t target_of(const struct exg_pass *code, const struct exg_instruction *branch)
{
	size_t at = 0;

	while (at < code->count && code->instructions[at].address != exg_branch_target(branch))
		at++;
	return at;
}

/* Puts the instructions of a snippet in the order of one path: through calls and forward jumps, and
 * past conditional branches. A captured row is in that order already. */
static bool follow_path(struct exg_pass *pass, struct exg_error *error)
{
	struct exg_pass code = *pass;
	size_t returns[DEEPEST_CALLS], depth = 0, at = 0;

	*pass = (struct exg_pass){.registers = code.registers};
	while (at < code.count && pass->count < EXG_MAX_PASS_STEPS) {
		const struct exg_instruction *instruction = &code.instructions[at];
		const enum exg_flow flow = instruction->opcode->flow;
		struct exg_step step = code.steps[at++];

		step.text = exg_strdup(step.text);
		exg_pass_add(pass, instruction, step);
		if (flow == EXG_RETURN && depth) {
			at = returns[--depth];
		} else if (flow == EXG_CALL && depth < DEEPEST_CALLS &&
		           target_of(&code, instruction) < code.count) {
			returns[depth++] = at;
			at = target_of(&code, instruction);
		} else if (flow == EXG_JUMP && target_of(&code, instruction) >= at) {
			at = target_of(&code, instruction);
		}
	}

	const bool whole = at >= code.count;

	exg_pass_free(&code);
	return whole || refuse_length(error);
}

bool exg_pass_read_code(struct exg_pass *pass, struct exg_target *target, const struct exg_row *row,
                        struct exg_error *error)
{
	if (!exg_pass_add_hex(pass, target, "hex", exg_row_get(row, EXG_COL_HEX),
	                      exg_row_get(row, EXG_COL_FIXUPS), error) ||
	    !read_registers(&pass->registers, exg_row_get(row, EXG_COL_REGS), error))
		return false;
	take_texts(pass, target, exg_row_get(row, EXG_COL_ASM));
	pass->captured = *exg_row_get(row, EXG_COL_TYPICAL) || *exg_row_get(row, EXG_COL_ADDRESSES);
	pass->registers.has_one_pointer = !pass->captured && !*exg_row_get(row, EXG_COL_MEMORY);
	if (!pass->captured && !follow_path(pass, error))
		return false;
	pass->path = pass->detour_end = pass->count;
	return true;
}

void exg_pass_free(struct exg_pass *pass)
{
	for (size_t i = 0; i < pass->count; i++)
		free(pass->steps[i].text);
	free(pass->instructions);
	free(pass->steps);
	free(pass->meetings.items);
	*pass = (struct exg_pass){0};
}
