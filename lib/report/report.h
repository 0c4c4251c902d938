/* report.h: what the output formats of exg-report are given. */
#ifndef EXG_REPORT_REPORT_H
#define EXG_REPORT_REPORT_H

#include <stdio.h>

#include "model/findings.h"

enum exg_report_format {
	EXG_REPORT_CSV,
	EXG_REPORT_TABLE,
	EXG_REPORT_JSON,
	EXG_REPORT_HTML,
	EXG_REPORT_EXEGESIS,
};

/* Text is NULL for an option that was not given. */
struct exg_report_options {
	enum exg_report_format format;
	bool findings; /* instead of rows */
	bool unstable, check, colour;
	struct exg_tolerance tolerance;
	const char *cpu, *mode, *baseline;
	char *against;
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

void exg_terminal_rows(const struct exg_report *report);
void exg_terminal_findings(const struct exg_report *report);

void exg_json_rows(const struct exg_report *report);
void exg_json_findings(const struct exg_report *report);

/* The findings, and then every row, or only their own cases if the options ask for findings. */
void exg_html(const struct exg_report *report);

#endif
