#include "gen/tested.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "gen/sample.h"

static struct exg_slot *add_slot(struct exg_tested *tested, struct exg_register reg)
{
	struct exg_slot *slot = &tested->slots[tested->slot_count++];

	*slot = (struct exg_slot){
		.file = reg.file, .bits = reg.bits, .use = -1, .def = -1, .register_class = -1};
	return slot;
}

static struct exg_slot *add_operand_slot(struct exg_tested *tested, int operand)
{
	int register_class = tested->info.operands[operand].register_class;
	struct exg_slot *slot = add_slot(
		tested, exg_register_describe(exg_register_class(register_class).members[0]));

	slot->register_class = register_class;
	return slot;
}

static struct exg_slot *slot_defined_by(struct exg_tested *tested, int def)
{
	for (unsigned i = 0; def >= 0 && i < tested->slot_count; i++)
		if (tested->slots[i].def == def)
			return &tested->slots[i];
	return NULL;
}

static void add_explicit_slots(struct exg_tested *tested)
{
	const struct exg_opcode_info *info = &tested->info;

	for (unsigned i = 0; i < info->operand_count; i++) {
		if (info->operands[i].role != EXG_ROLE_REGISTER)
			continue;

		struct exg_slot *slot = slot_defined_by(tested, info->operands[i].tied_to);

		if (!slot)
			slot = add_operand_slot(tested, (int)i);
		*(i < info->def_count ? &slot->def : &slot->use) = (int)i;
		exg_operand_name(info, i, i < info->def_count ? slot->dst : slot->src);
		/* Segment, control and tile registers stay as the sample has them. */
		if (slot->file == EXG_FILE_NONE || slot->file == EXG_FILE_SEGMENT)
			tested->slot_count -= slot == &tested->slots[tested->slot_count - 1];
	}
}

static void add_address_slot(struct exg_tested *tested, int part, enum exg_slot_role role)
{
	int operand = tested->info.memory_operand + part;
	struct exg_slot *slot = add_operand_slot(tested, operand);

	slot->role = role;
	slot->use = operand;
	strcpy(slot->src, "addr");
}

static void lower_case_name(unsigned reg, char name[EXG_OPERAND_NAME_SIZE])
{
	bool flags = exg_register_describe(reg).file == EXG_FILE_FLAGS;

	snprintf(name, EXG_OPERAND_NAME_SIZE, "%s", flags ? "flags" : exg_register_name(reg));
	for (; *name; name++)
		*name = (char)tolower((unsigned char)*name);
}

/* The parts of one register share a slot, named by the widest that is read or written. */
static void add_implicit(struct exg_tested *tested, unsigned reg, bool written)
{
	struct exg_register part = exg_register_describe(reg);
	struct exg_slot *slot = tested->slots, *end = slot + tested->slot_count;

	if (part.file == EXG_FILE_NONE || part.file == EXG_FILE_X87)
		return;
	while (slot < end && !(exg_slot_is_implicit(slot) && slot->file == part.file &&
	                       slot->fixed_index == part.index))
		slot++;
	if (slot == end)
		slot = add_slot(tested, part);

	char *name = written ? slot->dst : slot->src;

	if (name[0] && part.bits <= slot->bits)
		return;
	lower_case_name(reg, name);
	slot->fixed_index = part.index;
	slot->high_byte = part.high_byte;
	if (written)
		slot->bits = part.bits;
}

static void add_implicit_slots(struct exg_tested *tested)
{
	const struct exg_opcode_info *info = &tested->info;
	unsigned flags = exg_register_part(EXG_FILE_FLAGS, 0, 32);

	for (unsigned i = 0; i < info->implicit_use_count; i++)
		if (info->implicit_uses[i] != flags || !exg_tested_is(tested, EXG_IGNORES_FLAGS))
			add_implicit(tested, info->implicit_uses[i], false);
	for (unsigned i = 0; i < info->implicit_def_count; i++) {
		struct exg_register part = exg_register_describe(info->implicit_defs[i]);

		if (part.file != EXG_FILE_GENERAL || part.index != EXG_RAX ||
		    !exg_tested_is(tested, EXG_KEEPS_RAX))
			add_implicit(tested, info->implicit_defs[i], true);
	}
	if (exg_tested_is(tested, EXG_COUNTS_BY_CL | EXG_KEEPS_OVERFLOW))
		add_implicit(tested, flags, false);
	for (unsigned index = 0; index <= EXG_RDI; index++) {
		if (tested->quirks.changes >> index & 1) {
			add_implicit(tested, exg_register_part(EXG_FILE_GENERAL, index, 64), false);
			add_implicit(tested, exg_register_part(EXG_FILE_GENERAL, index, 64), true);
		}
	}
}

static void mark_hidden_reads(struct exg_tested *tested)
{
	for (unsigned i = 0; i < tested->slot_count; i++) {
		struct exg_slot *slot = &tested->slots[i];
		bool partial = slot->file == EXG_FILE_GENERAL && slot->bits < 32;

		if (slot->dst[0] && !slot->src[0] &&
		    (partial || (slot->def == 0 && exg_tested_is(tested, EXG_READS_DESTINATION)))) {
			memcpy(slot->src, slot->dst, sizeof slot->src);
			slot->merge_only = true;
		}
		/* It is the last definition, of a gather and of a scatter alike. */
		slot->consumed = exg_tested_is(tested, EXG_CLEARS_MASK) &&
		                 slot->def + 1 == (int)tested->info.def_count;
	}
}

static void describe_memory(struct exg_tested *tested)
{
	const struct exg_opcode_info *info = &tested->info;
	int first = exg_tested_operand(tested, EXG_ROLE_MEMORY);

	tested->offset_operand =
		first >= 0 && info->operands[first].register_class < 0 ? first : -1;
	if (info->memory_operand >= 0) {
		add_address_slot(tested, EXG_MEM_BASE, EXG_SLOT_BASE);
		add_address_slot(tested, EXG_MEM_INDEX, EXG_SLOT_INDEX);
	} else if (tested->offset_operand < 0 && !exg_tested_is(tested, EXG_STACK)) {
		return;
	}
	tested->loads = info->may_load && !exg_tested_is(tested, EXG_ONLY_STORES);
	tested->stores = info->may_store || exg_tested_is(tested, EXG_ONLY_STORES);
	/* LLVM's releases disagree on the size of a gather's reference; each lane has 4 or more. */
	if (exg_tested_is(tested, EXG_CLEARS_MASK))
		tested->memory_bytes = 4;
}

bool exg_tested_describe(struct exg_tested *tested, struct exg_target *target, unsigned opcode)
{
	*tested = (struct exg_tested){.target = target, .sample.opcode = opcode};
	exg_opcode_describe(opcode, &tested->info);
	if (tested->info.pseudo || !exg_sample_take(tested))
		return false;
	tested->quirks = exg_quirks_of(tested->info.name);
	add_explicit_slots(tested);
	describe_memory(tested);
	add_implicit_slots(tested);
	mark_hidden_reads(tested);
	return true;
}

bool exg_tested_uses_file(const struct exg_tested *tested, enum exg_file file)
{
	for (unsigned i = 0; i < tested->slot_count; i++)
		if (tested->slots[i].file == file)
			return true;
	return false;
}

int exg_tested_operand(const struct exg_tested *tested, enum exg_operand_role role)
{
	for (unsigned i = 0; i < tested->info.operand_count; i++)
		if (tested->info.operands[i].role == role)
			return (int)i;
	return -1;
}
