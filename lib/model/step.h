/* step.h: one instruction of a loop. */
#ifndef EXG_MODEL_STEP_H
#define EXG_MODEL_STEP_H

#include "job/code.h"
#include "llvm/mc.h"

/* A load's data comes from a store of the same loop. */
struct exg_reload {
	bool found;
	size_t store;    /* the step that wrote the data */
	unsigned passes; /* how many passes earlier; 0 for the same pass */
};

/* One instruction, with its prefixes. A locked one has its LOCK_ opcode. */
struct exg_step {
	struct exg_inst inst;
	struct exg_opcode_info info;
	char *text;
	size_t start, end;      /* in the row's code */
	uint64_t address;       /* in the program, for a captured loop */
	bool prefixed;          /* by a rep or lock that its opcode's costs leave out */
	bool taken;             /* a branch, call or return that is known to be taken */
	unsigned access_bytes;  /* of its memory operand, or 0 */
	uint64_t named_data;    /* the address of a symbol or rip-relative operand, or 0 */
	struct exg_reload seen; /* by exg-capture, in most passes */
};

/* Fills a zeroed step, whose text the caller frees. False when the bytes are no instruction. */
bool exg_step_decode(struct exg_step *step, struct exg_target *target, const struct exg_code *code,
                     size_t start);

/* Whether the opcode fits one of the space-separated shell patterns, each of which begins with a
 * letter or a star. */
bool exg_step_is(const struct exg_step *step, const char *patterns);
/* Whether its register sources are all one register, or its one source is its destination. */
bool exg_step_repeats_register(const struct exg_step *step);

#endif
