#include "asm/uses.h"

#include <string.h>

#include "base/alloc.h"
#include "base/layout.h"
#include "base/text.h"
#include "isa/patterns.h"
#include "isa/registers.h"

enum { GENERAL_COUNT = 16 };

#define BIT(number) ((exg_uses)1 << (number))
/* Marks an entry of a cache as filled in; no word of the column has this bit. */
#define KNOWN BIT(31)

/* What LLVM's descriptions leave out, by the start of the opcode's name. */
static const struct {
	const char *start;
	exg_uses uses;
} omissions[] = {
	{"LOOP", BIT(EXG_RCX)},
	{"LOOPE", EXG_USES_FLAGS},
	{"LOOPNE", EXG_USES_FLAGS},
	{"CMOV", EXG_USES_FLAGS},
	{"ENTER", BIT(EXG_RSP) | BIT(EXG_RBP)},
	{"RET", BIT(EXG_RSP)},
	{"LRET", BIT(EXG_RSP)},
	{"IRET", BIT(EXG_RSP)},
	{"FARCALL", BIT(EXG_RSP)},
	{"PUSH", BIT(EXG_RSP)},
	{"POPF", BIT(EXG_RSP)},
	{"POPG", BIT(EXG_RSP)},
	{"SYSCALL", BIT(EXG_RAX) | BIT(EXG_RCX) | BIT(11)},
	{"FXRSTOR", EXG_USES_X87 | EXG_USES_XMM | EXG_USES_BLOCKER_VECTORS},
	{"XRSTOR", EXG_USES_X87 | EXG_USES_XMM | EXG_USES_BLOCKER_VECTORS},
};

/* The bits of an MCInst's flags that stand for repne and rep. */
enum { REPEAT_PREFIXES = 4 | 8 };

static exg_uses look_up_register(unsigned number)
{
	struct exg_register reg = exg_register_describe(number);
	const char *name = exg_register_name(number);

	switch (reg.file) {
	case EXG_FILE_GENERAL:
		return reg.index < GENERAL_COUNT ? BIT(reg.index) : 0;
	case EXG_FILE_VECTOR:
		return (exg_uses)EXG_USES_XMM << reg.bits / 256 |
		       (reg.index >= EXG_FIRST_BLOCKER_REGISTER && reg.index < 16
		                ? EXG_USES_BLOCKER_VECTORS
		                : 0);
	case EXG_FILE_MMX:
		return EXG_USES_MMX;
	case EXG_FILE_X87:
		return EXG_USES_X87;
	default:
		/* Pairs of masks, and the x87's status and control words, have no file. */
		return (name[0] == 'K' ? EXG_USES_MASK : 0) |
		       (exg_starts_with(name, "FP") ? EXG_USES_X87 : 0);
	}
}

static exg_uses of_register(unsigned number)
{
	static exg_uses *known;

	if (!known)
		known = exg_alloc(exg_register_count(), sizeof *known);
	if (!known[number])
		known[number] = look_up_register(number) | KNOWN;
	return known[number];
}

static exg_uses look_up_opcode(const struct exg_opcode_info *info)
{
	exg_uses uses = info->branch || info->call || info->returns ? EXG_USES_BRANCH : 0;

	for (unsigned i = 0; i < info->implicit_def_count; i++)
		uses |= of_register(info->implicit_defs[i]);
	for (unsigned i = 0; i < info->implicit_use_count; i++) {
		uses |= of_register(info->implicit_uses[i]);
		if (exg_register_describe(info->implicit_uses[i]).file == EXG_FILE_FLAGS)
			uses |= EXG_USES_FLAGS;
	}
	for (size_t i = 0; i < EXG_COUNT(omissions); i++)
		if (exg_starts_with(info->name, omissions[i].start))
			uses |= omissions[i].uses;
	return uses;
}

exg_uses exg_uses_of(const struct exg_inst *inst, const struct exg_opcode_info *info)
{
	static exg_uses *known;

	if (!known)
		known = exg_alloc(exg_opcode_count(), sizeof *known);
	if (!known[inst->opcode])
		known[inst->opcode] = look_up_opcode(info) | KNOWN;

	exg_uses uses = known[inst->opcode];

	/* A string instruction counts its repeats in rcx. */
	if (inst->prefixes & REPEAT_PREFIXES && uses & (BIT(EXG_RSI) | BIT(EXG_RDI)))
		uses |= BIT(EXG_RCX);
	for (unsigned i = 0; i < inst->operand_count; i++)
		if (inst->operands[i].kind == EXG_OPERAND_REGISTER)
			uses |= of_register((unsigned)inst->operands[i].value);
	return uses;
}

size_t exg_prefix_count(const unsigned char *bytes, size_t size)
{
	size_t count = 0;

	while (count < size && bytes[count] && strchr(EXG_LEGACY_PREFIXES, bytes[count]))
		count++;
	return count;
}

exg_uses exg_uses_of_width(const unsigned char *bytes, size_t size)
{
	size_t start = exg_prefix_count(bytes, size);
	const unsigned char *prefix = bytes + start;
	unsigned doublings = 0; /* of 128 bits */

	if (size - start < 4)
		return 0;
	if (*prefix == 0x62)
		doublings = prefix[3] >> 5 & 3;
	else if (*prefix == 0xc4 || *prefix == 0xc5)
		doublings = prefix[*prefix == 0xc4 ? 2 : 1] >> 2 & 1;
	return doublings == 2 ? EXG_USES_ZMM : doublings == 1 ? EXG_USES_YMM : 0;
}

/* LLVM's descriptions of the string instructions say neither that they load nor that they store. */
bool exg_touches_memory(const struct exg_opcode_info *info)
{
	return info->may_load || info->may_store ||
	       exg_matches("STOS? LODS? SCAS? MOVS[BWLQ] CMPS[BWLQ] XLAT", info->name);
}
