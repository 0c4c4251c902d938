/* plan.h: a fit's changes, matched with the records of a checkout. */
#ifndef EXG_FIT_PATCH_PLAN_H
#define EXG_FIT_PATCH_PLAN_H

#include "fit/fit.h"
#include "fit/patch/branches.h"
#include "fit/patch/source.h"

/* An opcode of a change that the patch does not make. */
struct exg_omission {
	const struct exg_fitted_opcode *opcode;
	const char *why;
};

struct exg_patch_plan {
	struct exg_records records;
	struct exg_td_file file;      /* the model's own */
	char *file_name;              /* without its directory */
	struct exg_extent block;      /* the braces of `let SchedModel = ... in` */
	struct exg_branches *changed; /* by opcode; none for one that stays as it is */
	struct exg_opcode_set order;  /* the changed ones, as the fit ranks them */
	struct {
		struct exg_omission *items;
		size_t count, capacity;
	} omissions;
};

/* The plan must be zeroed but for its records. Free it after a failure too. */
bool exg_patch_plan_make(struct exg_patch_plan *plan, const struct exg_fit *fit,
                         struct exg_error *error);
void exg_patch_plan_free(struct exg_patch_plan *plan);

/* The def or defm that made the record; none when it does not stand by itself in the file. */
struct exg_extent exg_patch_plan_statement(const struct exg_patch_plan *plan,
                                           const struct exg_td_value *record);
/* Why the patch leaves the opcode out of its change, or NULL. */
const char *exg_patch_plan_omits(const struct exg_patch_plan *plan,
                                 const struct exg_fitted_opcode *opcode);

#endif
