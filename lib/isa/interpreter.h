/* interpreter.h: follows values through instructions, without running them.
 *
 * A value is a sum: of the general registers' first values, each times a number, of a constant,
 * and of a hash that stands for whatever is not such a sum. From exg_registers_start,
 *
 *	leaq 8(%rdi,%rcx,4), %rax	rax = rdi + 4 rcx + 8
 *	movl $3, %edx			rdx = 3
 *	shlq %cl, %rdx			rdx = a hash of shl, 3 and rcx
 *
 * So two addresses are a known distance apart only where the code makes them so. Integer
 * arithmetic on constants is exact, as are the moves, broadcasts and shuffles that compilers
 * build constant vectors with. A 32-bit sum is taken not to overflow. The caller keeps memory. */
#ifndef EXG_ISA_INTERPRETER_H
#define EXG_ISA_INTERPRETER_H

#include "isa/instruction.h"

enum { EXG_SUM_TERMS = EXG_PLACE_VECTOR, EXG_VALUE_BYTES = 64 };

struct exg_symbolic {
	uint64_t times[EXG_SUM_TERMS]; /* how often it holds each general register's first value */
	uint64_t unknown;              /* the hash; 0 for none */
	union {
		uint64_t constant;
		uint8_t bytes[EXG_VALUE_BYTES]; /* a constant vector, least significant first */
	};
	bool loaded; /* it depends on data in memory that the caller did not give */
};

/* The flags of an addition, subtraction or comparison hold its result. */
struct exg_registers {
	struct exg_symbolic places[EXG_PLACE_COUNT];
	uint64_t steps; /* instructions so far */
};

/* Makes every register unknown; the caller may then assign constants to some. */
void exg_registers_start(struct exg_registers *registers);
/* Makes the places unknown. `occasion` tells the new values from those of other calls. */
void exg_registers_forget(struct exg_registers *registers, exg_places places, uint64_t occasion);

/* Where the instruction is about to load or store, or what lea computes: by its reference, else
 * by the stack pointer. A gather's index and a segment's base are unknown terms. */
struct exg_symbolic exg_load_address(const struct exg_registers *registers,
                                     const struct exg_instruction *instruction);
struct exg_symbolic exg_store_address(const struct exg_registers *registers,
                                      const struct exg_instruction *instruction);
/* Moves past the instruction, and returns its first result, which is what it stores. `loaded` is
 * what it loads; NULL makes that a hash of the address, so two loads of one place agree. */
struct exg_symbolic exg_interpret(struct exg_registers *registers,
                                  const struct exg_instruction *instruction,
                                  const struct exg_symbolic *loaded);
/* Whether constant sources can give it a constant result. */
bool exg_can_fold(const struct exg_instruction *instruction);

/* a + times * b */
struct exg_symbolic exg_symbolic_add(struct exg_symbolic a, int64_t times,
                                     const struct exg_symbolic *b);
bool exg_is_constant(const struct exg_symbolic *value);
/* Whether the two differ by a constant at most. */
bool exg_are_parallel(const struct exg_symbolic *a, const struct exg_symbolic *b);
/* The value as a number, with every unknown term a multiple of 4096 that is far from all others.
 * A constant is itself. */
uint64_t exg_symbolic_number(const struct exg_symbolic *value);

#endif
