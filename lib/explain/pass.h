/* pass.h: the instructions of one pass through a row's loop, in the order that they run. */
#ifndef EXG_EXPLAIN_PASS_H
#define EXG_EXPLAIN_PASS_H

#include "table/row.h"
#include "llvm/mc.h"

enum { EXG_MAX_PASS_STEPS = 10000, EXG_GENERAL_REGISTERS = 16 };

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
	bool prefixed;          /* by a rep or lock that its opcode's costs leave out */
	bool taken;             /* a branch, call or return that is known to be taken */
	unsigned access_bytes;  /* of its memory operand, or 0 */
	uint64_t named_data;    /* the address of a symbol or rip-relative operand, or 0 */
	struct exg_reload seen; /* by exg-capture, in most passes */
};

struct exg_pass {
	struct exg_step *items;
	size_t count, capacity;
	uint64_t registers[EXG_GENERAL_REGISTERS]; /* at the loop's head */
	unsigned known_registers;                  /* a bit for each that the row defines */
	/* What exg-capture saw; for other rows, what the code alone shows. */
	unsigned taken_branches;
	double typical;         /* the share of passes that take this path */
	double flips;           /* branches in a pass that go another way than the last time */
	bool sometimes_reloads; /* a load meets a store in some passes only */
};

/* Fills a zeroed pass, which must be freed even after a failure. */
bool exg_pass_read(struct exg_pass *pass, struct exg_target *target, const struct exg_row *row,
                   struct exg_error *error);
void exg_pass_free(struct exg_pass *pass);

/* Whether the opcode fits one of the space-separated shell patterns. */
bool exg_step_is(const struct exg_step *step, const char *patterns);
/* Whether its register sources are all one register, or its one source is its destination. */
bool exg_step_repeats_register(const struct exg_step *step);

#endif
