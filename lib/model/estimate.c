#include "model/estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/text.h"
#include "model/latency.h"
#include "x86/registers.h"

enum {
	FILE_SIZE = 32,
	SLOTS = EXG_FILE_COUNT * FILE_SIZE, /* a slot is a whole hardware register; 0 is none */
	STACK_SLOT = EXG_FILE_GENERAL * FILE_SIZE + EXG_RSP,
	MOST_ACCESSES = 64,
	/* A chain may take several passes to come back to its register. This is a multiple of
	 * all the likely periods. */
	PASSES = 120,
};

/* Cycles from a register that is read to one that is written. From slot 0 when nothing is read. */
struct edge {
	unsigned from, to;
	int cycles;
	bool ends_instruction;
};

struct edges {
	struct edge *items;
	size_t count, capacity;
};

struct accesses {
	struct {
		unsigned slot;
		int number; /* as exg_pair_latency takes it */
	} items[MOST_ACCESSES];
	unsigned count;
};

static unsigned slot_of(int64_t reg)
{
	struct exg_register whole = exg_register_describe((unsigned)reg);

	return whole.file == EXG_FILE_NONE ? 0 : whole.file * FILE_SIZE + whole.index;
}

static void note_access(struct accesses *list, unsigned slot, int number)
{
	if (!slot || list->count == MOST_ACCESSES)
		return;
	list->items[list->count].slot = slot;
	list->items[list->count++].number = number;
}

static void note_write(struct accesses *reads, struct accesses *writes, int64_t reg, int number)
{
	struct exg_register part = exg_register_describe((unsigned)reg);

	note_access(writes, slot_of(reg), number);
	if (part.file == EXG_FILE_GENERAL && part.bits < 32) /* merges with the old value */
		note_access(reads, slot_of(reg), EXG_NO_OPERAND);
}

/* The stack engine keeps the rsp of a push or pop off every chain. */
static void find_accesses(const struct exg_model *model, const struct exg_inst *inst,
                          struct accesses *reads, struct accesses *writes)
{
	const bool independent = exg_sched_breaks_dependency(model->target, inst);
	struct exg_opcode_info info;

	exg_opcode_describe(inst->opcode, &info);
	for (unsigned i = 0; i < info.operand_count; i++) {
		if (inst->operands[i].kind != EXG_OPERAND_REGISTER)
			continue;
		if (i < info.def_count)
			note_write(reads, writes, inst->operands[i].value, (int)i);
		else if (!independent)
			note_access(reads, slot_of(inst->operands[i].value),
			            (int)(i - info.def_count));
	}
	for (unsigned i = 0; i < info.implicit_use_count; i++)
		note_access(reads, slot_of(info.implicit_uses[i]),
		            (int)(info.operand_count - info.def_count + i));
	for (unsigned i = 0; i < info.implicit_def_count; i++)
		if (slot_of(info.implicit_defs[i]) != STACK_SLOT)
			note_write(reads, writes, info.implicit_defs[i], (int)(info.def_count + i));
}

static void add_edges(struct edges *edges, const struct exg_model *model,
                      const struct exg_inst *inst, const struct exg_class *class)
{
	struct accesses reads = {0}, writes = {0};
	bool eliminated;

	find_accesses(model, inst, &reads, &writes);
	eliminated = exg_sched_eliminates_move(model->target, inst) &&
	             reads.items[0].slot != writes.items[0].slot;
	for (unsigned w = 0; w < writes.count; w++)
		for (unsigned r = 0; r < reads.count || r == 0; r++) {
			struct exg_pair pair = exg_pair_latency(class, reads.items[r].number,
			                                        writes.items[w].number);

			*EXG_PUSH(edges) = (struct edge){reads.items[r].slot, writes.items[w].slot,
			                                 eliminated ? 0 : pair.latency, false};
		}
	if (writes.count)
		edges->items[edges->count - 1].ends_instruction = true;
}

/* All of an instruction's results are timed from the registers as they were before it. */
static void run_pass(const struct edges *edges, double ready[SLOTS])
{
	double result[SLOTS];

	for (size_t first = 0, end = 0; first < edges->count; first = end) {
		do
			result[edges->items[end].to] = 0;
		while (!edges->items[end++].ends_instruction);
		for (const struct edge *edge = &edges->items[first]; edge < edges->items + end;
		     edge++)
			if (ready[edge->from] + edge->cycles > result[edge->to])
				result[edge->to] = ready[edge->from] + edge->cycles;
		for (size_t i = first; i < end; i++)
			ready[edges->items[i].to] = result[edges->items[i].to];
	}
}

/* With units to spare, how much later the registers are ready with every pass. */
static double longest_chain(const struct edges *edges)
{
	double ready[SLOTS] = {0}, settled[SLOTS], longest = 0;

	for (unsigned pass = 0; pass < 2 * PASSES; pass++) {
		if (pass == PASSES)
			memcpy(settled, ready, sizeof settled);
		run_pass(edges, ready);
	}
	for (unsigned slot = 0; slot < SLOTS; slot++)
		longest = fmax(longest, (ready[slot] - settled[slot]) / PASSES);
	return longest;
}

static void find_resource_bound(const struct exg_model *model, const double *cycles,
                                struct exg_estimate *estimate)
{
	estimate->resource_bound = estimate->uops / model->raw.issue_width;
	estimate->busiest = "issue width";
	for (unsigned i = 1; i < model->raw.resource_count; i++) {
		const struct exg_sched_resource *resource = &model->resources[i].raw;

		if (cycles[i] / resource->copies > estimate->resource_bound) {
			estimate->resource_bound = cycles[i] / resource->copies;
			estimate->busiest = resource->name;
		}
	}
}

/* An address that is stored to and loaded from, and is the same in every pass. */
static bool reloads_a_store(const struct exg_body *body, const struct edges *edges)
{
	struct exg_map loads = {0}, stores = {0};
	bool written[SLOTS] = {false}, found = false;

	for (size_t i = 0; i < edges->count; i++)
		written[edges->items[i].to] = true;
	for (size_t i = 0; i < body->count && !found; i++) {
		struct exg_opcode_info info;
		int64_t address[EXG_MEM_OPERANDS];
		size_t number;

		exg_opcode_describe(body->items[i].opcode, &info);
		if (info.memory_operand < 0)
			continue;
		for (int k = 0; k < EXG_MEM_OPERANDS; k++)
			address[k] = body->items[i].operands[info.memory_operand + k].value;
		if (written[slot_of(address[EXG_MEM_BASE])] ||
		    written[slot_of(address[EXG_MEM_INDEX])])
			continue;
		if (info.may_load)
			exg_map_add(&loads, address, sizeof address);
		if (info.may_store)
			exg_map_add(&stores, address, sizeof address);
		found = exg_map_find(&loads, address, sizeof address, &number) &&
		        exg_map_find(&stores, address, sizeof address, &number);
	}
	exg_map_free(&loads);
	exg_map_free(&stores);
	return found;
}

static bool uses_x87_stack(const struct exg_opcode_info *info)
{
	for (unsigned i = 0; i < info->implicit_def_count; i++)
		if (exg_equal(exg_register_name(info->implicit_defs[i]), "FPSW"))
			return true;
	return false;
}

unsigned exg_fusible_uops(const struct exg_opcode_info *info)
{
	return (unsigned)info->may_load + info->may_store + info->conditional_branch;
}

static void count_instruction(const struct exg_inst *inst, const struct exg_class *class, bool last,
                              struct exg_estimate *estimate)
{
	struct exg_opcode_info info;

	exg_opcode_describe(inst->opcode, &info);
	estimate->uops += class->raw.uops;
	estimate->fusible += exg_fusible_uops(&info);
	if (exg_class_is_placeholder(class))
		estimate->placeholder = info.name;
	estimate->branches |= (info.branch || info.call) && !last;
	if (estimate->branches)
		estimate->blind_spot = "which way the body's branches go";
	else if (uses_x87_stack(&info))
		estimate->blind_spot = "chains through the x87 stack";
}

const char *exg_estimate_pass(struct exg_model *model, const struct exg_body *body,
                              struct exg_estimate *estimate)
{
	struct edges edges = {0};
	double *cycles;

	for (size_t i = 0; i < body->count; i++)
		if (!exg_model_class_of(model, &body->items[i])->modelled)
			return exg_opcode_name(body->items[i].opcode);
	*estimate = (struct exg_estimate){0};
	cycles = exg_alloc(model->raw.resource_count, sizeof *cycles);
	for (size_t i = 0; i < body->count; i++) {
		const struct exg_class *class = exg_model_class_of(model, &body->items[i]);

		count_instruction(&body->items[i], class, i + 1 == body->count, estimate);
		add_edges(&edges, model, &body->items[i], class);
		for (unsigned k = 0; k < class->raw.use_count; k++)
			cycles[class->raw.uses[k].resource] +=
				class->raw.uses[k].release - class->raw.uses[k].acquire;
	}
	find_resource_bound(model, cycles, estimate);
	estimate->chain = longest_chain(&edges);
	if (!estimate->blind_spot && reloads_a_store(body, &edges))
		estimate->blind_spot = "a store-to-load chain";
	free(edges.items);
	free(cycles);
	return NULL;
}
