/* judge.h: a table in, its rows with their verdicts out, in the same order.
 *
 *     struct exg_judge *judge = exg_judge_open(reader, (struct exg_judge_options){0});
 *
 *     while (exg_judge_next(judge, &row, &error) == EXG_READ_OK)
 *             *EXG_PUSH(&rows) = row;
 *     cases = exg_cases_fold(&rows, &tolerance);
 */
#ifndef EXG_MODEL_JUDGE_H
#define EXG_MODEL_JUDGE_H

#include "model/verdict.h"
#include "table/table.h"

/* ---- Another run, standing in for the model ---- */

struct exg_other_run;

/* Rows without a mode take default_mode, unless that is NULL. NULL on failure. */
struct exg_other_run *exg_other_run_read(char *path, const char *default_mode,
                                         struct exg_error *error);
void exg_other_run_free(struct exg_other_run *run); /* accepts NULL */

/* ---- The judge ---- */

struct exg_judge_options {
	const char *cpu;  /* the model for every row; NULL for each row's own, else the host's */
	const char *mode; /* for rows that have none, or NULL */
	struct exg_tolerance tolerance;
	const struct exg_mended *mended; /* or NULL; a row of another CPU is then a failure */
	struct exg_other_run *against;   /* or NULL */
	bool simulate;                   /* hand-written snippets, by LLVM's MCA library */
	bool keep_snippets;
	bool opcodes_only; /* asks the model nothing about loops, nor about rows without a sound
	                      value */
	size_t most_held;  /* rows, while one waits for its partner; 0 for no limit */
	/* Which of the first row's columns to carry along as extras; NULL for none. */
	bool (*is_extra)(exg_column column);
};

struct exg_judged_list {
	struct exg_judged *items;
	size_t count, capacity;
};

struct exg_extra_columns {
	exg_column *items;
	size_t count, capacity;
};

struct exg_judge;

/* The reader stays the caller's. */
struct exg_judge *exg_judge_open(struct exg_table_reader *reader, struct exg_judge_options options);
void exg_judge_close(struct exg_judge *judge);

/* Streams, but holds rows back from a `fast` one until its `slow` one or the end has come.
 * What the row points at lives as long as the judge. */
enum exg_read exg_judge_next(struct exg_judge *judge, struct exg_judged *row,
                             struct exg_error *error);
/* Whether the rows so far have this opcode, and all say that it could not be run. */
bool exg_judge_never_ran(const struct exg_judge *judge, unsigned opcode);
/* Known once a row has been read. */
const struct exg_extra_columns *exg_judge_extras(const struct exg_judge *judge);

/* ---- How often real code runs each opcode, to rank what is wrong ---- */

/* A block or loop of the user's table that exg-run has timed: `ok`, and not a mere bound. */
struct exg_timed_block {
	struct exg_body body;
	double cycles; /* for one pass */
	char *cpu;     /* "" when the row does not say */
};

struct exg_weights {
	double *shares; /* by opcode: its part of all instructions run, 0 to 1 */
	EXG_LIST(struct exg_timed_block) timed;
};

/* path is a table from exg-asm or exg-capture, measured or not, or NULL for the built-in
 * frequencies. Each instruction of a row counts `weight` times, or once without that column; a
 * row's `share` is divided among its instructions. NULL on failure. */
struct exg_weights *exg_weights_read(const char *path, struct exg_error *error);
void exg_weights_free(struct exg_weights *weights); /* accepts NULL */

/* ---- Cases: the repeats of each thing that was measured, folded into one ---- */

struct exg_change;
struct exg_fit_form;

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
		const struct exg_fit_form *form; /* private to the fit */
		double expected;                 /* the model's value after the fit */
		const char *left;                /* why it still disagrees then, or NULL */
		bool doubted;                    /* no cost is drawn from it */
		bool needs_change; /* or the new issue width would cost it its match */
		/* It disagreed through no fault of its opcode's costs. */
		enum { EXG_OWN_COSTS, EXG_HELPER_COSTS, EXG_ISSUE_WIDTH } blame;
	} fitted;
};

/* Whether it disagrees, and the fit does not even move its prediction. */
static inline bool exg_is_unhelped(const struct exg_case *item)
{
	return item->fitted.left && item->fitted.expected == item->row->expected.value;
}

struct exg_cases {
	struct exg_case *items; /* by CPU, class, opcode, mode and config */
	size_t count, capacity;
	const struct exg_judged **rows;
};

/* Rows with neither a value nor a verdict are left out. The cases point into the rows. */
struct exg_cases exg_cases_fold(const struct exg_judged_list *rows,
                                const struct exg_tolerance *tolerance);
void exg_cases_free(struct exg_cases *cases);

/* Whether its lowest and highest repeats are too far apart. */
bool exg_repeats_differ(const struct exg_case *item, const struct exg_tolerance *tolerance);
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
