#include "isa/names.h"

void exg_operand_name(const struct exg_opcode_info *info, unsigned operand,
                      char name[EXG_OPERAND_NAME_SIZE])
{
	bool defined = operand < info->def_count;
	unsigned ordinal = 1;

	for (unsigned i = defined ? 0 : info->def_count; i < operand; i++)
		ordinal += info->operands[i].role == EXG_ROLE_REGISTER;
	if (info->operands[operand].role != EXG_ROLE_REGISTER)
		name[0] = '\0';
	else if (defined && ordinal == 1)
		snprintf(name, EXG_OPERAND_NAME_SIZE, "dst");
	else
		snprintf(name, EXG_OPERAND_NAME_SIZE, "%s%u", defined ? "dst" : "src", ordinal);
}

int exg_operand_find(const struct exg_opcode_info *info, const char *name)
{
	char candidate[EXG_OPERAND_NAME_SIZE];

	for (unsigned i = 0; *name && i < info->operand_count; i++) {
		if (tolower((unsigned char)*name) != (i < info->def_count ? 'd' : 's'))
			continue;
		exg_operand_name(info, i, candidate);
		if (exg_equal_nocase(candidate, name))
			return (int)i;
	}
	return -1;
}
