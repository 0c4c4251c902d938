#include "model/predicate.h"

#include "base/text.h"

static const char *const names[EXG_PREDICATE_COUNT][2] = {
	[EXG_ALWAYS] = {"", ""},
	[EXG_THREE_OPERAND_LEA] = {"three-part address", "no three-part address"},
	[EXG_SCALED_INDEX] = {"scaled index", "no scaled index"},
	[EXG_SAME_REGISTER] = {"same register", "different registers"},
};

static bool is_register_to_register(const struct exg_opcode_info *info)
{
	return info->operand_count == 2 && info->def_count == 1 &&
	       info->operands[0].role == EXG_ROLE_REGISTER &&
	       info->operands[1].role == EXG_ROLE_REGISTER && info->operands[1].tied_to < 0;
}

bool exg_predicate_applies(enum exg_predicate predicate, unsigned opcode)
{
	struct exg_opcode_info info;

	exg_opcode_describe(opcode, &info);
	switch (predicate) {
	case EXG_THREE_OPERAND_LEA:
		return exg_starts_with(info.name, "LEA") && info.memory_operand >= 0;
	case EXG_SCALED_INDEX:
		return info.memory_operand >= 0;
	case EXG_SAME_REGISTER:
		return is_register_to_register(&info);
	default:
		return true;
	}
}

static int address_of(unsigned opcode)
{
	struct exg_opcode_info info;

	exg_opcode_describe(opcode, &info);
	return info.memory_operand;
}

void exg_predicate_tablegen(enum exg_predicate predicate, unsigned opcode, struct exg_buffer *out)
{
	if (predicate == EXG_SCALED_INDEX)
		exg_buffer_printf(out, "CheckNot<CheckImmOperand<%d, 1>>",
		                  address_of(opcode) + EXG_MEM_SCALE);
	else if (predicate == EXG_THREE_OPERAND_LEA)
		exg_buffer_puts(out, "IsThreeOperandsLEAPredicate");
	else if (predicate == EXG_SAME_REGISTER)
		exg_buffer_puts(out, "CheckSameRegOperand<0, 1>");
	else
		exg_buffer_puts(out, "TruePred");
}

static bool predicate_holds(enum exg_predicate predicate, const struct exg_inst *inst)
{
	const struct exg_operand *address;

	if (predicate == EXG_SAME_REGISTER)
		return inst->operands[0].value == inst->operands[1].value;
	address = &inst->operands[address_of(inst->opcode)];
	if (predicate == EXG_SCALED_INDEX)
		return address[EXG_MEM_SCALE].value != 1;
	return address[EXG_MEM_BASE].value && address[EXG_MEM_INDEX].value &&
	       address[EXG_MEM_DISP].value;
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
