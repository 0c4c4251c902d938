/* report.h: what the output formats of exg-report are given. */
#ifndef EXG_REPORT_REPORT_H
#define EXG_REPORT_REPORT_H

#include <stdio.h>

#include "model/findings.h"

struct exg_report {
	FILE *out;
	bool colour;
	bool against_run, has_baseline, unstable;
	struct exg_tolerance tolerance;
	const char *cpu; /* --mcpu, or NULL */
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

/* The findings, and every row unless findings_only. */
void exg_html(const struct exg_report *report, bool findings_only);

#endif
