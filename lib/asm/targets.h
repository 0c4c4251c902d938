/* targets.h: where an operand that is relative to rip leads, and which bytes hold it. */
#ifndef EXG_ASM_TARGETS_H
#define EXG_ASM_TARGETS_H

#include "asm/program.h"

/* Each is EXG_NOWHERE where the object has no bytes. */
size_t exg_program_position_in(const struct exg_program *program, size_t section, uint64_t offset);
size_t exg_program_position_of(const struct exg_program *program, uint64_t linked_address);

/* The address that a relative operand has in a linked file. */
uint64_t exg_program_linked_target(const struct exg_program *program,
                                   const struct exg_asm_piece *piece);
/* Sets the target and the destination of a piece of an object that has a relative operand. */
void exg_program_resolve(const struct exg_program *program, struct exg_asm_piece *piece);

/* If the place begins with a call through the GOT to a function of the same object, as Rust and
 * -fno-plt have, makes a direct call of it, as a linker would. Call it before decoding. */
void exg_program_relax_call(struct exg_program *program, struct exg_asm_place place);

/* Decodes the one instruction that the bytes hold, past a prefix that LLVM sets apart. */
bool exg_decode_whole(struct exg_target *target, const unsigned char *bytes, size_t size,
                      struct exg_inst *inst);

struct exg_asm_field {
	size_t offset, size;
};

/* The bytes of the piece that hold its relative operand; none when they cannot be found. */
struct exg_asm_field exg_relative_field(const struct exg_program *program,
                                        const struct exg_asm_piece *piece);

#endif
