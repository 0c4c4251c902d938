#include "asm/effects.h"

#include "isa/patterns.h"
#include "isa/registers.h"

/* With one register for both sources, the result does not depend on it. */
static const char idioms[] = "XOR32rr* XOR64rr* SUB32rr* SUB64rr* XORP?rr VXORP*rr PXORrr VPXOR*rr "
			     "KXOR* KXNOR* PCMPEQ?rr VPCMPEQ?rr VPCMPEQ?Yrr";

static int slot_of_register(unsigned number)
{
	struct exg_register reg = exg_register_describe(number);

	if (reg.file == EXG_FILE_GENERAL && reg.index < EXG_SLOT_VECTOR)
		return EXG_SLOT_GENERAL + (int)reg.index;
	if (reg.file == EXG_FILE_VECTOR)
		return EXG_SLOT_VECTOR + (int)reg.index;
	return reg.file == EXG_FILE_MASK ? EXG_SLOT_MASK + (int)reg.index : -1;
}

int exg_slot_of(const struct exg_operand *operand)
{
	return operand->kind == EXG_OPERAND_REGISTER ? slot_of_register((unsigned)operand->value)
	                                             : -1;
}

bool exg_piece_is(const struct exg_asm_piece *piece, const char *patterns)
{
	return piece->kind == EXG_PIECE_INSTRUCTION &&
	       exg_matches(patterns, exg_opcode_name(piece->inst.opcode));
}

static void add(struct exg_effects *effects, unsigned number, bool written)
{
	struct exg_register reg = exg_register_describe(number);
	int slot = slot_of_register(number);
	exg_slots bit = slot >= 0 ? EXG_SLOT_BIT(slot) : 0;

	if (reg.file == EXG_FILE_FLAGS)
		bit = EXG_FLAGS_BIT;
	*(written ? &effects->writes : &effects->reads) |= bit;
}

struct exg_effects exg_effects_of(const struct exg_asm_piece *piece)
{
	const struct exg_inst *inst = &piece->inst;
	struct exg_opcode_info info;

	if (piece->kind == EXG_PIECE_UNDECODED)
		return (struct exg_effects){~(exg_slots)0, ~(exg_slots)0, true, true, NULL, 0};
	if (piece->kind != EXG_PIECE_INSTRUCTION || exg_is_filler(piece))
		return (struct exg_effects){0};
	exg_opcode_describe(inst->opcode, &info);

	struct exg_effects effects = {
		.reads = piece->uses & EXG_USES_FLAGS ? EXG_FLAGS_BIT : 0,
		.loads = info.may_load,
		.stores = info.may_store,
		.memory = info.memory_operand >= 0 ? &inst->operands[info.memory_operand] : NULL,
		.first_source = info.def_count,
	};
	const struct exg_operand *sources = &inst->operands[info.def_count];

	for (unsigned i = 0; i < inst->operand_count; i++)
		if (inst->operands[i].kind == EXG_OPERAND_REGISTER)
			add(&effects, (unsigned)inst->operands[i].value, i < info.def_count);
	for (unsigned i = 0; i < info.implicit_use_count; i++)
		add(&effects, info.implicit_uses[i], false);
	for (unsigned i = 0; i < info.implicit_def_count; i++)
		add(&effects, info.implicit_defs[i], true);

	/* What LLVM's description leaves out, such as the count of loop and rep. */
	exg_slots undescribed = piece->uses & EXG_USES_GENERAL & ~(effects.reads | effects.writes);

	effects.reads |= undescribed;
	effects.writes |= undescribed;
	if (inst->operand_count == info.def_count + 2 && sources[0].value == sources[1].value &&
	    exg_piece_is(piece, idioms))
		effects.reads = 0;
	return effects;
}
