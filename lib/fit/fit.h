/* fit.h: the least changes to a scheduling model that make it agree with measurements. */
#ifndef EXG_FIT_FIT_H
#define EXG_FIT_FIT_H

#include "model/judge.h"

/* An opcode that a change concerns. */
struct exg_fitted_opcode {
	unsigned opcode;
	const struct exg_class *class;
	const struct exg_inst *example; /* resolves to that class, and meets the condition */
	struct exg_case **cases;        /* all that was measured of these instructions */
	size_t case_count;
	double impact;
};

/* New costs for some opcodes that had equal ones, from all three modes. An opcode is in several
 * changes when its variants resolve to different classes, or when a predicate divides it. Any
 * selection of the changes is a valid model: what none of them covers keeps its costs. */
struct exg_change {
	/* Of the first opcode, with variants resolved; class->costs are the old ones. Opcodes of
	 * several classes share a change only if none of them has variants. */
	const struct exg_class *class;
	struct exg_condition when; /* narrows that further, by a predicate that is new here */
	struct exg_costs costs;
	struct {
		struct exg_fitted_opcode *items; /* the commonest first */
		size_t count, capacity;
	} opcodes;
	bool whole_class; /* no measured opcode of its classes is left out of it */
	char *title;      /* "MOV64mr, MOV32mr and 6 more" */
	char *summary;    /* what is wrong, and what it should be */
	double impact;    /* how far off, times how common; the sum over the opcodes */
};

struct exg_fit {
	struct exg_model *model;
	unsigned issue_width; /* what it should be; model->raw.issue_width when that is right */
	struct {
		struct exg_change *items; /* by impact */
		size_t count, capacity;
	} changes;
};

struct exg_fit_options {
	struct exg_tolerance tolerance;
	const struct exg_weights *weights;
	/* These keep only some changes, and so leave the issue width alone. Patterns are the
	 * shell's, in any letter case, separated by commas; NULL or 0 for all. */
	const char *opcodes, *classes;
	size_t top;
};

static inline bool exg_fit_is_whole(const struct exg_fit_options *options)
{
	return !options->opcodes && !options->classes && !options->top;
}

/* Whether one of such patterns matches the name. */
bool exg_is_chosen(const char *patterns, const char *name);
/* Fails if the patterns choose none of the cases. */
bool exg_fit_check_choice(const struct exg_cases *cases, const struct exg_fit_options *options,
                          struct exg_error *error);

/* Learns from the generated cases that this model judged, and sets their `fitted` members.
 * The fit points into the cases. */
struct exg_fit exg_fit(struct exg_model *model, struct exg_case *cases, size_t count,
                       const struct exg_fit_options *options);
void exg_fit_free(struct exg_fit *fit);

#endif
