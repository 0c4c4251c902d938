/* stalls.h: the cycles in which a loop starts nothing useful, which add to its other work. */
#ifndef EXG_EXPLAIN_STALLS_H
#define EXG_EXPLAIN_STALLS_H

#include "explain/graph.h"
#include "explain/work.h"

/* For each pass, in the mean. */
struct exg_stall {
	double times, cycles;
	enum exg_basis basis;
};

struct exg_stalls {
	struct exg_stall *by_step; /* the caller frees it */
	struct exg_stall mispredictions, denormals;
};

struct exg_stalls exg_find_stalls(const struct exg_prices *prices, const struct exg_pass *pass,
                                  const struct exg_graph *graph, const struct exg_work *work);

#endif
