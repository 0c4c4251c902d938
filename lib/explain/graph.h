/* graph.h: which result of a loop waits for which, within a pass and from pass to pass. */
#ifndef EXG_EXPLAIN_GRAPH_H
#define EXG_EXPLAIN_GRAPH_H

#include "explain/delay.h"
#include "explain/pass.h"

/* One step's wait for one of its operands. A result is a number below the graph's result_count. */
struct exg_link {
	size_t from, to; /* results */
	size_t step;     /* that makes `to` */
	unsigned passes; /* how many passes earlier `from` was made */
	struct exg_place_access read, write;
	struct exg_delay delay;
};

struct exg_links {
	struct exg_link *items;
	size_t count, capacity;
};

struct exg_graph {
	struct exg_links links; /* in the order of their steps */
	size_t result_count;
};

/* The caller frees links.items. */
struct exg_graph exg_graph_build(const struct exg_prices *prices, const struct exg_pass *pass,
                                 const struct exg_reloads *reloads);

#endif
