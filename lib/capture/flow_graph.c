#include "capture/trace.h"

#define NO_BLOCK UINT32_MAX

static uint64_t address_of(const struct exg_flow_graph *graph, uint32_t block)
{
	return graph->trace->translator.blocks.items[block].address;
}

static void add_edge(struct exg_flow_graph *graph, uint32_t from, uint32_t to)
{
	for (uint32_t i = graph->first_out[from]; i; i = graph->edges.items[i].next_out)
		if (graph->edges.items[i].to == to) {
			graph->edges.items[i].runs++;
			return;
		}
	*EXG_PUSH(&graph->edges) =
		(struct exg_flow_edge){from, to, graph->first_out[from], graph->first_in[to], 1};
	graph->first_out[from] = graph->first_in[to] = (uint32_t)graph->edges.count - 1;
}

static int by_falling_address(const void *a, const void *b, void *graph)
{
	uint64_t first = address_of(graph, *(const uint32_t *)a);
	uint64_t second = address_of(graph, *(const uint32_t *)b);

	return (first < second) - (first > second);
}

static void find_tops(struct exg_flow_graph *graph)
{
	for (uint32_t block = 0; block < graph->trace->translator.blocks.count; block++) {
		uint32_t i = graph->first_in[block];

		while (i &&
		       address_of(graph, graph->edges.items[i].from) < address_of(graph, block))
			i = graph->edges.items[i].next_in;
		if (i)
			*EXG_PUSH(&graph->tops) = block;
	}
	if (graph->tops.count)
		qsort_r(graph->tops.items, graph->tops.count, sizeof *graph->tops.items,
		        by_falling_address, graph);
}

void exg_flow_graph_build(struct exg_flow_graph *graph, const struct exg_block_trace *trace)
{
	const size_t count = trace->translator.blocks.count;
	EXG_LIST(uint32_t) callers = {0};
	uint32_t last = NO_BLOCK;

	*graph = (struct exg_flow_graph){.trace = trace,
	                                 .runs = exg_alloc(count, sizeof(uint32_t)),
	                                 .first_out = exg_alloc(count, sizeof(uint32_t)),
	                                 .first_in = exg_alloc(count, sizeof(uint32_t))};
	*EXG_PUSH(&graph->edges) = (struct exg_flow_edge){0};
	for (size_t position = 0; position < trace->length; position++) {
		const uint32_t block = trace->numbers[position];
		const enum exg_control control = exg_trace_block(trace, position)->control;

		graph->runs[block]++;
		if (last != NO_BLOCK)
			add_edge(graph, last, block);
		else if (callers.count == 0)
			*EXG_PUSH(&graph->frames) = block;
		last = block;
		if (control == EXG_CALLS) {
			*EXG_PUSH(&callers) = block;
			last = NO_BLOCK;
		} else if (control == EXG_RETURNS) {
			last = callers.count ? callers.items[--callers.count] : NO_BLOCK;
		}
	}
	free(callers.items);
	find_tops(graph);
}

void exg_flow_graph_free(struct exg_flow_graph *graph)
{
	free(graph->runs);
	free(graph->first_out);
	free(graph->first_in);
	free(graph->edges.items);
	free(graph->tops.items);
	free(graph->frames.items);
}

/* The blocks that are one or more edges from the top, by way of none that lies below it. */
static bool *reach(const struct exg_flow_graph *graph, uint32_t top, bool forward)
{
	const size_t count = graph->trace->translator.blocks.count;
	bool *reached = exg_alloc(count, sizeof *reached);
	EXG_AUTOFREE uint32_t *waiting = exg_alloc(count + 1, sizeof *waiting);
	size_t left = 0;

	waiting[left++] = top;
	while (left) {
		uint32_t i = (forward ? graph->first_out : graph->first_in)[waiting[--left]];

		while (i) {
			const struct exg_flow_edge *edge = &graph->edges.items[i];
			uint32_t block = forward ? edge->to : edge->from;

			if (!reached[block] && address_of(graph, block) >= address_of(graph, top)) {
				reached[block] = true;
				waiting[left++] = block;
			}
			i = forward ? edge->next_out : edge->next_in;
		}
	}
	return reached;
}

bool *exg_loop_members(const struct exg_flow_graph *graph, uint32_t top)
{
	bool *members = reach(graph, top, true), *leading_back = reach(graph, top, false);

	for (size_t i = 0; i < graph->trace->translator.blocks.count; i++)
		members[i] &= leading_back[i];
	free(leading_back);
	return members;
}

uint64_t exg_loop_entries(const struct exg_flow_graph *graph, const bool *members)
{
	uint64_t entries = 0;

	for (size_t i = 0; i < graph->trace->translator.blocks.count; i++)
		entries += members[i] ? graph->runs[i] : 0;
	EXG_EACH (edge, &graph->edges)
		entries -= members[edge->from] && members[edge->to] ? edge->runs : 0;
	return entries;
}
