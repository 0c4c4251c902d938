/* accesses.h: the registers and memory that an instruction reads and writes. */
#ifndef EXG_MODEL_ACCESSES_H
#define EXG_MODEL_ACCESSES_H

#include "isa/names.h"
#include "model/step.h"

/* A place holds one value: a whole register, the carry flag, or the other flags. 0 is none. */
enum {
	EXG_PLACES_PER_FILE = 32,
	EXG_PLACE_GENERAL = EXG_FILE_GENERAL * EXG_PLACES_PER_FILE,
	EXG_PLACE_FLAGS = EXG_FILE_FLAGS * EXG_PLACES_PER_FILE,
	EXG_PLACE_CARRY,
	EXG_PLACE_MEMORY = EXG_FILE_COUNT * EXG_PLACES_PER_FILE,
	EXG_PLACE_COUNT,
};

enum { EXG_MAX_ACCESSES = 24 };

struct exg_place_access {
	unsigned place;
	unsigned reg;                     /* LLVM's number; 0 for memory */
	char name[EXG_OPERAND_NAME_SIZE]; /* as in the src and dst columns */
	int number;                       /* as exg_pair_latency takes it */
	bool is_address, is_index;
	/* A read that LLVM does not list: of the part of a register that a narrow write keeps, or
	 * of a destination, which only a measurement can show to be read. */
	bool merges, suspected;
};

struct exg_accesses {
	struct exg_place_access items[EXG_MAX_ACCESSES];
	unsigned count;
};

/* Implicit reads come before explicit ones, which are in LLVM's order. The rsp of a push, pop,
 * call or return is left out: the core's stack engine keeps it off every chain. */
void exg_find_accesses(const struct exg_step *step, struct exg_accesses *reads,
                       struct exg_accesses *writes);
unsigned exg_place_of(int64_t reg);
/* 8 for a pop or return, -8 for a push or call, else 0. */
int exg_stack_change(const struct exg_step *step);

static inline bool exg_access_is_vector(const struct exg_place_access *access)
{
	return access->place / EXG_PLACES_PER_FILE == EXG_FILE_VECTOR;
}

/* A general register, or flags. */
static inline bool exg_access_is_scalar(const struct exg_place_access *access)
{
	const unsigned file = access->place / EXG_PLACES_PER_FILE;

	return file == EXG_FILE_GENERAL || file == EXG_FILE_FLAGS;
}

#endif
