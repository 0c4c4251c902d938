/* folding.h: the results of the instructions that compilers build constants with. */
#ifndef EXG_ASM_FOLDING_H
#define EXG_ASM_FOLDING_H

#include "asm/data.h"
#include "job/setup.h"

/* A whole register, least significant byte first. */
struct exg_constant {
	uint8_t bytes[EXG_SLOT_BYTES];
};

uint64_t exg_constant_number(const struct exg_constant *constant);

/* Gives a source register's value, or false when it is no constant. */
typedef bool exg_constant_reader(void *context, unsigned slot, struct exg_constant *value);

/* What the instruction leaves in its destination. False for any other instruction, and when a
 * source is not constant. */
bool exg_fold(const struct exg_asm_piece *piece, struct exg_named_data *data,
              exg_constant_reader *read, void *context, struct exg_constant *result);

#endif
