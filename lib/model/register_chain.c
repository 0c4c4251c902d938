#include "model/register_chain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "isa/names.h"
#include "model/model.h"

/* The parts of a general register that can be written alone. Other registers have the first. */
enum { LOW_BYTE, HIGH_BYTE, UPPER_BYTES, PARTS };

enum {
	FILE_SIZE = 32,
	SLOTS = EXG_FILE_COUNT * FILE_SIZE * PARTS,
	/* A chain may take several passes to come back to its register. This is a multiple of
	 * all the likely periods. */
	PASSES = 120,
};

/* A read or write of the slots from first to end. An instruction's reads come before its writes. */
struct register_access {
	unsigned first, end;
	int cycles; /* a read's advance, or a write's latency */
	enum { READ, MERGE, WRITE } kind;
	bool begins_instruction;
};

struct register_accesses {
	struct register_access *items;
	size_t count, capacity;
};

struct slot_times {
	double issued, ready;
};

static struct register_access access_to(int64_t reg)
{
	const struct exg_register part = exg_register_describe((unsigned)reg);
	const unsigned whole = (part.file * FILE_SIZE + part.index) * PARTS;
	unsigned count = 1;

	if (part.file == EXG_FILE_NONE)
		count = 0;
	else if (part.file == EXG_FILE_GENERAL && part.bits > 8)
		count = part.bits == 16 ? UPPER_BYTES : PARTS;
	return (struct register_access){.first = whole + part.high_byte,
	                                .end = whole + part.high_byte + count};
}

static void add_read(struct register_accesses *list, const struct exg_class *class, int64_t reg,
                     unsigned number)
{
	struct register_access read = access_to(reg);

	read.cycles = exg_pair_latency(class, (int)number, 0).advance;
	if (read.first < read.end)
		*EXG_PUSH(list) = read;
}

/* Where the model renames only whole registers, a write to al or ax cannot issue before the last
 * write to rax has, nor finish before it. */
static bool merges(const struct exg_model *model, int64_t reg)
{
	const struct exg_register part = exg_register_describe((unsigned)reg);

	return model->raw.renames_whole_registers && part.file == EXG_FILE_GENERAL &&
	       part.bits < 32;
}

/* The stack engine keeps the rsp of a push or pop off every chain. */
static int64_t written_register(const struct exg_opcode_info *info, const struct exg_inst *inst,
                                unsigned number)
{
	struct exg_register implicit;

	if (number < info->def_count)
		return inst->operands[number].value;
	implicit = exg_register_describe(info->implicit_defs[number - info->def_count]);
	return implicit.file == EXG_FILE_GENERAL && implicit.index == EXG_RSP
	               ? 0
	               : info->implicit_defs[number - info->def_count];
}

static void add_writes(struct register_accesses *list, const struct exg_model *model,
                       const struct exg_inst *inst, const struct exg_opcode_info *info,
                       const struct exg_class *class)
{
	const unsigned count = info->def_count + info->implicit_def_count;
	const bool eliminated = exg_sched_eliminates_move(model->target, inst) &&
	                        inst->operands[0].value != inst->operands[1].value;

	/* Twice round: first what the writes wait for, then the writes. */
	for (unsigned i = 0; i < 2 * count; i++) {
		const int64_t reg = written_register(info, inst, i % count);
		struct register_access write = access_to(reg);

		write.kind = WRITE;
		write.cycles =
			eliminated
				? 0
				: exg_pair_latency(class, EXG_NO_OPERAND, (int)(i % count)).latency;
		if (merges(model, reg)) {
			write.first -= write.first % PARTS;
			write.end = write.first + PARTS;
			write.kind = i < count ? MERGE : WRITE;
		}
		if (write.first < write.end && (i >= count || write.kind == MERGE))
			*EXG_PUSH(list) = write;
	}
}

static void add_instruction(struct register_accesses *list, struct exg_model *model,
                            const struct exg_inst *inst)
{
	const struct exg_class *class = exg_model_class_of(model, inst);
	const bool independent = exg_sched_breaks_dependency(model->target, inst);
	const size_t first = list->count;
	struct exg_opcode_info info;

	exg_opcode_describe(inst->opcode, &info);
	for (unsigned i = info.def_count; i < info.operand_count && !independent; i++)
		if (inst->operands[i].kind == EXG_OPERAND_REGISTER)
			add_read(list, class, inst->operands[i].value, i - info.def_count);
	for (unsigned i = 0; i < info.implicit_use_count; i++)
		add_read(list, class, info.implicit_uses[i],
		         info.operand_count - info.def_count + i);
	add_writes(list, model, inst, &info, class);
	if (list->count > first)
		list->items[first].begins_instruction = true;
}

static void run_pass(const struct register_accesses *list, struct slot_times slots[SLOTS])
{
	double issue = 0;

	for (const struct register_access *access = list->items; access < list->items + list->count;
	     access++) {
		if (access->begins_instruction)
			issue = 0;
		for (struct slot_times *slot = &slots[access->first]; slot < &slots[access->end];
		     slot++)
			if (access->kind == READ) /* no advance gets ahead of the writer's issue */
				issue = fmax(issue,
				             fmax(slot->issued, slot->ready - access->cycles));
			else if (access->kind == MERGE)
				issue = fmax(issue,
				             fmax(slot->issued, slot->ready + 1 - access->cycles));
			else
				*slot = (struct slot_times){issue, issue + access->cycles};
	}
}

double exg_longest_register_chain(struct exg_model *model, const struct exg_body *body)
{
	struct slot_times slots[SLOTS] = {0}, settled[SLOTS];
	struct register_accesses list = {0};
	double longest = 0;

	for (size_t i = 0; i < body->count; i++)
		add_instruction(&list, model, &body->items[i]);
	if (!list.count)
		return 0;
	for (unsigned pass = 0; pass < 2 * PASSES; pass++) {
		if (pass == PASSES)
			memcpy(settled, slots, sizeof settled);
		run_pass(&list, slots);
	}
	for (unsigned i = 0; i < SLOTS; i++)
		longest = fmax(longest, (slots[i].ready - settled[i].ready) / PASSES);
	free(list.items);
	return longest;
}
