/* effects.h: the registers that an instruction reads and writes. */
#ifndef EXG_ASM_EFFECTS_H
#define EXG_ASM_EFFECTS_H

#include "asm/program.h"
#include "job/setup.h"

/* A set of whole registers: one bit for each general, vector and mask slot, and the flags. */
typedef uint64_t exg_slots;

#define EXG_SLOT_BIT(slot) ((exg_slots)1 << (slot))
#define EXG_FLAGS_BIT EXG_SLOT_BIT(EXG_SLOT_MMX)

struct exg_effects {
	exg_slots reads, writes; /* a part counts as its whole register */
	bool loads, stores;
	const struct exg_operand *memory; /* the five operands of its reference, or NULL */
	unsigned first_source;            /* the operand after those that it defines */
};

struct exg_effects exg_effects_of(const struct exg_asm_piece *piece);
/* -1 for any other operand than such a register. */
int exg_slot_of(const struct exg_operand *operand);
/* Whether the opcode's name fits one of the patterns, as for exg_matches. */
bool exg_piece_is(const struct exg_asm_piece *piece, const char *patterns);

#endif
