/* chain.h: the slowest circles in a loop's graph, each a chain that runs from pass to pass. */
#ifndef EXG_EXPLAIN_CHAIN_H
#define EXG_EXPLAIN_CHAIN_H

#include "explain/graph.h"

struct exg_chain {
	struct exg_links links; /* in order; none when there is no chain. The caller frees them. */
	unsigned passes;        /* that it takes to come round */
	double cycles;          /* for each pass */
	/* If it breaks now and then, what it would take unbroken; else 0. */
	double unbroken_cycles;
	unsigned twins; /* other chains beside it that are as slow */
	bool through_memory;
	/* It only gathers a sum or the like, which several accumulators could share. */
	bool is_reduction;
};

/* The slowest chain, and the slowest of the faster ones that share no result with it. */
void exg_find_chains(const struct exg_pass *pass, const struct exg_graph *graph,
                     struct exg_chain *slowest, struct exg_chain *next);

#endif
