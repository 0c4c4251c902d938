/* branches.h: an opcode's costs for each way that its variants can go. */
#ifndef EXG_FIT_PATCH_BRANCHES_H
#define EXG_FIT_PATCH_BRANCHES_H

#include "fit/patch/records.h"

struct exg_branch {
	/* No variant is among these. A read past the last is NULL. */
	struct exg_rw *writes[EXG_MAX_WRITES], *reads[EXG_MAX_READS];
	struct exg_costs old, wanted;
	char *predicate;           /* its TableGen text once the opcode is to change, else NULL */
	struct exg_condition when; /* what tells it from its twin, where a change split a branch */
};

/* In the order in which their predicates are tried. An opcode without variants has one. */
struct exg_branches {
	struct exg_branch *items;
	size_t count, capacity;
	const struct exg_rw *variant; /* one whose predicates they follow, or NULL */
};

/* None for an opcode that the model does not support, or whose records exg cannot restate. */
struct exg_branches exg_branches_of(const struct exg_records *records, size_t opcode);
void exg_branches_free(struct exg_branches *branches);

/* The sum of a write's parts, or a read's advance. All zero for NULL. */
struct exg_costs exg_rw_costs(const struct exg_rw *rw);
/* Adds the uops and resources times the sign. False when that takes one below zero. */
bool exg_costs_add_work(struct exg_costs *to, const struct exg_costs *costs, int sign);

/* What one of its writes must cost for the branch to cost what is wanted. */
struct exg_costs exg_branch_wanted_write(const struct exg_branch *branch, unsigned position);

#endif
