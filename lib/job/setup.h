/* setup.h: the registers and memory that a body starts from, and what it uses.
 * A zeroed setup gives every register its default. A copy by assignment shares the memory list.
 *
 *	exg_setup_give(&setup, EXG_SLOT_GENERAL + 3, 7);     rbx is 7
 */
#ifndef EXG_JOB_SETUP_H
#define EXG_JOB_SETUP_H

#include "base/base.h"

/* Bits 0 to 15 of `uses` are the general registers, numbered as they are encoded. */
enum {
	EXG_USES_GENERAL = 0xffff,
	EXG_USES_FLAGS = 1 << 16, /* reads them */
	EXG_USES_X87 = 1 << 17,
	EXG_USES_MMX = 1 << 18,
	EXG_USES_XMM = 1 << 19,
	EXG_USES_YMM = 1 << 20,
	EXG_USES_ZMM = 1 << 21,
	EXG_USES_MASK = 1 << 22,
	EXG_USES_BRANCH = 1 << 23,
	EXG_USES_BLOCKER_VECTORS = 1 << 24, /* vector registers 13 to 15 */
	EXG_USES_ALL = 1 << 25,             /* the word "all", which reads as EXG_USES_UNKNOWN */
	EXG_USES_UNKNOWN = EXG_USES_ALL | EXG_USES_GENERAL | EXG_USES_FLAGS | EXG_USES_XMM |
	                   EXG_USES_BRANCH | EXG_USES_BLOCKER_VECTORS,
};

/* The first register of each file: r13 is EXG_SLOT_GENERAL + 13. */
enum {
	EXG_SLOT_GENERAL = 0,
	EXG_SLOT_VECTOR = EXG_SLOT_GENERAL + 16,
	EXG_SLOT_MASK = EXG_SLOT_VECTOR + 32,
	EXG_SLOT_MMX = EXG_SLOT_MASK + 8,
	EXG_SLOT_X87 = EXG_SLOT_MMX + 8,
	EXG_SLOT_RFLAGS = EXG_SLOT_X87 + 8,
	EXG_SLOT_MXCSR,
	EXG_SLOT_FPCW,
	EXG_SLOT_FS_BASE,
	EXG_SLOT_GS_BASE,
	EXG_SLOT_COUNT,
	EXG_SLOT_BYTES = 64,
};

/* What stands in for the data that hand-written code leaves undefined. */
enum exg_data {
	EXG_DATA_POINTERS, /* valid addresses everywhere, on which nearly all code runs */
	EXG_DATA_RANDOM,   /* random bytes in memory */
	EXG_DATA_SMALL,    /* small integers, in memory and in registers that hold no address */
	EXG_DATA_LARGE,    /* large ones */
	EXG_DATA_KINDS,
};

struct exg_fill {
	uint64_t address, size;
	struct exg_buffer pattern; /* repeated from the address on; empty for random bytes */
};

struct exg_setup {
	uint32_t uses;
	bool hand_written;  /* its denormals are flushed, and a fault is tried again with other
	                       defaults */
	uint64_t address;   /* of the code, or 0 */
	bool always_unroll; /* even a large body, so that the cost of the loop cancels */
	bool given[EXG_SLOT_COUNT];
	uint8_t values[EXG_SLOT_COUNT][EXG_SLOT_BYTES];
	EXG_LIST(struct exg_fill) memory;
};

/* Fills a register with the value, repeated. */
void exg_setup_give(struct exg_setup *setup, unsigned slot, uint64_t value);
void exg_setup_reset(struct exg_setup *setup); /* frees the memory list too */

/* How much one row may ask for; exg(5) states these. */
enum {
	EXG_JOB_CODE_BYTES = 256 << 10, /* in hex, and in each other cell of code */
	EXG_JOB_FILL_BYTES = 1 << 30,   /* one block of the memory column */
	EXG_JOB_MEMORY_TEXT = 4 << 20,  /* the whole memory cell */
	EXG_JOB_HELPERS = 64,
	EXG_JOB_INSTRUCTIONS = 1 << 24, /* in count, breakers, and a helper's links and times */
};

#endif
