/* check.h: whether a unit's blockers behave on this host as their table says. */
#ifndef EXG_PORTS_CHECK_H
#define EXG_PORTS_CHECK_H

#include "ports/pressure.h"

/* What has been seen so far. Start with a zeroed one. */
struct exg_unit_check {
	bool done;
	unsigned failed_rounds;
	struct exg_rates rates[EXG_MOST_BLOCKERS]; /* once done, 0 for what failed */
	bool paired[EXG_MOST_BLOCKERS];            /* its two streams hold each other up */
	bool holds[EXG_MOST_BLOCKERS][EXG_MOST_BLOCKERS];
};

/* Each stream must run at the rate of its ports, and must delay exactly the blockers whose ports
 * include its own. Returns check->done; until then, call it again later. What passed is not
 * run again, and what failed is dropped only after failing in several calls. */
bool exg_unit_check(struct exg_bench *bench, double width, const struct exg_unit *unit,
                    struct exg_unit_check *check);

#endif
