/* report.h: a table of measurements in, what exg-report says about it out.
 *
 *	opcode     mode     config     value        opcode     config     value  model  verdict
 *	VPERMDYrr  latency  src1->dst  6.50    ->   VPERMDYrr  src1->dst   6.50   5.00  model-low
 */
#ifndef EXG_REPORT_REPORT_H
#define EXG_REPORT_REPORT_H

#include "fit/findings.h"
#include "view/view.h"

/* What is written about the rows. */
enum exg_report_subject { EXG_OF_ROWS, EXG_OF_OPCODES, EXG_OF_SUMMARY, EXG_OF_FINDINGS };

enum exg_rank { EXG_RANK_IMPACT, EXG_RANK_RATIO };

/* Text is NULL for an option that was not given. */
struct exg_report_options {
	struct exg_sink sink;
	enum exg_report_subject subject;
	bool unstable; /* the findings are of unstable cases */
	bool check, simulate;
	enum exg_rank rank;
	size_t top; /* how many findings to write; 0 for all */
	struct exg_tolerance tolerance;
	const char *cpu, *mode, *baseline;
	const char *opcodes; /* shell patterns, separated by commas */
	char *against;
	const struct exg_mended *mended;   /* or NULL */
	const struct exg_weights *weights; /* NULL unless findings are written */
};

/* The disagreements that fail a check. The first few are named, for its log. */
struct exg_check {
	size_t count;
	struct exg_error first[10];
	size_t newly_judged; /* pass only because the baseline has their numbers, without a verdict
	                      */
};

/* check starts zeroed. A failed write ends the report early, and shows in ferror. */
bool exg_report_write(struct exg_table_reader *in, const struct exg_report_options *options,
                      struct exg_check *check, struct exg_error *error);

#endif
