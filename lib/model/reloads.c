#include "model/reloads.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "x86/registers.h"

/* A chain that spans more passes than these is too slack to set the pace. */
enum { PASSES = 9, GENERAL_REGISTERS = 32, STACK_STEP = 8 };

/* Some unknown value plus a constant. Unknown number 0 is zero itself. */
struct symbolic {
	uint64_t unknown, offset;
};

struct machine {
	struct symbolic registers[GENERAL_REGISTERS];
	uint64_t unknowns;
	struct exg_map stored; /* addresses */
};

static struct symbolic *general(struct machine *machine, int64_t reg)
{
	const struct exg_register part = exg_register_describe((unsigned)reg);

	return part.file == EXG_FILE_GENERAL ? &machine->registers[part.index] : NULL;
}

static struct symbolic fresh(struct machine *machine)
{
	return (struct symbolic){++machine->unknowns, 0};
}

/* No register and rip count as zero; a vector of indices is never the same twice. */
static struct symbolic value_of(struct machine *machine, int64_t reg)
{
	const struct symbolic *known = general(machine, reg);

	if (known)
		return *known;
	return exg_register_describe((unsigned)reg).file == EXG_FILE_NONE ? (struct symbolic){0}
	                                                                  : fresh(machine);
}

/* Returns whether it loads from where an earlier instruction stored. */
static bool access_memory(struct machine *machine, struct symbolic base, struct symbolic index,
                          uint64_t scale, bool loads, bool stores)
{
	const uint64_t address[] = {base.unknown, index.unknown, index.unknown ? scale : 0,
	                            base.offset + index.offset * scale};
	size_t number;
	const bool reloads =
		loads && exg_map_find(&machine->stored, address, sizeof address, &number);

	if (stores)
		exg_map_add(&machine->stored, address, sizeof address);
	return reloads;
}

static bool access_operand(struct machine *machine, const struct exg_inst *inst,
                           const struct exg_opcode_info *info)
{
	const struct exg_operand *address = &inst->operands[info->memory_operand];
	struct symbolic base = value_of(machine, address[EXG_MEM_BASE].value);

	base.offset += (uint64_t)address[EXG_MEM_DISP].value;
	return access_memory(machine, base, value_of(machine, address[EXG_MEM_INDEX].value),
	                     (uint64_t)address[EXG_MEM_SCALE].value, info->may_load,
	                     info->may_store);
}

static bool access_stack(struct machine *machine, bool push)
{
	struct symbolic *rsp = &machine->registers[EXG_RSP];
	bool reloads;

	rsp->offset -= push ? STACK_STEP : 0;
	reloads = access_memory(machine, *rsp, (struct symbolic){0}, 1, !push, push);
	rsp->offset += push ? 0 : STACK_STEP;
	return reloads;
}

/* Whether the name is the stem, a width of 32 or 64, and then begins with the form. */
static bool is_form(const char *name, const char *stem, const char *form)
{
	if (!exg_starts_with(name, stem))
		return false;
	name += strlen(stem);
	return (exg_starts_with(name, "32") || exg_starts_with(name, "64")) &&
	       exg_starts_with(name + 2, form);
}

static struct symbolic first_result(struct machine *machine, const struct exg_inst *inst,
                                    const char *name)
{
	const struct exg_operand *sources = &inst->operands[1];
	uint64_t step;
	struct symbolic result;

	if (is_form(name, "ADD", "ri"))
		step = (uint64_t)sources[1].value;
	else if (is_form(name, "SUB", "ri"))
		step = -(uint64_t)sources[1].value;
	else if (is_form(name, "INC", "r") || is_form(name, "DEC", "r"))
		step = *name == 'I' ? 1 : UINT64_MAX;
	else if (is_form(name, "MOV", "rr"))
		step = 0;
	else if (is_form(name, "LEA", "") && !sources[EXG_MEM_INDEX].value)
		step = (uint64_t)sources[EXG_MEM_DISP].value;
	else
		return fresh(machine);
	result = value_of(machine, sources[0].value);
	result.offset += step;
	return result;
}

static bool execute(struct machine *machine, const struct exg_inst *inst)
{
	struct exg_opcode_info info;
	struct symbolic *written;
	bool reloads = false, push, stack;

	exg_opcode_describe(inst->opcode, &info);
	push = exg_starts_with(info.name, "PUSH64");
	stack = push || exg_starts_with(info.name, "POP64");
	if (stack)
		reloads = access_stack(machine, push);
	else if (info.memory_operand >= 0)
		reloads = access_operand(machine, inst, &info);
	for (unsigned i = 0; i < info.def_count; i++)
		if ((written = general(machine, inst->operands[i].value)))
			*written = i ? fresh(machine) : first_result(machine, inst, info.name);
	for (unsigned i = 0; i < info.implicit_def_count && !stack; i++)
		if ((written = general(machine, info.implicit_defs[i])))
			*written = fresh(machine);
	return reloads;
}

bool exg_reloads_a_store(const struct exg_body *body)
{
	struct machine machine = {0};
	bool found = false;

	for (size_t i = 0; i < GENERAL_REGISTERS; i++)
		machine.registers[i] = fresh(&machine);
	for (size_t i = 0; i < PASSES * body->count && !found; i++)
		found = execute(&machine, &body->items[i % body->count]);
	exg_map_free(&machine.stored);
	return found;
}
