#include "capture/trace.h"

enum { BLOCKS_SEARCHED = 3, MOST_STEPS = 400 };
/* A bit for each condition code that holds when the operands are equal. */
enum { TRUE_WHEN_EQUAL = 1 << 1 | 1 << 3 | 1 << 4 | 1 << 6 | 1 << 9 | 1 << 10 | 1 << 13 | 1 << 14 };

/* Each sets the zero flag when its first operand equals factor * its second + constant. */
static const struct comparison {
	const char *mnemonic;
	int factor, constant;
} comparisons[] = {
	{"CMP", 1, 0}, {"SUB", 1, 0}, {"ADD", -1, 0}, {"DEC", 0, 1}, {"INC", 0, -1}, {"TEST", 0, 0},
};

struct compared {
	struct exg_bound_change place; /* size 0 if it cannot be changed */
	int64_t value;
};

struct reading {
	const struct comparison *comparison;
	struct compared sides[2];
	size_t count;
};

/* The last instruction to set the flags up to the end of that position's block. */
static const struct exg_instruction *find_setter(const struct exg_block_trace *trace,
                                                 size_t *position)
{
	for (size_t back = 0; back < BLOCKS_SEARCHED && back <= *position; back++) {
		const struct exg_basic_block *block = exg_trace_block(trace, *position - back);
		const struct exg_instruction *instructions = exg_trace_instructions(trace, block);

		for (size_t i = block->count; i-- > 0;)
			if (exg_data_flow_of(&instructions[i]).writes &
			    EXG_PLACE_BIT(EXG_PLACE_FLAGS)) {
				*position -= back;
				return &instructions[i];
			}
	}
	return NULL;
}

static int64_t sign_extended(uint64_t value, size_t size)
{
	const size_t unused_bits = 64 - 8 * size;

	return (int64_t)(value << unused_bits) >> unused_bits;
}

/* `loaded_from` has, for each register, the address that its value has just come from, or 0. */
static struct compared register_side(int reg, size_t size, const struct exg_thread_state *state,
                                     const uint64_t *loaded_from)
{
	return (struct compared){{size, loaded_from[reg] ? -1 : reg, loaded_from[reg], 0},
	                         sign_extended(state->general[reg], size)};
}

static bool read_sides(struct reading *reading, const struct exg_instruction *setter, size_t size,
                       struct exg_mirror *mirror, const struct exg_thread_state *state,
                       const uint64_t *loaded_from)
{
	const struct exg_opcode_info *info = &setter->opcode->info;

	if (info->operand_count == 1 && info->operands[0].role == EXG_ROLE_IMMEDIATE)
		reading->sides[reading->count++] = register_side(EXG_RAX, size, state, loaded_from);
	for (unsigned i = info->def_count; i < info->operand_count && reading->count < 2; i++) {
		const int64_t operand = setter->mc.operands[i].value;
		struct compared *side = &reading->sides[reading->count++];

		if ((int)i == info->memory_operand) {
			const uint64_t address = exg_operand_address(setter, state);
			uint64_t value = 0;

			if (exg_mirror_read(mirror, address, &value, size) != size)
				return false;
			*side = (struct compared){{size, -1, address, 0},
			                          sign_extended(value, size)};
			i += EXG_MEM_OPERANDS - 1;
		} else if (info->operands[i].role == EXG_ROLE_IMMEDIATE) {
			size_t width = size < sizeof(int32_t) || exg_ends_with(info->name, "i8")
			                       ? 0
			                       : sizeof(int32_t);

			*side = (struct compared){
				{width, -1, exg_instruction_end(setter) - width, 0},
				sign_extended((uint64_t)operand, size)};
		} else if (exg_general_number(operand) >= 0) {
			*side = register_side(exg_general_number(operand), size, state,
			                      loaded_from);
		} else {
			return false;
		}
	}
	return reading->count > 0;
}

static void note_load(const struct exg_instruction *instruction,
                      const struct exg_thread_state *state, uint64_t *loaded_from)
{
	const char *name = exg_opcode_name(instruction->mc.opcode);

	if (exg_starts_with(name, "MOV") && strstr(name, "rm")) {
		int reg = exg_general_number(instruction->mc.operands[0].value);

		if (reg >= 0 && exg_memory_reference(instruction))
			loaded_from[reg] = exg_operand_address(instruction, state);
	}
}

/* The operands of the comparison that decides the branch at that position. */
static bool read_comparison(struct exg_block_trace *trace, size_t position, struct reading *reading)
{
	const struct exg_instruction *setter = find_setter(trace, &position);
	uint64_t loaded_from[16] = {0};
	struct exg_thread_state state;
	size_t size = 0;

	*reading = (struct reading){0};
	for (size_t i = 0; setter && i < EXG_COUNT(comparisons) && !size; i++) {
		const char *name = exg_opcode_name(setter->mc.opcode);

		reading->comparison = &comparisons[i];
		if (exg_starts_with(name, comparisons[i].mnemonic))
			size = strtoul(name + strlen(comparisons[i].mnemonic), NULL, 10) / 8;
	}
	if (!size)
		return false;

	const struct exg_instruction *next =
		exg_trace_instructions(trace, exg_trace_block(trace, position));

	if (setter - next > MOST_STEPS || !exg_trace_seek(trace, position, &state))
		return false;
	for (; next < setter; next++) {
		note_load(next, &state, loaded_from);
		if (!exg_trace_step(trace, &state) || state.rip != exg_instruction_end(next))
			return false;
	}
	return read_sides(reading, setter, size, &trace->mirror, &state, loaded_from);
}

/* How far the first operand is from making the comparison equal. */
static int64_t distance(const struct reading *reading)
{
	return (int64_t)((uint64_t)reading->sides[0].value -
	                 (uint64_t)reading->comparison->factor * (uint64_t)reading->sides[1].value -
	                 (uint64_t)reading->comparison->constant);
}

static bool goes_on_when_equal(const struct exg_block_trace *trace, size_t position)
{
	const struct exg_basic_block *block = exg_trace_block(trace, position);
	const struct exg_instruction *branch =
		exg_trace_instructions(trace, block) + block->count - 1;
	const uint8_t *opcode = branch->bytes + branch->opcode_at;
	bool taken = exg_trace_block(trace, position + 1)->address == exg_branch_target(branch);

	return (bool)(TRUE_WHEN_EQUAL >> (opcode[opcode[0] == 0x0f] & 0xf) & 1) == taken;
}

bool exg_bound_find(struct exg_block_trace *trace, size_t first, size_t last, uint64_t between,
                    struct exg_bound_change *change)
{
	struct reading early, late;

	if (!read_comparison(trace, first, &early) || !read_comparison(trace, last, &late))
		return false;

	const int64_t covered = (int64_t)((uint64_t)distance(&late) - (uint64_t)distance(&early));
	const bool compares = late.comparison == &comparisons[0];
	uint64_t amount = (uint64_t)distance(&late);

	/* A search ends where it finds what it looks for, as a string does at its zero. */
	if (late.sides[0].place.address != early.sides[0].place.address &&
	    !goes_on_when_equal(trace, last)) {
		*change = late.sides[0].place;
		change->amount = -amount;
		return true;
	}
	if (covered == 0 || covered % (int64_t)(between + 1) != 0)
		return false;
	if (goes_on_when_equal(trace, last))
		amount += covered < 0 ? 1 : UINT64_MAX;
	/* A bound is less likely than a counter to take part in the loop's work. */
	if (compares && late.sides[1].place.size && early.sides[1].value == late.sides[1].value) {
		*change = late.sides[1].place;
		change->amount = amount;
	} else {
		*change = late.sides[0].place;
		change->amount = -amount;
	}
	return true;
}

bool exg_bound_apply(const struct exg_bound_change *change, struct exg_mirror *mirror,
                     struct exg_thread_state *state)
{
	uint64_t value = 0;

	if (change->size && change->reg >= 0) {
		value = state->general[change->reg] + change->amount;
		memcpy(&state->general[change->reg], &value, change->size);
		return true;
	}
	exg_mirror_read(mirror, change->address, &value, change->size);
	value += change->amount;
	return exg_mirror_write(mirror, change->address, &value, change->size);
}
