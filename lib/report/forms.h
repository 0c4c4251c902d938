/* forms.h: the generated rows of each opcode, summed up as a table of instructions has them. */
#ifndef EXG_REPORT_FORMS_H
#define EXG_REPORT_FORMS_H

#include "report/report.h"

enum exg_form_cost {
	EXG_FORM_LATENCY, /* from a register or the flags */
	EXG_FORM_ADDRESS_LATENCY,
	EXG_FORM_THROUGHPUT,
	EXG_FORM_UOPS,
	EXG_FORM_COST_COUNT,
};

/* One cost over a form's rows. Zero idioms and the like count only where there are no ordinary
 * rows, and noisy rows only where there are no others. */
struct exg_cost_range {
	const struct exg_judged *least, *most; /* NULL when nothing has a value */
	bool some_match;
	const struct exg_judged *differing; /* the row that is furthest off, or NULL */
};

/* One opcode on one CPU. */
struct exg_form_summary {
	struct {
		const struct exg_judged **items; /* in input order */
		size_t count, capacity;
	} rows;
	const struct exg_sample *first;
	const char *syntax, *att_mnemonic; /* "" for an opcode that LLVM does not know */
	struct exg_cost_range costs[EXG_FORM_COST_COUNT];
	bool runs; /* false when all its rows were skipped */
};

struct exg_form_table {
	struct exg_form_summary *items; /* in order of first appearance */
	size_t count, capacity;
	bool several_cpus;
	struct exg_map pool;
};

/* The forms point into the rows. Hand-written snippets belong to none. */
struct exg_form_table exg_form_table_gather(const struct exg_judged_list *rows);
void exg_form_table_free(struct exg_form_table *forms);

/* Each of these overwrites the buffer and returns its text. */

/* "3", "1..<=4", and "3?" for a noisy one. at_most stands before an upper bound. */
const char *exg_form_cost_text(const struct exg_form_summary *form, enum exg_form_cost cost,
                               const char *at_most, struct exg_buffer *out);
/* "P5=1 P2+P3=1" */
const char *exg_form_ports(const struct exg_report *report, const struct exg_form_summary *form,
                           struct exg_buffer *out);
/* What was expected instead: "latency 5 (src1->dst), ports P1=1"; "" when nothing differs. */
const char *exg_form_differences(const struct exg_form_summary *form, struct exg_buffer *out);
/* "54 forms were not run: 50 unsupported, 4 pseudo."; "" when all were. */
const char *exg_forms_not_run(const struct exg_form_table *forms, struct exg_buffer *out);

/* The first row whose ports differ from the model's, or NULL. */
const struct exg_judged *exg_form_differing_ports(const struct exg_form_summary *form);
/* The reason of its first row that is an error, or "". */
const char *exg_form_failure(const struct exg_form_summary *form);

#endif
