/* parts.h: what the files of exg-report share. A function that is given a buffer and returns text
 * overwrites the buffer, and the text may lie in it. */
#ifndef EXG_REPORT_PARTS_H
#define EXG_REPORT_PARTS_H

#include "report/report.h"
#include "table/table.h"

struct exg_report {
	struct exg_report_options options;
	const struct exg_sink *sink;
	const struct exg_extra_columns *extras;
	bool is_captured; /* the first row is from exg-capture */
	struct exg_judged_list rows;
	struct exg_findings findings;
	struct exg_buffer scratch;
};

struct exg_judged_rows {
	const struct exg_judged **items;
	size_t count, capacity;
};

/* fields.c: what can be said of a row, as the cells of a table. */

/* clang-format off */
enum exg_field {
	/* The columns for programs, in order. A finding's and the user's own follow EXG_FIELD_WHY. */
	EXG_FIELD_CLUSTER, EXG_FIELD_OPCODE, EXG_FIELD_CONFIG, EXG_FIELD_CLASS, EXG_FIELD_MODE,
	EXG_FIELD_VALUE, EXG_FIELD_SPREAD, EXG_FIELD_EXPECTED, EXG_FIELD_VERDICT, EXG_FIELD_NAME,
	EXG_FIELD_STATUS, EXG_FIELD_BOUND, EXG_FIELD_METHOD, EXG_FIELD_CPU, EXG_FIELD_REASON,
	EXG_FIELD_NOTE, EXG_FIELD_DEVIATION, EXG_FIELD_PORTS, EXG_FIELD_MODEL_PORTS, EXG_FIELD_SRC,
	EXG_FIELD_DST, EXG_FIELD_VARIANT, EXG_FIELD_UNSTABLE, EXG_FIELD_MODEL_CPU,
	EXG_FIELD_BASELINE, EXG_FIELD_WHY,
	EXG_FIELD_FUNCTION, EXG_FIELD_SOURCE, EXG_FIELD_SHARE, EXG_FIELD_WEIGHT, EXG_FIELD_STRIDE,
	EXG_FIELD_CYCLES_PER_BYTE, EXG_FIELD_FLOOR, EXG_FIELD_RANGE, EXG_FIELD_CORE, EXG_FIELD_CODE,

	/* For people only. */
	EXG_FIELD_TITLE,          /* the function and the name, or the one that holds the other */
	EXG_FIELD_SHORT_MODE,
	EXG_FIELD_BOUNDED_VALUE,  /* "3.00", "<=3.00", or "2.00..<=3.00" with a floor */
	EXG_FIELD_LIVE_VALUE,     /* a captured loop's cycles in its program */
	EXG_FIELD_OTHER_PER_BYTE,
	EXG_FIELD_SPEEDUP,        /* against another run: "1.30x faster" */
	EXG_FIELD_OUTCOME,        /* a status other than ok, else a loop's speedup, else the verdict */

	EXG_FIRST_EXTRA_FIELD /* the input's columns that are carried along: report->extras */
};
/* clang-format on */

/* Which columns of the input are carried along: the user's own, and of a captured table also the
 * times in the live program. */
bool exg_is_users_column(exg_column column);
bool exg_is_extra_of_capture(exg_column column);
bool exg_is_live_time_field(const struct exg_report *report, size_t field);
struct exg_view_column exg_field_column(const struct exg_report *report, size_t field);
/* As the report's format has it; "" where the row does not tell. */
const char *exg_field_text(const struct exg_report *report, const struct exg_judged *row,
                           size_t field, struct exg_buffer *out);
/* Adds the row's cell to the view. */
void exg_field_add(struct exg_report *report, struct exg_view *view, const struct exg_judged *row,
                   size_t field);
/* What stands before an upper bound. */
const char *exg_at_most(const struct exg_report *report);

/* rows.c */

/* A row for programs has two parts, between which a finding puts its own columns. */
enum exg_row_part { EXG_LEADING_FIELDS, EXG_TRAILING_FIELDS, EXG_ALL_FIELDS };

void exg_row_columns(const struct exg_report *report, struct exg_view *view,
                     enum exg_row_part part);
void exg_row_cells(struct exg_report *report, struct exg_view *view, const struct exg_judged *row,
                   enum exg_row_part part);
/* As text. Each writes nothing if the report has no row of its kind. */
void exg_print_instructions(struct exg_report *report);
void exg_print_loops(struct exg_report *report);

/* forms.c and by_opcode.c: the generated rows of each opcode, as a table of instructions. */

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
	double highest;                        /* the value of the latter, or its slower speed */
	bool some_match;
	const struct exg_judged *differing; /* the row that is furthest off, or NULL */
};

/* One opcode on one CPU. */
struct exg_form_summary {
	struct exg_judged_rows rows; /* in input order */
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

/* The forms point into the rows. Loops belong to none. */
struct exg_form_table exg_form_table_gather(const struct exg_judged_list *rows);
void exg_form_table_free(struct exg_form_table *forms);
/* "3", "1..<=4", and "3?" for a noisy one. */
const char *exg_form_cost_text(const struct exg_report *report, const struct exg_form_summary *form,
                               enum exg_form_cost cost, struct exg_buffer *out);
/* The row whose ports stand for the form's, or NULL. */
const struct exg_judged *exg_form_port_row(const struct exg_form_summary *form);
/* "P5=1 P2+P3=1". For people, "LD=1? ST?" where the row's note leaves ports in doubt. */
const char *exg_form_ports(const struct exg_report *report, const struct exg_form_summary *form,
                           struct exg_buffer *out);
/* The first row whose ports differ from the model's, or NULL. */
const struct exg_judged *exg_form_differing_ports(const struct exg_form_summary *form);
/* What was expected instead: "latency 5 (src1->dst), ports P1=1"; "" when nothing differs. */
const char *exg_form_differences(const struct exg_form_summary *form, struct exg_buffer *out);
/* "54 forms were not run: 50 unsupported; 4 pseudo."; "" when all were. */
const char *exg_forms_not_run(const struct exg_form_table *forms, struct exg_buffer *out);
void exg_write_by_opcode(struct exg_report *report);

/* syntax.c: fills two empty buffers, but not for a pseudo-instruction. The syntax is as the
 * vendors' manuals write it, "vpermd ymm{k}, ymm, m256", and the mnemonic as snippets have it,
 * "addl". */
void exg_describe_form(struct exg_target *target, unsigned opcode, struct exg_buffer *syntax,
                       struct exg_buffer *att_mnemonic);

/* summary.c: the rows of each mode on each CPU, with their counts. */

struct exg_series {
	const char *cpu, *mode;
	struct exg_judged_rows rows; /* all but the skipped */
	size_t skipped;
	size_t verdicts[EXG_VERDICT_COUNT], no_value; /* these add up to the rows */
	size_t unjudged_bounds;                       /* the upper bounds among the unknown */
	/* How far the expected value is from the measured one, as a share of the measured one, over
	 * the rows that are ok and exact and have both. A generated row needs a verdict too; a loop
	 * does not, so that two models are held to the same loops. NAN when there are none. */
	size_t compared;
	double mean_error, median_error;
};

struct exg_series_list {
	struct exg_series *items; /* in order of first appearance */
	size_t count, capacity;
};

/* The order in which verdicts are counted out. */
extern const enum exg_verdict exg_verdict_order[EXG_VERDICT_COUNT];

struct exg_series_list exg_series_gather(const struct exg_judged_list *rows);
void exg_series_list_free(struct exg_series_list *list);
void exg_write_summary(struct exg_report *report);

/* describe.c: CPUs, classes and findings in words. */

/* "LLVM", "the mended model" or "the other run". */
const char *exg_expected_by(const struct exg_report *report);
/* "" when the rows are of several CPUs. */
const char *exg_only_cpu(const struct exg_report *report);
/* "znver3 (AMD Zen 3)", or the name alone for an unlisted CPU. It lasts until the next call. */
const char *exg_cpu_title(const char *name);
/* Some classes are named after all their opcodes; this cuts such a name short. */
const char *exg_short_class_name(const struct exg_class *class, struct exg_buffer *out);
/* "1 uop, latency 5, read 0 advanced by 4, inverse throughput 0.50" */
const char *exg_describe_costs(const struct exg_class *class, struct exg_buffer *out);
/* "P1=1 P0+P6=4": each resource's own cycles. */
const char *exg_describe_resources(const struct exg_prediction *expected, struct exg_buffer *out);
/* "P0 2.25, P1 2.25" */
const char *exg_describe_pressure(const struct exg_prediction *expected, struct exg_buffer *out);
/* "12 findings, worst first. Of 900 rows, 40 had no verdict." */
const char *exg_describe_findings(const struct exg_report *report, struct exg_buffer *out);
/* How many of the finding's first cases it is about: those that disagree, or all if unstable. */
size_t exg_listed_cases(const struct exg_report *report, const struct exg_finding *finding);
/* "latency on znver3: 3 opcodes off, by up to 2.0 times" */
const char *exg_describe_size(const struct exg_report *report, const struct exg_finding *finding,
                              struct exg_buffer *out);
/* Every class of the finding's opcodes, separated by commas. */
const char *exg_describe_classes(const struct exg_finding *finding, bool cut_short,
                                 struct exg_buffer *out);
/* All the costs that the finding's change gives; "" without one. */
const char *exg_describe_fix(const struct exg_finding *finding, struct exg_buffer *out);
/* "0: centroid 1.00 [0.99; 1.01], 2 of 3 rows disagree" */
const char *exg_describe_cluster(const struct exg_cluster_summary *cluster, struct exg_buffer *out);
/* "3 from 1.00 to 2.00", or "" for a case that was measured once. */
const char *exg_describe_repeats(const struct exg_case *item, struct exg_buffer *out);

/* findings.c */

struct exg_shown_cases {
	const struct exg_case **items; /* the caller frees it */
	size_t count, capacity;
	size_t left_out;
};

/* The worst few of the listed cases in each mode. */
struct exg_shown_cases exg_cases_to_show(const struct exg_report *report,
                                         const struct exg_finding *finding, size_t most_per_mode);
size_t exg_findings_to_show(const struct exg_report *report);
void exg_print_findings(struct exg_report *report);
/* findings_data.c: TSV, CSV or JSON. */
void exg_write_findings(struct exg_report *report);

/* baseline.c: an earlier report, whose disagreements are known. */

/* A zeroed baseline is empty. */
struct exg_baseline {
	struct exg_baseline_case *items; /* by the number of the case's key */
	size_t count, capacity;
	struct exg_map keys, pool;
	struct exg_buffer parts, key;
};

enum exg_novelty {
	EXG_NEW,
	EXG_KNOWN,
	EXG_NEWLY_JUDGED, /* the baseline has the same value and model, and gave no verdict */
};

bool exg_baseline_read(struct exg_baseline *baseline, const char *path, struct exg_error *error);
void exg_baseline_free(struct exg_baseline *baseline);
/* For a row that disagrees. Sets `before` to what the baseline says of it, in words. */
enum exg_novelty exg_baseline_look_up(struct exg_baseline *baseline,
                                      const struct exg_report *report, const struct exg_judged *row,
                                      struct exg_buffer *before);

/* page.c: every view in one page. */
void exg_write_page(struct exg_report *report);

/* structure.c: the table of exg-run --structure. */
bool exg_is_structure(const struct exg_row *row);
bool exg_write_structure(struct exg_table_reader *in, const struct exg_sink *sink,
                         struct exg_error *error);

#endif
