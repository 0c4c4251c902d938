/* The loop is run on made-up numbers. Address arithmetic is done exactly, and any other result is a
 * hash of its inputs, so two addresses meet only where the code makes them meet. */
#include "model/reloads.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "model/accesses.h"

enum {
	PASSES = 32,         /* a store from further back is too old to hold a load up */
	RECENT_STORES = 128, /* no core's store buffer holds more */
	STACK_ITEM_BYTES = 8,
	LINE_BYTES = 64,
	PAGE_BYTES = 4096,
	ALIASING_STORES = 16, /* older ones have probably left the store buffer */
	NEAR_PASSES = 8,      /* a chain that spans more is too slack to set the pace */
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
	bool loaded;  /* it depends on the data in memory */
	bool made_up; /* not what the real loop would have */
};

struct store {
	uint64_t address;
	unsigned bytes, pass;
	size_t step;
	bool made_up; /* its address */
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

	return (struct value){
		base.bits + index.bits * (uint64_t)parts[EXG_MEM_SCALE].value + offset,
		base.loaded || index.loaded, base.made_up || index.made_up || step->named_data};
}

/* In the address bits of the mask. */
static bool overlap(const struct store *a, const struct store *b, uint64_t mask)
{
	return ((a->address - b->address) & mask) < b->bytes ||
	       ((b->address - a->address) & mask) < a->bytes;
}

static struct value load(struct pretend_core *machine, const struct store *wanted)
{
	const size_t oldest =
		machine->store_count > RECENT_STORES ? machine->store_count - RECENT_STORES : 0;
	const struct value unknown = {mix(0, wanted->address), true, true};

	for (size_t i = machine->store_count; i-- > oldest;) {
		const struct store *store = &machine->stores[i % RECENT_STORES];
		const uint64_t offset = wanted->address - store->address;

		if (!overlap(wanted, store, UINT64_MAX)) {
			machine->result.aliases_page |=
				machine->store_count - i <= ALIASING_STORES && !wanted->made_up &&
				!store->made_up && overlap(wanted, store, PAGE_BYTES - 1);
			continue;
		}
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
	bool loaded = memory.loaded, made_up = memory.made_up || plan->operation == OPAQUE;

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
		made_up |= value->made_up;
	}
	for (unsigned i = 0; i < info->operand_count; i++)
		if (info->operands[i].role == EXG_ROLE_IMMEDIATE)
			inputs[count++] = (uint64_t)step->inst.operands[i].value;
	for (unsigned i = 0; i < count; i++)
		hash = mix(hash, inputs[i]);
	return (struct value){compute(plan->operation, inputs[0], inputs[1], hash), loaded,
	                      made_up};
}

static void run_step(struct pretend_core *machine, const struct exg_step *step,
                     const struct plan *plan, struct store access)
{
	uint64_t *stack = &machine->places[EXG_PLACE_GENERAL + EXG_RSP].bits;
	const bool has_operand = step->info.memory_operand >= 0;
	const struct value address = has_operand ? operand_address(machine, step)
	                                         : machine->places[EXG_PLACE_GENERAL + EXG_RSP];
	struct value memory = has_operand && !step->info.may_store ? address : (struct value){0};

	access.address = address.bits;
	access.made_up = address.made_up;
	access.bytes = has_operand ? step->access_bytes : STACK_ITEM_BYTES;
	access.bytes += !access.bytes;
	machine->result.splits_line |=
		has_operand && (step->info.may_load || step->info.may_store) && !address.made_up &&
		address.bits % LINE_BYTES + access.bytes > LINE_BYTES;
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

struct exg_reloads exg_find_reloads(const struct exg_step *steps, size_t count,
                                    const struct exg_known_registers *registers)
{
	struct plan *plans = exg_alloc(count, sizeof *plans);
	struct pretend_core machine = {.result.by_step =
	                                       exg_alloc(count, sizeof(struct exg_reload))};

	for (unsigned place = 1; place < EXG_PLACE_COUNT; place++)
		machine.places[place] = (struct value){mix(1, place), false, true};
	for (unsigned i = 0; i < EXG_GENERAL_REGISTERS; i++)
		if (registers->known >> i & 1)
			machine.places[EXG_PLACE_GENERAL + i] =
				(struct value){.bits = registers->values[i]};
	for (size_t i = 0; i < count; i++)
		make_plan(&steps[i], &plans[i]);
	for (unsigned number = 0; number <= PASSES; number++)
		for (size_t i = 0; i < count; i++)
			run_step(&machine, &steps[i], &plans[i],
			         (struct store){.pass = number, .step = i});
	free(plans);
	machine.result.data_decides = machine.loads_by_data && machine.stores_by_data;
	return machine.result;
}

bool exg_reloads_a_store(const struct exg_body *body)
{
	struct exg_step *steps = exg_alloc(body->count, sizeof *steps);
	struct exg_reloads reloads = {0};
	bool stores = false, found = false;

	for (size_t i = 0; i < body->count; i++) {
		steps[i].inst = body->items[i];
		exg_opcode_describe(steps[i].inst.opcode, &steps[i].info);
		stores |= steps[i].info.may_store;
	}
	if (stores)
		reloads = exg_find_reloads(steps, body->count, &(struct exg_known_registers){0});
	for (size_t i = 0; stores && i < body->count; i++)
		found |= reloads.by_step[i].found && reloads.by_step[i].passes <= NEAR_PASSES;
	free(reloads.by_step);
	free(steps);
	return found;
}
