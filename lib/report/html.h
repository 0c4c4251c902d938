/* html.h: the parts of the HTML report, for html*.c. */
#ifndef EXG_REPORT_HTML_H
#define EXG_REPORT_HTML_H

#include "report/report.h"

extern const char exg_html_style[], exg_html_script[];

/* Escaped for an element or a quoted attribute, and all on one line. */
void exg_html_text(FILE *out, const char *text);
/* The name of the verdict's class in the style sheet. */
const char *exg_html_verdict_class(enum exg_verdict verdict);
void exg_html_summary(const struct exg_report *report);

#endif
