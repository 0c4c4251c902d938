/* shown_cases.h: what is shown under a finding. */
#ifndef EXG_REPORT_SHOWN_CASES_H
#define EXG_REPORT_SHOWN_CASES_H

#include "report/report.h"

struct exg_shown_cases {
	const struct exg_case **items; /* the caller frees it */
	size_t count, capacity;
	size_t left_out;
};

/* The worst few of each mode, among the cases that disagree, or with --unstable among all. */
struct exg_shown_cases exg_cases_to_show(const struct exg_report *report,
                                         const struct exg_finding *finding, size_t most_per_mode);
/* All the costs that the finding's change gives; "" without one. It overwrites the buffer. */
const char *exg_fix_text(const struct exg_finding *finding, struct exg_buffer *out);

#endif
