/* series.h: the rows of each mode on each CPU, with their counts. */
#ifndef EXG_REPORT_SERIES_H
#define EXG_REPORT_SERIES_H

#include "model/judge.h"

struct exg_series {
	const char *cpu, *mode;
	struct {
		const struct exg_judged **items; /* all but the skipped */
		size_t count, capacity;
	} rows;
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
void exg_series_free(struct exg_series_list *list);

#endif
