#include "explain/pass.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "job/cell.h"
#include "job/loops.h"
#include "job/registers.h"

/* A load that meets a store in this share of the passes is taken to meet it in all. */
#define MOST_PASSES 0.75

enum { NAME_SIZE = 128 };

bool exg_step_is(const struct exg_step *step, const char *patterns)
{
	char pattern[NAME_SIZE];

	for (size_t length; (length = strcspn(patterns += strspn(patterns, " "), " "));
	     patterns += length) {
		snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
		if (fnmatch(pattern, step->info.name, 0) == 0)
			return true;
	}
	return false;
}

bool exg_step_repeats_register(const struct exg_step *step)
{
	const struct exg_operand *operands = step->inst.operands;
	unsigned sources = 0, first = 0;

	for (unsigned i = step->info.def_count; i < step->info.operand_count; i++) {
		if (step->info.operands[i].role != EXG_ROLE_REGISTER)
			continue;
		if (!sources++)
			first = (unsigned)operands[i].value;
		if (operands[i].value != first)
			return false;
	}
	return sources > 1 || (sources && step->info.def_count &&
	                       exg_registers_overlap(first, (unsigned)operands[0].value));
}

/* LLVM has an operand's size only in its Intel syntax. */
static unsigned access_bytes(struct exg_target *target, const struct exg_inst *inst)
{
	static const struct {
		const char *words;
		unsigned bytes;
	} sizes[] = {
		{"zmmword ptr", 64}, {"ymmword ptr", 32}, {"xmmword ptr", 16}, {"tbyte ptr", 10},
		{"qword ptr", 8},    {"dword ptr", 4},    {"word ptr", 2},     {"byte ptr", 1},
	};
	struct exg_buffer text = {0};
	unsigned bytes = 0;

	exg_inst_print_intel(target, inst, &text);
	for (size_t i = 0; i < EXG_COUNT(sizes) && !bytes; i++)
		if (strstr(exg_buffer_text(&text), sizes[i].words))
			bytes = sizes[i].bytes;
	exg_buffer_free(&text);
	return bytes;
}

static uint64_t named_data(const struct exg_step *step, const struct exg_code *code, size_t start,
                           size_t end)
{
	const struct exg_operand *address = &step->inst.operands[step->info.memory_operand];

	for (size_t i = 0; i < code->fixups.count; i++) {
		const struct exg_code_fixup *fixup = &code->fixups.items[i];

		if (fixup->offset >= start && fixup->offset < end)
			return fixup->target + (fixup->relative ? end - fixup->offset : 0);
	}
	if (address[EXG_MEM_BASE].value == exg_register_find("RIP"))
		return end + (uint64_t)address[EXG_MEM_DISP].value;
	return 0;
}

static void apply_prefix(struct exg_step *step, const char *text)
{
	char locked[NAME_SIZE];

	snprintf(locked, sizeof locked, "LOCK_%s", exg_opcode_name(step->inst.opcode));
	step->prefixed =
		exg_starts_with(text, "rep") ||
		(exg_starts_with(text, "lock") && !exg_opcode_find(locked, &step->inst.opcode));
}

/* Returns the size of the instruction with its prefixes, or 0. */
static size_t decode_step(struct exg_step *step, struct exg_target *target,
                          const struct exg_code *code, size_t start)
{
	struct exg_buffer text = {0};
	size_t end = start, size;

	do {
		size = exg_inst_decode(target, code->bytes.data + end, code->bytes.length - end,
		                       &step->inst, NULL);
		if (!size || !exg_inst_is_well_formed(&step->inst)) {
			exg_buffer_free(&text);
			return 0;
		}
		end += size;
		exg_buffer_separate(&text, " ");
		exg_inst_print(target, &step->inst, &text);
	} while (exg_ends_with(exg_opcode_name(step->inst.opcode), "_PREFIX"));
	step->text = text.data;
	step->access_bytes = access_bytes(target, &step->inst);
	apply_prefix(step, exg_buffer_text(&text));
	exg_opcode_describe(step->inst.opcode, &step->info);
	if (step->info.memory_operand >= 0)
		step->named_data = named_data(step, code, start, end);
	step->taken = step->info.call || step->info.returns ||
	              (step->info.branch &&
	               (!step->info.conditional_branch || end == code->bytes.length));
	return end - start;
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

static bool read_registers(struct exg_pass *pass, const char *cell, struct exg_error *error)
{
	struct exg_register_value value;
	enum exg_read result;

	while ((result = exg_regs_next(&cell, &value, error)) == EXG_READ_OK) {
		const unsigned number = value.slot - EXG_SLOT_GENERAL;

		if (number >= EXG_GENERAL_REGISTERS)
			continue;
		memcpy(&pass->registers[number], value.bytes, sizeof *pass->registers);
		pass->known_registers |= 1u << number;
	}
	return result == EXG_READ_END;
}

static bool decode(struct exg_pass *pass, struct exg_target *target, const struct exg_code *code,
                   struct exg_error *error)
{
	for (size_t at = 0, size; at < code->bytes.length; at += size) {
		if (pass->count == EXG_MAX_PASS_STEPS)
			return exg_fail(error, "more than %d instructions are too many to explain",
			                EXG_MAX_PASS_STEPS);
		if (!(size = decode_step(EXG_PUSH(pass), target, code, at)))
			return exg_fail(error, "the bytes at offset %zu are no instruction", at);
	}
	return pass->count || exg_fail(error, "the row has no code in its hex column");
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

static bool read_observations(struct exg_pass *pass, const struct exg_row *row,
                              struct exg_error *error)
{
	double taken;

	for (size_t i = 0; i < pass->count; i++)
		pass->taken_branches += pass->items[i].taken;
	if (exg_row_number(row, exg_column_named("taken"), &taken) && taken >= 0 &&
	    taken <= (double)pass->count)
		pass->taken_branches = (unsigned)taken;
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
	                  decode(pass, target, &code, error) && read_observations(pass, row, error);

	if (read)
		take_texts(pass, exg_row_get(row, EXG_COL_ASM));
	exg_code_free(&code);
	return read;
}

void exg_pass_free(struct exg_pass *pass)
{
	for (size_t i = 0; i < pass->count; i++)
		free(pass->items[i].text);
	free(pass->items);
	*pass = (struct exg_pass){0};
}
