/* loop_facts.h: what a person wants to know of a hand-written or captured loop, as short texts. */
#ifndef EXG_REPORT_LOOP_FACTS_H
#define EXG_REPORT_LOOP_FACTS_H

#include "report/report.h"

enum exg_loop_fact {
	EXG_LOOP_TITLE, /* the function and the name, or one of them if it holds the other */
	EXG_LOOP_FUNCTION,
	EXG_LOOP_SOURCE,
	EXG_LOOP_MODE,
	EXG_LOOP_SHARE,
	EXG_LOOP_VALUE,
	EXG_LOOP_RANGE,
	EXG_LOOP_PER_BYTE,
	EXG_LOOP_EXPECTED,
	EXG_LOOP_OTHER_PER_BYTE,
	EXG_LOOP_SPEEDUP, /* against another run: "1.3x faster" */
	EXG_LOOP_OUTCOME, /* a status other than ok, else the speedup, else the verdict */
	EXG_LOOP_FACT_COUNT,
};

const char *exg_loop_fact_name(const struct exg_report *report, enum exg_loop_fact fact);
bool exg_loop_fact_is_number(enum exg_loop_fact fact);
/* "" where the row does not tell. The text may lie in scratch, which is overwritten. */
const char *exg_loop_fact(const struct exg_report *report, const struct exg_judged *row,
                          enum exg_loop_fact fact, struct exg_buffer *scratch);

#endif
