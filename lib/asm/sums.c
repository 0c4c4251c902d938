#include "asm/sums.h"

#include <string.h>

#include "isa/registers.h"

enum sum_operation { COPY, ADDRESS, ADD, SUBTRACT, MULTIPLY, SHIFT, NEGATE, LOAD, OTHER };

static const char *const patterns[OTHER] = {
	[COPY] = "MOV32r[ri] MOV64r[ri] MOV32rr_REV MOV64rr_REV MOV64ri32 MOVSX64rr32 CDQE",
	[ADDRESS] = "LEA64r LEA64_32r",
	[ADD] = "ADD32r[ri] ADD64rr ADD32ri8 ADD64ri8 ADD64ri32 ADD??i32 ADD??rr_REV INC32r INC64r",
	[SUBTRACT] =
		"SUB32r[ri] SUB64rr SUB32ri8 SUB64ri8 SUB64ri32 SUB??i32 SUB??rr_REV DEC32r DEC64r",
	[MULTIPLY] = "IMUL32rri IMUL32rri8 IMUL64rri8 IMUL64rri32",
	[SHIFT] = "SHL32r[i1] SHL64r[i1]",
	[NEGATE] = "NEG32r NEG64r",
	[LOAD] = "MOV32rm MOV64rm MOVSX64rm32",
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
	return (hash ^ hash >> 29) | 1;
}

void exg_sums_start(struct exg_sums *sums)
{
	memset(sums, 0, sizeof *sums);
	for (unsigned i = 0; i < EXG_SUM_REGISTERS; i++)
		sums->of[i].times[i] = 1;
}

struct exg_sum exg_sum_add(struct exg_sum a, int64_t times, struct exg_sum b)
{
	for (unsigned i = 0; i < EXG_SUM_REGISTERS; i++)
		a.times[i] += (uint64_t)times * b.times[i];
	a.constant += (uint64_t)times * b.constant;
	a.unknown += (uint64_t)times * b.unknown;
	return a;
}

bool exg_sums_are_parallel(const struct exg_sum *a, const struct exg_sum *b)
{
	return a->unknown == b->unknown && memcmp(a->times, b->times, sizeof a->times) == 0;
}

/* The value of a register or an immediate. */
static struct exg_sum value_of(const struct exg_sums *sums, const struct exg_operand *operand)
{
	int slot = exg_slot_of(operand);

	if (operand->kind != EXG_OPERAND_REGISTER || operand->value == 0)
		return (struct exg_sum){.constant = (uint64_t)operand->value};
	if (slot >= 0 && slot < EXG_SUM_REGISTERS)
		return sums->of[slot];
	return (struct exg_sum){.unknown = mix(0, (uint64_t)operand->value)};
}

struct exg_sum exg_sum_address(const struct exg_sums *sums, const struct exg_operand *memory)
{
	struct exg_sum sum =
		exg_sum_add(value_of(sums, &memory[EXG_MEM_BASE]), memory[EXG_MEM_SCALE].value,
	                    value_of(sums, &memory[EXG_MEM_INDEX]));

	sum.constant += (uint64_t)memory[EXG_MEM_DISP].value;
	return sum;
}

bool exg_sums_operands(const struct exg_sums *sums, const struct exg_asm_piece *piece,
                       struct exg_sum operands[2])
{
	struct exg_effects effects = exg_effects_of(piece);
	const struct exg_operand *sources = &piece->inst.operands[effects.first_source];
	unsigned count = piece->inst.operand_count - effects.first_source;
	bool on_rax = count == 0 || exg_piece_is(piece, "*[24]i32");

	if (effects.memory || piece->symbolic)
		return false;
	operands[0] = on_rax ? sums->of[EXG_RAX] : value_of(sums, &sources[0]);
	operands[1] = count + on_rax == 2 ? value_of(sums, &sources[count - 1])
	                                  : (struct exg_sum){.constant = 1};
	/* LLVM gives a 32-bit immediate with its sign, or without. */
	if (count && sources[count - 1].kind == EXG_OPERAND_INTEGER &&
	    exg_piece_is(piece, "[ASCI]??32* IMUL32*"))
		operands[1].constant = (uint64_t)(int64_t)(int32_t)operands[1].constant;
	return true;
}

/* Two loads from one place are taken to give one value. */
static struct exg_sum loaded_from(struct exg_sum address)
{
	uint64_t hash = mix(mix(0, address.constant), address.unknown);

	for (unsigned i = 0; i < EXG_SUM_REGISTERS; i++)
		hash = mix(hash << 1, address.times[i] << 1);
	return (struct exg_sum){.unknown = hash};
}

static bool result_of(const struct exg_sums *sums, const struct exg_asm_piece *piece,
                      const struct exg_operand *memory, struct exg_sum *result)
{
	const struct exg_sum zero = {0};
	enum sum_operation operation = COPY;
	struct exg_sum operands[2];

	while (operation < OTHER && !exg_piece_is(piece, patterns[operation]))
		operation++;
	if (operation == ADDRESS || operation == LOAD) {
		*result = exg_sum_address(sums, memory);
		if (operation == LOAD)
			*result = loaded_from(*result);
		return piece->relative < 0;
	}
	if (operation == OTHER || !exg_sums_operands(sums, piece, operands))
		return false;
	if (operation == COPY)
		*result = operands[0];
	else if (operation == ADD || operation == SUBTRACT)
		*result = exg_sum_add(operands[0], operation == ADD ? 1 : -1, operands[1]);
	else if (operation == SHIFT)
		*result = exg_sum_add(zero, (int64_t)(UINT64_C(1) << operands[1].constant % 64),
		                      operands[0]);
	else
		*result =
			exg_sum_add(zero, operation == NEGATE ? -1 : (int64_t)operands[1].constant,
		                    operands[0]);
	return true;
}

void exg_sums_forget(struct exg_sums *sums, exg_slots registers, size_t position)
{
	for (unsigned i = 0; i < EXG_SUM_REGISTERS; i++)
		if (registers & EXG_SLOT_BIT(i))
			sums->of[i] = (struct exg_sum){.unknown = mix(position << 4, i)};
}

void exg_sums_step(struct exg_sums *sums, const struct exg_asm_piece *piece, bool may_be_skipped)
{
	struct exg_effects effects = exg_effects_of(piece);
	exg_slots written = effects.writes & EXG_USES_GENERAL;
	struct exg_sum result;

	if (written && !may_be_skipped && result_of(sums, piece, effects.memory, &result))
		sums->of[__builtin_ctzll(written)] = result;
	else
		exg_sums_forget(sums, written, piece->position);
}
