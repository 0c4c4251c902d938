/* work.h: what one pass takes of the core: dispatch slots, ports, and fetches. */
#ifndef EXG_EXPLAIN_WORK_H
#define EXG_EXPLAIN_WORK_H

#include "explain/cost_table.h"
#include "explain/fetch.h"
#include "explain/port_sets.h"

struct exg_step_work {
	double slots; /* each time that it runs */
	bool microcoded;
	bool fused; /* it shares the slot and port of the branch after it */
	size_t first_use, use_count;
	enum exg_basis slots_basis;
};

struct exg_work {
	struct exg_step_work *by_step; /* for the steps of all paths */
	struct exg_port_list ports;
	struct exg_port_work_list uses; /* in the order of their steps; for each pass */
	double slots, width;            /* width is slots a cycle */
	double window;                  /* the slots that the core holds, by LLVM's model */
	double turnaround; /* cycles from a result until its slots serve again; 0 if not measured */
	struct exg_fetch fetch;
	double fetch_pieces, taken_branches;
	double branch_cycles; /* for one that is taken, and so for any piece of code */
	enum exg_basis width_basis, branch_basis;
};

void exg_work_find(struct exg_work *work, const struct exg_prices *prices,
                   const struct exg_pass *pass);
void exg_work_free(struct exg_work *work);

/* The opcode that only loads what the step loads into a vector register, or NULL. */
const char *exg_plain_vector_load(const struct exg_step *step);

#endif
