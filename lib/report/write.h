/* write.h: a table of measurements in, one of exg-report's formats out. */
#ifndef EXG_REPORT_WRITE_H
#define EXG_REPORT_WRITE_H

#include "report/report.h"

/* The disagreements that fail a check. The first few are named, for its log. */
struct exg_check {
	size_t count;
	struct exg_error first[10];
};

/* check starts zeroed. A failed write ends the report early, and shows in ferror. */
bool exg_report_write(struct exg_table_reader *in, const struct exg_report_options *options,
                      FILE *out, struct exg_check *check, struct exg_error *error);

#endif
