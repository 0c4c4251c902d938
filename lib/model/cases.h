/* cases.h: judged rows, with the repeats of each thing folded into one case. */
#ifndef EXG_MODEL_CASES_H
#define EXG_MODEL_CASES_H

#include "model/judge.h"

struct exg_change;

/* One thing that was measured, however often. */
struct exg_case {
	const struct exg_judged *row;         /* the median of its repeats */
	const struct exg_judged *const *rows; /* the repeats, by value */
	size_t repeats;
	double min, max;
	double factor; /* how far off it is; 1 unless it disagrees */
	/* exg-cluster marked it so, or its repeats contradict each other. */
	bool unstable;
	struct {
		const struct exg_change *change; /* the one that covers it, or NULL */
		double expected;                 /* the model's value after the fit */
		const char *left;                /* why it still disagrees then, or NULL */
	} fitted;
};

struct exg_cases {
	struct exg_case *items; /* by CPU, class, opcode, mode and config */
	size_t count, capacity;
	const struct exg_judged **rows;
};

/* Rows with neither a value nor a verdict are left out. The cases point into the rows. */
struct exg_cases exg_cases_fold(const struct exg_judged_list *rows,
                                const struct exg_tolerance *tolerance);
void exg_cases_free(struct exg_cases *cases);

/* Whether it is a generated row that has a class with a model. */
bool exg_has_class(const struct exg_judged *row);

#endif
