/* Compilers lay a loop with two paths out as one cycle inside another, just like a nest of two
 * loops. In the first the busiest block is the head; in the second, a block of the outer loop. */
#include "capture/trace.h"

/* With at most so many instructions of its own, the outer cycle only serves the inner one. */
enum { SERVING_WORK = 12, WATCHED_PASSES = 48 };

/* The lowest of those that ran most. Each entry may begin or end in mid-pass, hence the slack. */
static uint32_t busiest(const struct exg_flow_graph *graph, uint32_t top, const bool *among,
                        uint64_t entries)
{
	const struct exg_basic_block *blocks = graph->trace->translator.blocks.items;
	const uint32_t count = (uint32_t)graph->trace->translator.blocks.count;
	uint32_t best = top;

	for (uint32_t i = 0; i < count; i++)
		if (among[i] && graph->runs[i] > graph->runs[best])
			best = i;
	const uint32_t most = graph->runs[best];
	const uint64_t slack = 1 + (entries < most / 3 ? entries : 0);

	for (uint32_t i = 0; i < count; i++)
		if (among[i] && graph->runs[i] + slack >= most &&
		    blocks[i].address < blocks[best].address)
			best = i;
	return best;
}

/* Without the inner cycles; or only without those around one block, unless that is the top. */
static bool *outside_inner_cycles(const struct exg_flow_graph *graph, uint32_t top,
                                  const bool *members, uint32_t around)
{
	const size_t count = graph->trace->translator.blocks.count;
	bool *own = exg_alloc(count, sizeof *own);

	for (size_t i = 0; i < count; i++)
		own[i] = members[i];
	for (size_t t = 0; graph->tops.items[t] != top; t++) {
		if (!own[graph->tops.items[t]])
			continue;
		bool *inner = exg_loop_members(graph, graph->tops.items[t]);

		for (size_t i = 0; i < count && (around == top || inner[around]); i++)
			own[i] &= !inner[i];
		free(inner);
	}
	return own;
}

/* Whether a register takes the same step at each pass through `inner`, whether or not `outer` has
 * run in between. An inner loop's counter would start afresh. */
static bool counts_through(struct exg_block_trace *trace, uint32_t inner, uint32_t outer)
{
	struct exg_thread_state state;
	uint64_t last[16], steps[16];
	unsigned steady = 0xffff, passes = 0, detours = 0;

	for (size_t position = 0; position < trace->length && steady; position++) {
		detours += passes > 0 && trace->numbers[position] == outer;
		if (trace->numbers[position] != inner)
			continue;
		if (!exg_trace_seek(trace, position, &state))
			return false;
		for (size_t i = 0; i < EXG_COUNT(last); i++) {
			if (passes == 1)
				steps[i] = state.general[i] - last[i];
			if (passes > 0 && (!steps[i] || state.general[i] - last[i] != steps[i]))
				steady &= ~(1u << i);
			last[i] = state.general[i];
		}
		if (++passes >= WATCHED_PASSES)
			break;
	}
	return steady && detours;
}

uint32_t exg_loop_head(struct exg_block_trace *trace, const struct exg_flow_graph *graph,
                       uint32_t top, const bool *members)
{
	bool *own = outside_inner_cycles(graph, top, members, top);
	const uint64_t entries = exg_loop_entries(graph, members);
	const uint32_t inner = busiest(graph, top, members, entries),
		       outer = busiest(graph, top, own, entries);
	uint64_t own_work = 0;
	bool calls = false;

	free(own);
	own = outside_inner_cycles(graph, top, members, inner);

	for (size_t i = 0; i < trace->translator.blocks.count; i++) {
		own_work += own[i] ? (uint64_t)graph->runs[i] * trace->work[i] : 0;
		calls |= own[i] && trace->translator.blocks.items[i].control == EXG_CALLS;
	}
	free(own);
	if (inner == outer || (!calls && own_work <= (uint64_t)SERVING_WORK * graph->runs[outer]))
		return inner;
	return counts_through(trace, inner, outer) ? inner : outer;
}
