#include "explain/pass.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "job/cell.h"
#include "job/loops.h"
#include "job/registers.h"

/* A load that meets a store in this share of the passes is taken to meet it in all. */
#define MOST_PASSES 0.75

enum { DEEPEST_CALLS = 8 };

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
                   struct exg_error *error)
{
	for (size_t at = 0; at < code->bytes.length; at = pass->items[pass->count - 1].end) {
		if (pass->count == EXG_MAX_PASS_STEPS)
			return refuse_length(error);
		if (!exg_step_decode(EXG_PUSH(pass), target, code, at))
			return exg_fail(error, "the bytes at offset %zu are no instruction", at);
	}
	return pass->count || exg_fail(error, "the row has no code in its hex column");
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
		const bool is_direct = step->info.operand_count &&
		                       step->info.operands[0].role == EXG_ROLE_BRANCH_TARGET;

		*EXG_PUSH(pass) = *step;
		pass->items[pass->count - 1].text = exg_strdup(step->text);
		if (step->info.returns && depth) {
			at = returns[--depth];
		} else if (is_direct && step->info.call && depth < DEEPEST_CALLS &&
		           target_of(&code, step) < code.count) {
			returns[depth++] = at;
			at = target_of(&code, step);
		} else if (is_direct && step->taken && step->info.branch &&
		           target_of(&code, step) >= at) {
			at = target_of(&code, step);
		}
	}

	const bool whole = at >= code.count;

	exg_pass_free(&code);
	return whole || refuse_length(error);
}

/* Each word is STORE:LOAD:PASSES:SHARE. */
static bool read_forwards(struct exg_pass *pass, const char *cell, struct exg_error *error)
{
	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		struct exg_span rest = word;
		uint64_t store, load, passes;

		if (!exg_span_number(exg_span_field(&rest, ':'), 10, pass->count - 1, &store) ||
		    !exg_span_number(exg_span_field(&rest, ':'), 10, pass->count - 1, &load) ||
		    !exg_span_number(exg_span_field(&rest, ':'), 10, UINT16_MAX, &passes) ||
		    (!passes && store >= load) || !rest.length)
			return exg_cell_refuse(error, "forwards", word,
			                       "STORE:LOAD:DISTANCE:SHARE");
		if (strtod(rest.text, NULL) >= MOST_PASSES)
			pass->items[load].seen = (struct exg_reload){true, store, (unsigned)passes};
		else
			pass->sometimes_reloads = true;
	}
	return true;
}

static bool read_addresses(struct exg_pass *pass, const char *cell, struct exg_error *error)
{
	struct exg_span word;

	pass->has_addresses = *cell;
	for (size_t i = 0; pass->has_addresses && i < pass->count; i++)
		if (!exg_cell_word(&cell, &word) ||
		    !exg_span_number(word, 16, UINT64_MAX, &pass->items[i].address))
			return exg_fail(error,
			                "addresses: expected one in hex for each instruction");
	for (size_t i = 0; pass->has_addresses && i < pass->count; i++) {
		struct exg_step *step = &pass->items[i];

		step->taken = pass->items[(i + 1) % pass->count].address !=
		              step->address + step->end - step->start;
	}
	return true;
}

static bool read_observations(struct exg_pass *pass, const struct exg_row *row,
                              struct exg_error *error)
{
	if (!read_addresses(pass, exg_row_get(row, exg_column_named("addresses")), error))
		return false;
	for (size_t i = 0; i < pass->count; i++)
		pass->taken_branches += pass->items[i].taken;
	if (!exg_row_number(row, exg_column_named("typical"), &pass->typical))
		pass->typical = NAN;
	if (!exg_row_number(row, exg_column_named("flips"), &pass->flips))
		pass->flips = NAN;
	return read_forwards(pass, exg_row_get(row, exg_column_named("forwards")), error);
}

bool exg_pass_read(struct exg_pass *pass, struct exg_target *target, const struct exg_row *row,
                   struct exg_error *error)
{
	struct exg_code code = {0};
	const bool read = exg_hex_read(&code, "hex", exg_row_get(row, EXG_COL_HEX), error) &&
	                  exg_fixups_read(&code, exg_row_get(row, EXG_COL_FIXUPS), error) &&
	                  read_registers(pass, exg_row_get(row, EXG_COL_REGS), error) &&
	                  decode(pass, target, &code, error);
	const bool captured = *exg_row_get(row, exg_column_named("typical"));

	exg_code_free(&code);
	if (!read)
		return false;
	take_texts(pass, exg_row_get(row, EXG_COL_ASM));
	return (captured || follow_path(pass, error)) && read_observations(pass, row, error);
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
	free(pass->items);
	*pass = (struct exg_pass){0};
}
