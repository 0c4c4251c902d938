/* describe.h: a class, a finding and a row in words, for the formats that people read. */
#ifndef EXG_REPORT_DESCRIBE_H
#define EXG_REPORT_DESCRIBE_H

#include "report/report.h"

/* Each overwrites the buffer and returns its text. */

/* "1 uop, latency 5, read 0 advanced by 4, inverse throughput 0.50" */
const char *exg_describe_costs(const struct exg_class *class, struct exg_buffer *out);
/* "P1=1 P0+P6=4": each resource's own cycles */
const char *exg_describe_resources(const struct exg_prediction *expected, struct exg_buffer *out);
/* "P0 2.25, P1 2.25" */
const char *exg_describe_pressure(const struct exg_prediction *expected, struct exg_buffer *out);
/* "12 findings, worst first. Of 900 rows, 40 had no verdict." */
const char *exg_describe_findings(const struct exg_report *report, struct exg_buffer *out);
/* "3 from 1.00 to 2.00", or "" for a case that was measured once */
const char *exg_describe_repeats(const struct exg_case *item, struct exg_buffer *out);
/* "latency on znver3: 3 opcodes off, by up to 2.0 times" */
const char *exg_describe_size(const struct exg_report *report, const struct exg_finding *finding,
                              struct exg_buffer *out);
/* Of the finding's change, or "" without one: the costs that it gives, and all its opcodes. */
const char *exg_describe_mended_costs(const struct exg_finding *finding, struct exg_buffer *out);
const char *exg_describe_opcodes(const struct exg_finding *finding, struct exg_buffer *out);
/* "0: centroid 1.00 [0.99; 1.01], 2 of 3 rows disagree" */
const char *exg_describe_cluster(const struct exg_cluster_summary *cluster, struct exg_buffer *out);
/* The row's instructions, one on each line. */
const char *exg_describe_snippet(const struct exg_judged *row, struct exg_buffer *out);
/* The opcodes none of whose cases disagrees, and one of whose cases matches. */
const char *exg_describe_matching(const struct exg_finding *finding, struct exg_buffer *out);
/* A shell pipeline that measures and judges the row again; "" when the row gives too little. */
const char *exg_describe_command(const struct exg_report *report, const struct exg_judged *row,
                                 struct exg_buffer *out);

#endif
