#include "explain/pass.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "job/loops.h"
#include "job/registers.h"

enum { DEEPEST_CALLS = 8 };

static bool is_direct(const struct exg_step *step)
{
	return step->info.operand_count && step->info.operands[0].role == EXG_ROLE_BRANCH_TARGET;
}

/* The asm column has the labels and symbols that the bytes have lost. */
static void take_texts(struct exg_pass *pass, const char *cell)
{
	size_t items = *cell != '\0';

	for (const char *at = cell; (at = strstr(at, "; ")); at++)
		items++;
	for (size_t i = 0; items == pass->count && i < items; i++) {
		const char *end = i + 1 < items ? strstr(cell, "; ") : strchr(cell, '\0');

		free(pass->items[i].text);
		pass->items[i].text = exg_strndup(cell, (size_t)(end - cell));
		cell = *end ? end + strlen("; ") : end;
	}
}

/* An object's branches have no labels, and a bare number would read as an address. The
 * one that closes the loop has been aimed at the next pass. */
static void show_distance(struct exg_step *step, bool closes)
{
	const char *last_word = strrchr(step->text, ' ');
	struct exg_buffer text = {0};

	if (!is_direct(step) || !last_word || last_word[1 + strspn(last_word + 1, "-0123456789")])
		return;
	exg_buffer_add(&text, step->text, (size_t)(last_word - step->text));
	if (closes && step->inst.operands[0].value == 0)
		exg_buffer_puts(&text, " head");
	else
		exg_buffer_printf(&text, " .%+" PRId64,
		                  step->inst.operands[0].value +
		                          (int64_t)(step->end - step->start));
	free(step->text);
	step->text = text.data;
}

static bool read_registers(struct exg_pass *pass, const char *cell, struct exg_error *error)
{
	struct exg_register_value value;
	enum exg_read result;

	while ((result = exg_regs_next(&cell, &value, error)) == EXG_READ_OK) {
		const unsigned number = value.slot - EXG_SLOT_GENERAL;

		if (number >= EXG_GENERAL_REGISTERS)
			continue;
		memcpy(&pass->registers.values[number], value.bytes, sizeof(uint64_t));
		pass->registers.known |= 1u << number;
	}
	return result == EXG_READ_END;
}

static bool refuse_length(struct exg_error *error)
{
	return exg_fail(error, "more than %d instructions are too many to explain",
	                EXG_MAX_PASS_STEPS);
}

static bool decode(struct exg_pass *pass, struct exg_target *target, const struct exg_code *code,
                   const char *column, struct exg_error *error)
{
	for (size_t at = 0; at < code->bytes.length; at = pass->items[pass->count - 1].end) {
		if (pass->count == EXG_MAX_PASS_STEPS)
			return refuse_length(error);
		if (!exg_step_decode(EXG_PUSH(pass), target, code, at))
			return exg_fail(error, "the bytes at offset %zu are no instruction", at);
	}
	return pass->count || exg_fail(error, "the row has no code in its %s column", column);
}

/* The step that a direct branch leads to; past the last if it leaves the code. */
static size_t target_of(const struct exg_pass *code, const struct exg_step *branch)
{
	const size_t target = branch->end + (size_t)branch->inst.operands[0].value;
	size_t at = 0;

	while (at < code->count && code->items[at].start != target)
		at++;
	return at;
}

/* Puts the steps of a snippet in the order of one path: through calls and forward jumps, and past
 * conditional branches. A captured row is in that order already. */
static bool follow_path(struct exg_pass *pass, struct exg_error *error)
{
	struct exg_pass code = {.items = pass->items, .count = pass->count};
	size_t returns[DEEPEST_CALLS], depth = 0, at = 0;

	pass->items = NULL;
	pass->count = pass->capacity = 0;
	while (at < code.count && pass->count < EXG_MAX_PASS_STEPS) {
		const struct exg_step *step = &code.items[at++];

		*EXG_PUSH(pass) = *step;
		pass->items[pass->count - 1].text = exg_strdup(step->text);
		if (step->info.returns && depth) {
			at = returns[--depth];
		} else if (is_direct(step) && step->info.call && depth < DEEPEST_CALLS &&
		           target_of(&code, step) < code.count) {
			returns[depth++] = at;
			at = target_of(&code, step);
		} else if (is_direct(step) && step->taken && step->info.branch &&
		           target_of(&code, step) >= at) {
			at = target_of(&code, step);
		}
	}

	const bool whole = at >= code.count;

	exg_pass_free(&code);
	return whole || refuse_length(error);
}

bool exg_pass_add_hex(struct exg_pass *pass, struct exg_target *target, const char *column,
                      const char *hex, const char *fixups, struct exg_error *error)
{
	struct exg_code code = {0};
	const bool read = exg_hex_read(&code, column, hex, error) &&
	                  exg_fixups_read(&code, fixups, error) &&
	                  decode(pass, target, &code, column, error);

	exg_code_free(&code);
	return read;
}

bool exg_pass_read(struct exg_pass *pass, struct exg_target *target, const struct exg_row *row,
                   struct exg_error *error)
{
	const bool captured = *exg_row_get(row, exg_column_named("typical"));

	if (!exg_pass_add_hex(pass, target, "hex", exg_row_get(row, EXG_COL_HEX),
	                      exg_row_get(row, EXG_COL_FIXUPS), error) ||
	    !read_registers(pass, exg_row_get(row, EXG_COL_REGS), error))
		return false;
	take_texts(pass, exg_row_get(row, EXG_COL_ASM));
	for (size_t i = 0; i < pass->count; i++)
		show_distance(&pass->items[i], i + 1 == pass->count);
	if (!captured && !follow_path(pass, error))
		return false;
	for (size_t i = 0; i < pass->count; i++)
		*EXG_PUSH(&pass->habits) =
			(struct exg_habit){.runs = 1, .taken = pass->items[i].taken};
	return true;
}

void exg_pass_add_other(struct exg_pass *pass, const struct exg_step *step, struct exg_habit habit)
{
	const size_t at = pass->habits.count;

	pass->items = exg_grow(pass->items, &pass->capacity, at + 1, sizeof *pass->items);
	pass->items[at] = *step;
	pass->items[at].text = NULL;
	*EXG_PUSH(&pass->habits) = habit;
}

void exg_pass_use_intel_syntax(struct exg_pass *pass, struct exg_target *target)
{
	for (size_t i = 0; i < pass->count; i++) {
		struct exg_buffer text = {0};

		exg_inst_print_intel(target, &pass->items[i].inst, &text);
		free(pass->items[i].text);
		pass->items[i].text = text.data;
	}
}

void exg_pass_free(struct exg_pass *pass)
{
	for (size_t i = 0; i < pass->count; i++)
		free(pass->items[i].text);
	if (pass->detour)
		exg_pass_free(pass->detour);
	free(pass->detour);
	free(pass->items);
	free(pass->habits.items);
	free(pass->meetings.items);
	*pass = (struct exg_pass){0};
}
