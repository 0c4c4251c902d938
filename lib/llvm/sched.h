/* sched.h: the tables of a CPU's scheduling model, as plain C, and LLVM's simulator of it.
 *
 *	exg_sched_class_read(skylake, exg_sched_class_resolve(skylake, &imul), &costs);
 *	costs.uops is 1, and costs.writes[0].cycles is 3
 */
#ifndef EXG_LLVM_SCHED_H
#define EXG_LLVM_SCHED_H

#include "llvm/mc.h"

__BEGIN_DECLS

struct exg_sched_model {
	unsigned issue_width;
	unsigned resource_count; /* resource 0 stands for none */
	unsigned class_count;    /* 0 for a CPU that has no model */
	/* A register file covers the 64-bit registers, so that a write to al or ax waits for rax.
	 */
	bool renames_whole_registers;
	unsigned window;             /* uops in flight; 0 for a core that runs in order */
	unsigned mispredict_penalty; /* in cycles */
};

struct exg_sched_model exg_sched_model_read(const struct exg_target *target);

struct exg_sched_resource {
	const char *name;
	unsigned copies;
	const unsigned *members; /* a group's units, one for each copy; NULL for a unit */
	unsigned super;          /* the unit that this one is a part of, or 0 */
	int buffer; /* the uops that can wait for it in a queue of its own, if above 0 */
};

struct exg_sched_resource exg_sched_resource_read(const struct exg_target *target,
                                                  unsigned resource);

struct exg_sched_write {
	int cycles; /* negative when unknown */
	unsigned id;
};

struct exg_sched_advance {
	unsigned use;      /* counts the operands after the definitions, then the implicit ones */
	unsigned write_id; /* the writes that it applies to, or 0 for all */
	int cycles;
};

struct exg_sched_use {
	unsigned resource, acquire, release;
};

struct exg_sched_class {
	bool valid, variant;
	unsigned uops;
	struct exg_sched_write *writes; /* one for each definition, explicit ones first */
	struct exg_sched_advance *advances;
	struct exg_sched_use *uses; /* a group's cycles include those of all that is inside it */
	unsigned write_count, advance_count, use_count;
};

/* The caller frees the three arrays. */
void exg_sched_class_read(const struct exg_target *target, unsigned id, struct exg_sched_class *to);

/* For a well-formed instruction: whether the model takes it to be independent of its explicit
 * register operands, and whether it lets the renamer eliminate it. */
bool exg_sched_breaks_dependency(const struct exg_target *target, const struct exg_inst *inst);
bool exg_sched_eliminates_move(const struct exg_target *target, const struct exg_inst *inst);

/* mca.cpp: LLVM's pipeline simulator, the library behind llvm-mca. */

/* A well-formed instruction, and the costs that stand in for those of the CPU's own tables. */
struct exg_mca_inst {
	const struct exg_inst *inst;
	const struct exg_sched_class *costs;
};

/* The width and resources that stand in for the CPU's own. The first resources are LLVM's. */
struct exg_mca_core {
	unsigned issue_width, resource_count;
	const struct exg_sched_resource *resources;
};

/* Runs that many passes through the target's pipeline, with llvm-mca's default options, and sets
 * finished[i] to the cycle in which pass i retired. False when LLVM refuses an instruction, or
 * their costs overflow its 16-bit indices. */
bool exg_mca_run(struct exg_target *target, const struct exg_mca_inst *insts, size_t count,
                 struct exg_mca_core core, unsigned *finished, size_t passes);

__END_DECLS

#endif
