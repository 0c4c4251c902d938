/* graph.h: which result of a loop waits for which, and the two things that are read from that. */
#ifndef EXG_SIM_GRAPH_H
#define EXG_SIM_GRAPH_H

#include "sim/sim.h"

#define EXG_NO_RESULT SIZE_MAX

struct exg_graph {
	const struct exg_loop_model *loop;
	struct exg_turn *turns;
	size_t turn_count, passes; /* the passes that those turns stand for */
	struct exg_links links;    /* one for each wait of each turn, in order */
	size_t result_count;
};

/* Of the loop's stretch, if it has one and that is wanted; else of one pass. */
struct exg_graph exg_graph_build(const struct exg_loop_model *loop, bool of_stretch);
void exg_graph_free(struct exg_graph *graph);

/* The slowest chain with its twins, and the slowest that shares no op with those. */
void exg_find_chains(const struct exg_graph *graph, struct exg_limit *slowest,
                     struct exg_limit *next);
/* Cycles for each pass, from scheduling many. */
double exg_schedule(const struct exg_loop_model *loop);

#endif
