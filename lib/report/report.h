/* report.h: what the output formats of exg-report are given. */
#ifndef EXG_REPORT_REPORT_H
#define EXG_REPORT_REPORT_H

#include <stdio.h>

#include "fit/findings.h"
#include "model/weights.h"

enum exg_report_format {
	EXG_REPORT_CSV,
	EXG_REPORT_TABLE,
	EXG_REPORT_JSON,
	EXG_REPORT_HTML,
	EXG_REPORT_EXEGESIS,
};

/* What is written about the rows. */
enum exg_report_view { EXG_VIEW_ROWS, EXG_VIEW_BY_OPCODE, EXG_VIEW_SUMMARY };

enum exg_rank { EXG_RANK_IMPACT, EXG_RANK_RATIO };

/* Text is NULL for an option that was not given. */
struct exg_report_options {
	enum exg_report_format format;
	enum exg_report_view view;
	bool findings; /* instead of the view */
	bool unstable, check, colour, simulate;
	enum exg_rank rank;
	size_t columns; /* of the terminal; 0 when the output goes elsewhere */
	size_t top;     /* how many findings to write; 0 for all */
	struct exg_tolerance tolerance;
	const char *cpu, *mode, *baseline;
	const char *opcodes; /* shell patterns, separated by commas */
	char *against;
	const struct exg_mended *mended;   /* or NULL */
	const struct exg_weights *weights; /* NULL unless findings are written */
};

struct exg_report {
	FILE *out;
	struct exg_report_options options;
	const struct exg_extra_columns *extras;
	struct exg_judged_list rows;
	struct exg_findings findings;
};

/* CSV of rows is the one format that streams. */
void exg_csv_header(const struct exg_report *report);
void exg_csv_row(const struct exg_report *report, const struct exg_judged *row);
void exg_csv_findings(const struct exg_report *report);

void exg_json_rows(const struct exg_report *report);
void exg_json_findings(const struct exg_report *report);

/* These two write every format but HTML. */
void exg_write_by_opcode(const struct exg_report *report);
void exg_write_summary(const struct exg_report *report);

/* The findings, and then every row, or only their own cases if the options ask for findings. */
void exg_html(const struct exg_report *report);

#endif
