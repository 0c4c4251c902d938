/* The loop is run on made-up numbers. Address arithmetic is done exactly, and any other result is a
 * hash of its inputs, so two addresses meet only where the code makes them meet. */
#include "explain/reloads.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "explain/accesses.h"

enum {
	PASSES = 32,          /* a store from further back is too old to hold a load up */
	RECENT_STORES = 128,  /* no core's store buffer holds more */
	STACK_ITEM_BYTES = 8, /* also for an access whose size LLVM does not name */
};

enum arithmetic { OPAQUE, COPY, ADD, SUBTRACT, MULTIPLY, SHIFT, EXCLUSIVE_OR, NEGATE };

/* `second` is the other input of a form that has only one. */
static const struct {
	const char *opcodes;
	enum arithmetic operation;
	uint64_t second;
} arithmetic[] = {
	{"MOV32* MOV64* MOVSX64r?32 CDQE PUSH64r POP64r LEA64* LEA32*", COPY, 0},
	{"ADD32* ADD64* INC32* INC64*", ADD, 1},
	{"SUB32[rm]* SUB64[rm]* DEC32* DEC64*", SUBTRACT, 1},
	{"IMUL32r[rm]* IMUL64r[rm]*", MULTIPLY, 0},
	{"SHL32?[i1] SHL64?[i1]", SHIFT, 1},
	{"XOR32rr* XOR64rr*", EXCLUSIVE_OR, 0},
	{"NEG32* NEG64*", NEGATE, 0},
};

struct value {
	uint64_t bits;
	bool loaded; /* it depends on the data in memory */
};

struct store {
	uint64_t address;
	unsigned bytes, pass;
	size_t step;
	struct value value;
};

struct pretend_core {
	struct value places[EXG_PLACE_COUNT];
	struct store stores[RECENT_STORES];
	size_t store_count;
	bool loads_by_data, stores_by_data;
	struct exg_reloads result;
};

/* What is the same for a step in every pass. */
struct plan {
	struct exg_accesses reads, writes;
	enum arithmetic operation;
	uint64_t second;
	int stack_change;
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15u + 1;
	return (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9u;
}

static struct value operand_address(const struct pretend_core *machine, const struct exg_step *step)
{
	const struct exg_operand *parts = &step->inst.operands[step->info.memory_operand];
	const struct value base = machine->places[exg_place_of(parts[EXG_MEM_BASE].value)];
	const struct value index = machine->places[exg_place_of(parts[EXG_MEM_INDEX].value)];
	const uint64_t offset =
		step->named_data ? step->named_data : (uint64_t)parts[EXG_MEM_DISP].value;

	return (struct value){base.bits + index.bits * (uint64_t)parts[EXG_MEM_SCALE].value +
	                              offset,
	                      base.loaded || index.loaded};
}

static struct value load(struct pretend_core *machine, const struct store *wanted)
{
	const size_t oldest =
		machine->store_count > RECENT_STORES ? machine->store_count - RECENT_STORES : 0;
	const struct value unknown = {mix(0, wanted->address), true};

	for (size_t i = machine->store_count; i-- > oldest;) {
		const struct store *store = &machine->stores[i % RECENT_STORES];
		const uint64_t offset = wanted->address - store->address;

		if (offset >= store->bytes && store->address - wanted->address >= wanted->bytes)
			continue;
		if (wanted->pass == PASSES) {
			machine->result.by_step[wanted->step] =
				(struct exg_reload){true, store->step, wanted->pass - store->pass};
			machine->result.partial |=
				offset >= store->bytes || offset + wanted->bytes > store->bytes;
		}
		return offset ? unknown : store->value;
	}
	return unknown;
}

static uint64_t compute(enum arithmetic operation, uint64_t a, uint64_t b, uint64_t hash)
{
	switch (operation) {
	case COPY:
		return a;
	case ADD:
		return a + b;
	case SUBTRACT:
		return a - b;
	case MULTIPLY:
		return a * b;
	case SHIFT:
		return a << (b & 63);
	case EXCLUSIVE_OR:
		return a ^ b;
	case NEGATE:
		return -a;
	default:
		return hash;
	}
}

/* `memory` is the loaded value, or the address of an instruction that only computes it. */
static struct value result_of(const struct pretend_core *machine, const struct exg_step *step,
                              const struct plan *plan, struct value memory)
{
	const struct exg_opcode_info *info = &step->info;
	uint64_t inputs[EXG_MAX_ACCESSES + EXG_MAX_OPERANDS + 1] = {0, plan->second};
	uint64_t hash = step->inst.opcode;
	unsigned count = 0;
	bool loaded = memory.loaded;

	if (info->memory_operand >= 0 && !info->may_load && !info->may_store)
		inputs[count++] = memory.bits;
	for (const struct exg_place_access *read = plan->reads.items;
	     read < plan->reads.items + plan->reads.count; read++) {
		const struct value *value =
			read->place == EXG_PLACE_MEMORY ? &memory : &machine->places[read->place];

		if (read->is_address || read->suspected)
			continue;
		inputs[count++] = value->bits;
		loaded |= value->loaded;
	}
	for (unsigned i = 0; i < info->operand_count; i++)
		if (info->operands[i].role == EXG_ROLE_IMMEDIATE)
			inputs[count++] = (uint64_t)step->inst.operands[i].value;
	for (unsigned i = 0; i < count; i++)
		hash = mix(hash, inputs[i]);
	return (struct value){compute(plan->operation, inputs[0], inputs[1], hash), loaded};
}

static void run_step(struct pretend_core *machine, const struct exg_step *step,
                     const struct plan *plan, struct store access)
{
	uint64_t *stack = &machine->places[EXG_PLACE_GENERAL + EXG_RSP].bits;
	const bool has_operand = step->info.memory_operand >= 0;
	const struct value address =
		has_operand ? operand_address(machine, step) : (struct value){*stack, false};
	struct value memory = has_operand ? address : (struct value){0};

	access.address = address.bits;
	access.bytes = step->access_bytes ? step->access_bytes : STACK_ITEM_BYTES;
	if (has_operand ? step->info.may_load : plan->stack_change > 0) {
		memory = load(machine, &access);
		machine->loads_by_data |= address.loaded;
	}
	access.value = result_of(machine, step, plan, memory);
	*stack += (uint64_t)plan->stack_change;
	if (plan->stack_change < 0)
		access.address = *stack;
	for (unsigned i = 0; i < plan->writes.count; i++) {
		const unsigned place = plan->writes.items[i].place;

		machine->places[place] = access.value;
		if (plan->operation == OPAQUE)
			machine->places[place].bits = mix(access.value.bits, i);
		if (place == EXG_PLACE_MEMORY) {
			machine->stores[machine->store_count++ % RECENT_STORES] = access;
			machine->stores_by_data |= address.loaded;
		}
	}
}

static void make_plan(const struct exg_step *step, struct plan *plan)
{
	exg_find_accesses(step, &plan->reads, &plan->writes);
	plan->stack_change = exg_stack_change(step);
	for (size_t i = 0; i < EXG_COUNT(arithmetic); i++)
		if (exg_step_is(step, arithmetic[i].opcodes)) {
			plan->operation = arithmetic[i].operation;
			plan->second = arithmetic[i].second;
		}
}

struct exg_reloads exg_find_reloads(const struct exg_pass *pass)
{
	struct plan *plans = exg_alloc(pass->count, sizeof *plans);
	struct pretend_core machine = {.result.by_step =
	                                       exg_alloc(pass->count, sizeof(struct exg_reload))};

	for (unsigned place = 1; place < EXG_PLACE_COUNT; place++)
		machine.places[place].bits = mix(1, place);
	for (unsigned i = 0; i < EXG_GENERAL_REGISTERS; i++)
		if (pass->known_registers >> i & 1)
			machine.places[EXG_PLACE_GENERAL + i].bits = pass->registers[i];
	for (size_t i = 0; i < pass->count; i++)
		make_plan(&pass->items[i], &plans[i]);
	for (unsigned number = 0; number <= PASSES; number++)
		for (size_t i = 0; i < pass->count; i++)
			run_step(&machine, &pass->items[i], &plans[i],
			         (struct store){.pass = number, .step = i});
	free(plans);
	for (size_t i = 0; i < pass->count; i++)
		if (pass->items[i].seen.found)
			machine.result.by_step[i] = pass->items[i].seen;
	machine.result.data_decides =
		pass->sometimes_reloads || (machine.loads_by_data && machine.stores_by_data);
	return machine.result;
}
