/* cases.h: judged rows, with the repeats of each thing folded into one case. */
#ifndef EXG_MODEL_CASES_H
#define EXG_MODEL_CASES_H

#include "model/judge.h"
#include "model/weights.h"

#define EXG_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

struct exg_change;

/* One thing that was measured, however often. */
struct exg_case {
	const struct exg_judged *row;         /* the median of its repeats */
	const struct exg_judged *const *rows; /* the repeats, by value */
	size_t repeats;
	double min, max;
	double factor;     /* how far off it is; 1 unless it disagrees */
	double own_factor; /* the same, apart from any error in its helper's costs */
	double impact;     /* its opcode's, in a finding that is one change; else 0 */
	/* exg-cluster marked it so, or its repeats contradict each other. */
	bool unstable;
	struct {
		const struct exg_change *change; /* the one that covers it, or NULL */
		double expected;                 /* the model's value after the fit */
		const char *left;                /* why it still disagrees then, or NULL */
		/* It disagreed through no fault of its opcode's costs. */
		enum { EXG_OWN_COSTS, EXG_HELPER_COSTS, EXG_ISSUE_WIDTH } blame;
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

/* How many times the model is off for a row that disagrees, were that its value. */
double exg_factor_off(const struct exg_judged *row, double expected);
/* How many doublings the case is off by, cut down if real code seldom has its variant or
 * no change helps it. */
double exg_case_error(const struct exg_case *item);
/* That error of an opcode, times its percentage of the instructions of real code. */
double exg_impact(const struct exg_weights *weights, unsigned opcode, double error);

/* The order of the cases: by CPU, then by class or snippet, then the rest. */
int exg_order_by_case(const struct exg_judged *a, const struct exg_judged *b);
/* Whether it is a generated row that has a class with a model. */
bool exg_has_class(const struct exg_judged *row);

#endif
