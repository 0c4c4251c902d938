/* flow_graph.h: the loops of a trace, from the ways that control took between its blocks.
 *
 * A loop is all the cycles that share a lowest address, its top, with those inside them. That needs
 * no symbols, and no knowledge of where a function begins. A call counts as a step to the block
 * after it. */
#ifndef EXG_CAPTURE_FLOW_GRAPH_H
#define EXG_CAPTURE_FLOW_GRAPH_H

#include "capture/trace.h"

struct exg_flow_edge {
	uint32_t from, to;
	uint32_t next_out, next_in; /* the next edge of `from` and of `to`, or 0 */
};

struct exg_flow_graph {
	const struct exg_block_trace *trace;
	uint32_t *runs;                 /* of each block */
	uint32_t *first_out, *first_in; /* each block's first edge, or 0 */
	struct {
		struct exg_flow_edge *items; /* the first is unused */
		size_t count, capacity;
	} edges;
	/* The blocks that a jump leads back to, by falling address: inner loops come first. */
	struct {
		uint32_t *items;
		size_t count, capacity;
	} tops;
	/* Where the thread stood, then where each function that was under way returns to. */
	struct {
		uint32_t *items;
		size_t count, capacity;
	} frames;
};

void exg_flow_graph_build(struct exg_flow_graph *graph, const struct exg_block_trace *trace);
void exg_flow_graph_free(struct exg_flow_graph *graph);
/* For each block, whether it is in the loop with that top. The caller frees it. */
bool *exg_loop_members(const struct exg_flow_graph *graph, uint32_t top);

#endif
