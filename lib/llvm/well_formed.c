#include "llvm/mc.h"

static bool is_integer(struct exg_operand operand)
{
	return operand.kind == EXG_OPERAND_INTEGER;
}

/* An address may also be formed from 32-bit registers, rip, or riz. */
static bool is_address_register(unsigned reg, unsigned part)
{
	static int narrow = -1;
	const char *name = exg_register_name(reg);

	while (narrow < 0 || strcmp(exg_register_class(narrow).name, "GR32") != 0)
		narrow++;
	if (exg_register_class_has(narrow, reg))
		return part == EXG_MEM_BASE || strcmp(name, "ESP") != 0;
	return name[0] && strcmp(name + 1, part == EXG_MEM_BASE ? "IP" : "IZ") == 0;
}

static bool fits(const struct exg_opcode_info *info, unsigned at, struct exg_operand operand)
{
	const struct exg_operand_info *wanted = &info->operands[at];
	unsigned part = at - (unsigned)info->memory_operand;
	bool in_reference = info->memory_operand >= 0 && part < EXG_MEM_OPERANDS;
	int64_t value = operand.value;

	if (in_reference && part == EXG_MEM_SCALE)
		return is_integer(operand) &&
		       (value == 1 || value == 2 || value == 4 || value == 8);
	if (wanted->role == EXG_ROLE_CONDITION)
		return is_integer(operand) && value >= 0 && value < 16;
	if (wanted->role == EXG_ROLE_ROUNDING)
		return is_integer(operand) && value >= 0 && value < 4;
	if (wanted->register_class < 0)
		return is_integer(operand);
	if (operand.kind != EXG_OPERAND_REGISTER || value < 0 || value >= exg_register_count())
		return false;
	if (exg_register_class_has(wanted->register_class, (unsigned)value))
		return true;
	if (wanted->role != EXG_ROLE_MEMORY)
		return false;
	if (strcmp(exg_register_class(wanted->register_class).name, "SEGMENT_REG") == 0)
		return value == 0;
	if (value == 0)
		return in_reference;
	return is_address_register((unsigned)value, in_reference ? part : EXG_MEM_BASE);
}

static bool indexes_rip(const struct exg_operand *reference)
{
	const char *base = exg_register_name((unsigned)reference[EXG_MEM_BASE].value);

	return reference[EXG_MEM_INDEX].value && base[0] && strcmp(base + 1, "IP") == 0;
}

bool exg_inst_is_well_formed(const struct exg_inst *inst)
{
	struct exg_opcode_info info;

	if (inst->opcode >= exg_opcode_count())
		return false;
	exg_opcode_describe(inst->opcode, &info);
	if (info.pseudo || inst->operand_count != info.operand_count)
		return false;
	for (unsigned i = 0; i < info.operand_count; i++)
		if (!fits(&info, i, inst->operands[i]))
			return false;
	return info.memory_operand < 0 || !indexes_rip(&inst->operands[info.memory_operand]);
}

bool exg_inst_encode(struct exg_target *target, const struct exg_inst *inst, struct exg_buffer *out)
{
	return exg_inst_is_well_formed(inst) && exg_inst_encode_unchecked(target, inst, out);
}
