#include "model/model.h"

#include "isa/instruction.h"

static const char *const names[EXG_PREDICATE_COUNT][2] = {
	[EXG_ALWAYS] = {"", ""},
	[EXG_THREE_PART_ADDRESS] = {"three-part address", "no three-part address"},
	[EXG_SCALED_INDEX] = {"scaled index", "no scaled index"},
	[EXG_COMPLEX_ADDRESS] = {"complex address", "simple address"},
	[EXG_SAME_REGISTER] = {"same register", "different registers"},
	[EXG_SAME_SOURCES] = {"same sources", "different sources"},
};

/* Whether it has one result, this many sources, and no other operands. */
static bool has_only_registers(const struct exg_opcode_info *info, unsigned sources)
{
	for (unsigned i = 0; i < info->operand_count; i++)
		if (info->operands[i].role != EXG_ROLE_REGISTER)
			return false;
	return info->def_count == 1 && info->operand_count == 1 + sources;
}

bool exg_predicate_applies(enum exg_predicate predicate, unsigned opcode)
{
	const struct exg_opcode_info *info = &exg_opcode_get(opcode)->info;

	switch (predicate) {
	case EXG_THREE_PART_ADDRESS:
		return exg_starts_with(info->name, "LEA") && info->memory_operand >= 0;
	case EXG_SCALED_INDEX:
	case EXG_COMPLEX_ADDRESS:
		return info->memory_operand >= 0;
	case EXG_SAME_REGISTER:
		return has_only_registers(info, 1) && info->operands[1].tied_to < 0;
	case EXG_SAME_SOURCES:
		return has_only_registers(info, 2);
	default:
		return true;
	}
}

#define SCALED "CheckNot<CheckImmOperand<%d, 1>>"
#define THREE_PARTS                                                                                \
	"CheckAll<[CheckIsRegOperand<%d>, CheckValidRegOperand<%d>, CheckValidRegOperand<%d>, "    \
	"CheckNot<CheckAll<[CheckIsImmOperand<%d>, CheckZeroOperand<%d>]>>]>"

void exg_predicate_tablegen(enum exg_predicate predicate, unsigned opcode, struct exg_buffer *out)
{
	static const char *const fixed[EXG_PREDICATE_COUNT] = {
		[EXG_ALWAYS] = "TruePred",
		[EXG_THREE_PART_ADDRESS] = "IsThreeOperandsLEAFn",
		[EXG_SAME_REGISTER] = "CheckSameRegOperand<0, 1>",
		[EXG_SAME_SOURCES] = "CheckSameRegOperand<1, 2>",
	};
	const int at = exg_opcode_get(opcode)->info.memory_operand;
	const int base = at + EXG_MEM_BASE, scale = at + EXG_MEM_SCALE, disp = at + EXG_MEM_DISP;

	if (fixed[predicate])
		exg_buffer_puts(out, fixed[predicate]);
	else if (predicate == EXG_SCALED_INDEX)
		exg_buffer_printf(out, SCALED, scale);
	else
		exg_buffer_printf(out, "CheckAny<[" SCALED ", " THREE_PARTS "]>", scale, base, base,
		                  at + EXG_MEM_INDEX, disp, disp);
}

static bool predicate_holds(enum exg_predicate predicate, const struct exg_inst *inst)
{
	const struct exg_operand *address;
	bool scaled, three_parts;

	if (predicate == EXG_SAME_REGISTER)
		return inst->operands[0].value == inst->operands[1].value;
	if (predicate == EXG_SAME_SOURCES)
		return inst->operands[1].value == inst->operands[2].value;
	address = &inst->operands[exg_opcode_get(inst->opcode)->info.memory_operand];
	scaled = address[EXG_MEM_SCALE].value != 1;
	three_parts = address[EXG_MEM_BASE].value && address[EXG_MEM_INDEX].value &&
	              address[EXG_MEM_DISP].value;
	return (scaled && predicate != EXG_THREE_PART_ADDRESS) ||
	       (three_parts && predicate != EXG_SCALED_INDEX);
}

bool exg_condition_holds(struct exg_condition condition, const struct exg_inst *inst)
{
	return condition.predicate == EXG_ALWAYS ||
	       predicate_holds(condition.predicate, inst) != condition.negated;
}

const char *exg_condition_name(struct exg_condition condition)
{
	return names[condition.predicate][condition.negated];
}

bool exg_condition_parse(const char *name, struct exg_condition *condition)
{
	for (enum exg_predicate predicate = 0; predicate < EXG_PREDICATE_COUNT; predicate++)
		for (int negated = 0; negated < 2; negated++)
			if (exg_equal_nocase(name, names[predicate][negated])) {
				*condition = (struct exg_condition){predicate, negated};
				return true;
			}
	return false;
}
