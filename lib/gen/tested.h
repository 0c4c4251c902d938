/* tested.h: an opcode under test, as the places that it reads and writes. */
#ifndef EXG_GEN_TESTED_H
#define EXG_GEN_TESTED_H

#include "gen/quirks.h"
#include "isa/features.h"
#include "isa/operands.h"
#include "isa/registers.h"
#include "llvm/mc.h"

enum { EXG_MAX_SLOTS = 24 };

enum exg_slot_role {
	EXG_SLOT_DATA,
	EXG_SLOT_BASE,
	EXG_SLOT_INDEX, /* present only in the variants that ask for it, unless it is a vector */
};

/* One register of the instruction, or the flags. A tied pair of operands is one slot. */
struct exg_slot {
	enum exg_slot_role role;
	enum exg_file file;
	unsigned bits;
	char src[EXG_OPERAND_NAME_SIZE]; /* its name as a source; empty when it is not read */
	char dst[EXG_OPERAND_NAME_SIZE]; /* likewise as a destination */
	int use, def;                    /* its explicit operands, or -1 */
	int register_class;              /* -1 when it is implicit */
	unsigned fixed_index;            /* an implicit slot's register */
	bool high_byte;
	bool merge_only; /* read only to keep the part that is not written */
	bool consumed;   /* the mask of a gather, which leaves it empty */
};

struct exg_tested {
	struct exg_target *target;
	struct exg_opcode_info info;
	struct exg_quirks quirks;
	struct exg_inst sample; /* a valid instance, with the immediates that snippets use */
	char mnemonic[32];
	enum exg_encoding encoding;
	struct exg_features needs;
	bool valid_in_64_bit_mode;
	struct exg_slot slots[EXG_MAX_SLOTS];
	unsigned slot_count;
	int offset_operand; /* an absolute address that stands for a memory reference, or -1 */
	bool loads, stores; /* through an explicit reference, or the stack */
	unsigned memory_bytes;
};

/* False when the opcode has no encoding; then only target and info are filled in. */
bool exg_tested_describe(struct exg_tested *tested, struct exg_target *target, unsigned opcode);

static inline bool exg_tested_is(const struct exg_tested *tested, unsigned traits)
{
	return tested->quirks.traits & traits;
}

static inline bool exg_slot_is_implicit(const struct exg_slot *slot)
{
	return slot->register_class < 0;
}

static inline bool exg_slot_is_updated(const struct exg_slot *slot)
{
	return slot->src[0] && slot->dst[0];
}

bool exg_tested_uses_file(const struct exg_tested *tested, enum exg_file file);
/* The first operand in that role, or -1. */
int exg_tested_operand(const struct exg_tested *tested, enum exg_operand_role role);

#endif
