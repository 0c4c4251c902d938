#include "model/private.h"

#include "isa/instruction.h"
#include "isa/names.h"

struct exg_pair exg_pair_latency(const struct exg_class *class, int read, int write)
{
	const struct exg_costs *costs = &class->costs;
	const int advance = read >= 0 && read < EXG_MAX_READS ? costs->advance[read] : 0;
	const int latency = exg_costs_latency(costs, write) - advance;

	return (struct exg_pair){latency > 0 ? latency : 0, advance,
	                         write >= 0 && write < (int)costs->write_count};
}

int exg_helper_latency(const struct exg_costs *costs, const struct exg_inst *helper)
{
	int slowest = 0;

	for (unsigned i = 1; i < helper->operand_count; i++) {
		const int latency = exg_costs_latency(costs, 0) - costs->advance[i - 1];

		if (helper->operands[i].kind == EXG_OPERAND_REGISTER && latency > slowest)
			slowest = latency;
	}
	return slowest;
}

/* The register of that very name, else one that overlaps it. */
static int find_implicit(const uint16_t *registers, unsigned count, const char *name)
{
	unsigned wanted = exg_register_find(exg_equal_nocase(name, "flags") ? "EFLAGS" : name);

	for (unsigned i = 0; i < count; i++)
		if (registers[i] == wanted)
			return (int)i;
	for (unsigned i = 0; wanted && i < count; i++)
		if (exg_registers_overlap(registers[i], wanted))
			return (int)i;
	return EXG_NO_OPERAND;
}

int exg_read_named(const struct exg_opcode_info *info, const char *name, bool by_index)
{
	const int defs = (int)info->def_count;
	int found = exg_operand_find(info, name);

	if (exg_equal_nocase(name, "addr") && info->memory_operand >= 0)
		found = info->memory_operand + (by_index ? EXG_MEM_INDEX : EXG_MEM_BASE);
	if (found >= defs)
		return found - defs;
	found = find_implicit(info->implicit_uses, info->implicit_use_count, name);
	return found < 0 ? EXG_NO_OPERAND : (int)info->operand_count - defs + found;
}

int exg_write_named(const struct exg_opcode_info *info, const char *name)
{
	int found = exg_operand_find(info, name);

	if (found >= 0 && found < (int)info->def_count)
		return found;
	found = find_implicit(info->implicit_defs, info->implicit_def_count, name);
	return found < 0 ? EXG_NO_OPERAND : (int)info->def_count + found;
}

bool exg_read_is_portable(unsigned opcode, unsigned read)
{
	const struct exg_opcode_info *info = &exg_opcode_get(opcode)->info;

	for (unsigned i = info->def_count; i < info->operand_count && i <= info->def_count + read;
	     i++)
		if (info->operands[i].register_class < 0)
			return false;
	return true;
}

int exg_info_latency(const struct exg_class *class)
{
	int latency = class->latency, delay = 0;

	for (unsigned i = 0; i < class->raw.write_count && latency >= 0; i++)
		if (class->raw.writes[i].cycles < 0)
			latency = class->raw.writes[i].cycles;
	for (unsigned i = 0; i < class->raw.advance_count; i++)
		if (!class->raw.advances[i].write_id && -class->raw.advances[i].cycles > delay)
			delay = -class->raw.advances[i].cycles;
	return latency + delay;
}

int exg_bypass_latency(const struct exg_class *class)
{
	unsigned longest = 0;

	for (unsigned i = class->raw.write_count; class->latency > 0 && i-- > 0;)
		if (class->raw.writes[i].cycles == class->latency)
			longest = class->raw.writes[i].id;
	for (unsigned i = 0; i < class->raw.advance_count; i++)
		if (class->raw.advances[i].write_id == longest)
			return exg_info_latency(class) - class->raw.advances[i].cycles;
	return exg_info_latency(class);
}
