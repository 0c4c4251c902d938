/* fit.h: the least changes to a scheduling model that make it agree with measurements.
 *
 *	exg_fit_input_read(&input, reader, NULL, &error);
 *	fit = exg_fit(input.model, input.cases.items, input.cases.count, &options);
 *
 *	fit.changes.items[0].title      "SETCCr"
 *	fit.changes.items[0].summary    "inverse throughput is 0.5, not 1; the model should have
 *	                                 resources ALU0+ALU3=1 instead of ALU0+ALU3=2"
 */
#ifndef EXG_FIT_FIT_H
#define EXG_FIT_FIT_H

#include "model/judge.h"

/* The rows of one CPU that a fit may learn from, judged by its model. */
struct exg_fit_input {
	struct exg_model *model;
	struct exg_cases cases;
	size_t loops, noisy; /* rows that were passed over: hand-written or captured; unsettled */
	size_t bad_holds;    /* words of that column that could not be read */
	struct exg_judged_list rows;
	struct exg_judge *judge;
};

/* With cpu, its model judges the rows; of several CPUs' rows, it also picks its own. Free the
 * input after a failure too. The reader must outlive it. */
bool exg_fit_input_read(struct exg_fit_input *input, struct exg_table_reader *reader,
                        const char *cpu, struct exg_error *error);
void exg_fit_input_free(struct exg_fit_input *input);

/* An opcode that a change concerns. */
struct exg_fitted_opcode {
	unsigned opcode;
	const struct exg_class *class;
	const struct exg_inst *example;    /* resolves to that class, and meets the condition */
	EXG_LIST(struct exg_case *) cases; /* all that was measured of these instructions */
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
	EXG_LIST(struct exg_fitted_opcode) opcodes; /* the commonest first */
	bool whole_class;     /* no measured opcode of its classes is left out of it */
	bool goes_with_width; /* it keeps a match that the new issue width would spoil */
	const char *title;    /* "MOV64mr, MOV32mr and 6 more" */
	const char *summary;  /* what is wrong, and what it should be */
	const char *caveat;   /* what gets worse, or was not measured by itself; or NULL */
	double impact;        /* how far off, times how common; the sum over the opcodes */
};

struct exg_fit {
	struct exg_model *model;
	unsigned issue_width; /* what it should be; model->raw.issue_width when that is right */
	EXG_LIST(struct exg_change) changes; /* by impact */
	struct exg_fit_forms *forms;         /* private */
	struct exg_map pool;                 /* keeps the texts */
};

struct exg_fit_options {
	struct exg_tolerance tolerance;
	const struct exg_weights *weights;
	/* These keep only some changes, and so leave the issue width alone. Patterns are the
	 * shell's, in any letter case, separated by commas; NULL or 0 for all. */
	const char *opcodes, *classes;
	size_t top;
	bool for_new_model; /* it gets the measured width in any case */
};

static inline bool exg_fit_is_whole(const struct exg_fit_options *options)
{
	return !options->opcodes && !options->classes && !options->top;
}

/* An opcode's name without V, sizes and form: PADD* for VPADDDYrm. */
struct exg_operation {
	char text[32];
};

struct exg_operation exg_operation_of(const char *opcode);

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
/* Whether the case's opcode may be given these costs, as far as verdicts cannot tell: its mixes do
 * not contradict them, and real code runs it as it was measured. */
bool exg_fit_allows(const struct exg_case *measured, const struct exg_costs *costs);

/* "latency 4 instead of 5, resources ST=1 instead of ST=2" */
void exg_word_edits(const struct exg_model *model, unsigned opcode, const struct exg_costs *old,
                    const struct exg_costs *new, struct exg_buffer *out);

/* The table that exg_mended_read takes, with a header even without rows. A failed write shows in
 * ferror. */
void exg_write_mended(const struct exg_fit *fit, FILE *out);
/* The cases that still disagree, with their reasons. */
void exg_write_left(const struct exg_fit *fit, const struct exg_cases *cases, FILE *out);

#endif
