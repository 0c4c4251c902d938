/* quirks.h: what x86 does that LLVM's operand descriptions leave out or get wrong. */
#ifndef EXG_GEN_QUIRKS_H
#define EXG_GEN_QUIRKS_H

#include <stdbool.h>

enum exg_trait {
	EXG_READS_DESTINATION = 1 << 0,
	EXG_COUNTS_BY_CL = 1 << 1,
	EXG_IGNORES_FLAGS = 1 << 2,
	EXG_UNDEFINED_FLAGS = 1 << 3,
	EXG_WRITES_CARRY = 1 << 4,    /* chain through CF, since ZF is not a result */
	EXG_WRITES_OVERFLOW = 1 << 5, /* and likewise through OF */
	EXG_KEEPS_RAX = 1 << 6,
	EXG_FIXED_VALUES = 1 << 7, /* its general registers must hold their first values */
	EXG_ADDRESS_ONLY = 1 << 8,
	EXG_NO_DATA_CHAIN = 1 << 9, /* what it does to memory cannot be forwarded */
	EXG_NO_CHAINS = 1 << 10,
	EXG_STACK = 1 << 11,
	EXG_STRING = 1 << 12,
	EXG_POINTER_OPERAND = 1 << 13, /* its explicit general register is an address */
	EXG_CLEARS_MASK = 1 << 14,
	EXG_IDIOM = 1 << 15,
	EXG_MOVE = 1 << 16,
	EXG_ONLY_STORES = 1 << 17,
	EXG_WHOLE_LINES = 1 << 18, /* acts on a cache line or more */
	EXG_ROTATES_CARRY = 1 << 19,
	EXG_NON_TEMPORAL = 1 << 20,  /* it goes past the caches */
	EXG_SLOW_UPDATE = 1 << 21,   /* a locked or microcoded read-modify-write */
	EXG_PLAIN_LOAD = 1 << 22,    /* it only loads a register, perhaps widening the value */
	EXG_LOADS_POINTER = 1 << 23, /* its result can be its own next address */
	EXG_MICROCODED = 1 << 24,    /* on some cores; a breaker beside it can cost a whole cycle */
	EXG_RARE_BREAKERS = 1 << 25, /* its copies may feed each other for a while */
	EXG_LENGTH_CHANGING = 1 << 26, /* a prefix shortens its immediate to 16 bits */
	EXG_LOCKED = 1 << 27,
	EXG_KEEPS_OVERFLOW = 1 << 28, /* it waits for the flags, to merge OF into its result */
};

/* Sets of general registers have bit 1 << index. */
struct exg_quirks {
	unsigned traits;
	unsigned changes;        /* read and written, though LLVM does not list them */
	unsigned pointers;       /* must hold addresses */
	unsigned zeros;          /* must hold 0 */
	unsigned padding;        /* idle prefixes that each copy needs, to fit the µop cache */
	const char *independent; /* "src->dst" pairs with no dependency between them */
	const char *memory;      /* the bytes that it must load, as one repeated number */
	const char *before;      /* an instruction that gives it a harmless operand */
	const char *note;
};

struct exg_quirks exg_quirks_of(const char *opcode_name);

#endif
