#include "model/step.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { NAME_SIZE = 128 };

bool exg_step_is(const struct exg_step *step, const char *patterns)
{
	char pattern[NAME_SIZE];

	for (size_t length; (length = strcspn(patterns += strspn(patterns, " "), " "));
	     patterns += length) {
		if (*patterns != '*' && *patterns != *step->info.name)
			continue;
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

bool exg_step_decode(struct exg_step *step, struct exg_target *target, const struct exg_code *code,
                     size_t start)
{
	struct exg_buffer text = {0};
	size_t end = start, size;

	do {
		size = exg_inst_decode(target, code->bytes.data + end, code->bytes.length - end,
		                       &step->inst, NULL);
		if (!size || !exg_inst_is_well_formed(&step->inst)) {
			exg_buffer_free(&text);
			return false;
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
	step->start = start;
	step->end = end;
	return true;
}
