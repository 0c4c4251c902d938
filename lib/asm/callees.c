#include "asm/spans.h"

/* The search goes by breadth, so what it misses lies deep, as the reporting of errors does. */
enum { MOST_PIECES = 1024 };

#define NO_NODE SIZE_MAX

struct callee_node {
	size_t piece;
	size_t next, taken; /* nodes, or NO_NODE */
	bool returns;       /* some path from here reaches a return, within the input */
};

struct callee_graph {
	struct exg_program *program;
	struct exg_map numbers; /* of the nodes, by position */
	struct callee_node *items;
	size_t count, capacity;
};

static size_t node_at(struct callee_graph *graph, size_t position)
{
	struct exg_program *program = graph->program;
	struct exg_asm_function *function = exg_program_function_at(program, position);
	size_t number;

	if (exg_map_find(&graph->numbers, &position, sizeof position, &number))
		return number;
	if (!function || graph->count == MOST_PIECES)
		return NO_NODE;
	exg_binary_decode(program, function);

	size_t at = exg_program_find(program, function->first, function->end, position);

	if (at == function->end || program->items[at].position != position ||
	    program->items[at].kind == EXG_PIECE_ERROR ||
	    program->items[at].kind == EXG_PIECE_UNDECODED)
		return NO_NODE;
	*EXG_PUSH(graph) = (struct callee_node){at, NO_NODE, NO_NODE, false};
	return exg_map_add(&graph->numbers, &position, sizeof position);
}

static void explore(struct callee_graph *graph)
{
	for (size_t i = 0; i < graph->count; i++) {
		/* A copy, since decoding may move the pieces. */
		struct exg_asm_piece piece = graph->program->items[graph->items[i].piece];
		size_t taken = exg_is_direct(&piece) ? node_at(graph, piece.destination) : NO_NODE;
		bool goes_on = exg_flow_of(&piece) == EXG_BRANCH ||
		               (exg_flow_of(&piece) == EXG_CALL && taken != NO_NODE) ||
		               (exg_flow_of(&piece) == EXG_STRAIGHT && !exg_is_trap(&piece));
		size_t next = goes_on ? node_at(graph, piece.position + piece.size) : NO_NODE;

		graph->items[i].taken = taken;
		graph->items[i].next = next;
	}
}

static bool returns_from(const struct callee_graph *graph, size_t node)
{
	return node != NO_NODE && graph->items[node].returns;
}

static void find_returns(struct callee_graph *graph)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = graph->count; i-- > 0;) {
			struct callee_node *node = &graph->items[i];
			enum exg_flow flow = exg_flow_of(&graph->program->items[node->piece]);
			bool next = returns_from(graph, node->next);
			bool taken = returns_from(graph, node->taken);
			bool returns = flow == EXG_CALL ? next && taken
			                                : flow == EXG_RETURN || next || taken;

			changed |= returns != node->returns;
			node->returns = returns;
		}
	}
}

static int by_position(const void *a, const void *b, void *program)
{
	const struct exg_asm_piece *pieces = ((const struct exg_program *)program)->items;

	return EXG_COMPARE(pieces[*(const size_t *)a].position,
	                   pieces[*(const size_t *)b].position);
}

void exg_callees_find(struct exg_program *program, const struct exg_asm_span *span,
                      struct exg_callees *callees)
{
	struct callee_graph graph = {.program = program};
	size_t top = program->items[span->first].position;
	size_t end = exg_piece_end(&program->items[span->closing - 1]);

	callees->count = 0;
	callees->loops = callees->may_not_return = false;
	for (size_t i = span->first; i < span->closing; i++) {
		const struct exg_asm_piece *piece = &program->items[i];

		if (exg_flow_of(piece) == EXG_CALL && (piece->target < top || piece->target > end))
			node_at(&graph, piece->destination);
	}
	explore(&graph);
	find_returns(&graph);
	for (size_t i = 0; i < graph.count; i++) {
		const struct exg_asm_piece *piece = &program->items[graph.items[i].piece];

		if (!graph.items[i].returns)
			continue;
		*EXG_PUSH(callees) = graph.items[i].piece;
		if (exg_flow_of(piece) != EXG_BRANCH)
			continue;
		callees->loops |= piece->target <= piece->position &&
		                  returns_from(&graph, graph.items[i].taken);
		callees->may_not_return |= !returns_from(&graph, graph.items[i].next) ||
		                           !returns_from(&graph, graph.items[i].taken);
	}
	if (callees->count)
		qsort_r(callees->items, callees->count, sizeof *callees->items, by_position,
		        program);
	exg_map_free(&graph.numbers);
	free(graph.items);
}
