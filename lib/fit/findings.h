/* findings.h: the disagreements of judged rows, gathered and ranked for a person to work through.
 */
#ifndef EXG_FIT_FINDINGS_H
#define EXG_FIT_FINDINGS_H

#include "fit/finding.h"

struct exg_findings {
	struct exg_finding *items; /* for each CPU, the first in rank first */
	size_t count, capacity;
	size_t unstable_cases; /* in all the rows, whichever kind was asked for */
	bool by_impact;
	struct exg_cases cases;
	struct {
		struct exg_fit *items; /* one for each CPU */
		size_t count, capacity;
	} fits;
};

struct exg_findings_options {
	bool unstable;  /* every class with unstable cases, instead of the stable disagreements */
	bool advise;    /* the rows were judged by a model, which can be fitted */
	bool by_change; /* across modes and with short titles, instead of by class and mode */
	bool by_impact; /* instead of by the ratio of the worst case, with placeholders last */
	struct exg_tolerance tolerance;
	const struct exg_weights *weights;
};

/* The findings point into the rows. */
struct exg_findings exg_find(const struct exg_judged_list *rows,
                             struct exg_findings_options options);
void exg_findings_free(struct exg_findings *findings);

#endif
