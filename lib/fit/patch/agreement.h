/* agreement.h: the writes that can change for all their opcodes at once. */
#ifndef EXG_FIT_PATCH_AGREEMENT_H
#define EXG_FIT_PATCH_AGREEMENT_H

#include "fit/patch/plan.h"

/* What the opcodes that use a write want it to cost. */
struct exg_agreement {
	struct exg_costs costs;
	bool wanted; /* some opcode asked for these new costs */
	bool vetoed; /* another needs other costs, or the old ones */
};

/* One for each of plan->records.all. The caller frees them. */
struct exg_agreement *exg_agreements_find(const struct exg_patch_plan *plan);

#endif
