/* phrases.h: a row's cells as people read them, on a terminal and in the page alike. */
#ifndef EXG_REPORT_PHRASES_H
#define EXG_REPORT_PHRASES_H

#include "report/report.h"

/* "LLVM", "the mended model" or "the other run". */
const char *exg_expected_by(const struct exg_report *report);
/* "throughput" for inverse_throughput, and if asked, "ports" for a row that is off only in those.
 */
const char *exg_short_mode(const struct exg_judged *row, bool name_ports);
/* "3.00", "<=3.00" with that at_most, or "2.00..3.00" for an upper bound with a floor. */
const char *exg_value_text(const struct exg_sample *sample, const char *at_most,
                           struct exg_buffer *out);
/* A status other than ok, else the verdict. */
const char *exg_outcome(const struct exg_report *report, const struct exg_judged *row);
/* Some classes are named after all their opcodes; this cuts such a name short. */
const char *exg_short_class_name(const struct exg_class *class, struct exg_buffer *scratch);

#endif
