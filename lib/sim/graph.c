#include "sim/graph.h"

struct exg_op *exg_add_op(struct exg_loop_model *loop, const struct exg_instruction *instruction)
{
	struct exg_op *op = EXG_PUSH(&loop->ops);

	*op = (struct exg_op){instruction, .runs = 1, .first_wait = loop->waits.count,
	                      .first_work = loop->work.count};
	loop->path = loop->ops.count;
	return op;
}

void exg_add_wait(struct exg_loop_model *loop, struct exg_wait wait)
{
	*EXG_PUSH(&loop->waits) = wait;
	loop->ops.items[loop->ops.count - 1].wait_count++;
}

void exg_add_work(struct exg_loop_model *loop, struct exg_work work)
{
	if (!work.units || !(work.cycles > 0))
		return;
	*EXG_PUSH(&loop->work) = work;
	loop->ops.items[loop->ops.count - 1].work_count++;
}

void exg_loop_model_free(struct exg_loop_model *loop)
{
	free(loop->ops.items);
	free(loop->waits.items);
	free(loop->work.items);
	free(loop->stretch.items);
}

/* The latest result in a place. */
struct origin {
	size_t result;
	unsigned passes;
};

/* Adds a turn's links, with their results numbered. Returns its result in memory. */
static size_t add_links(struct exg_graph *graph, size_t op_number)
{
	const struct exg_op *op = &graph->loop->ops.items[op_number];
	const struct exg_wait *waits = graph->loop->waits.items;
	const size_t first = graph->links.count;
	size_t stored = EXG_NO_RESULT;

	for (size_t i = op->first_wait; i < op->first_wait + op->wait_count; i++) {
		const int place = waits[i].write.place;
		size_t to = EXG_NO_RESULT;

		for (size_t k = first; k < graph->links.count; k++)
			if (waits[graph->links.items[k].wait].write.place == place)
				to = graph->links.items[k].to;
		if (to == EXG_NO_RESULT && place != EXG_NO_PLACE)
			to = graph->result_count++;
		if (place == EXG_PLACE_MEMORY)
			stored = to;
		*EXG_PUSH(&graph->links) = (struct exg_link){op_number, i, EXG_NO_RESULT, .to = to};
	}
	return stored;
}

static void note_results(const struct exg_graph *graph, size_t first, size_t end, unsigned passes,
                         struct origin *latest)
{
	for (size_t i = first; i < end; i++) {
		const struct exg_link *link = &graph->links.items[i];

		if (link->to != EXG_NO_RESULT)
			latest[graph->loop->waits.items[link->wait].write.place] =
				(struct origin){link->to, passes};
	}
}

static void tie_links(struct exg_graph *graph, const size_t *stored)
{
	struct origin latest[EXG_PLACE_COUNT];

	for (size_t place = 0; place < EXG_PLACE_COUNT; place++)
		latest[place] = (struct origin){EXG_NO_RESULT, 0};
	note_results(graph, 0, graph->links.count, 1, latest);
	for (size_t turn = 0, first = 0; turn < graph->turn_count; turn++) {
		const struct exg_reload *reload = &graph->turns[turn].reload;
		const size_t end = first + graph->loop->ops.items[graph->turns[turn].op].wait_count;

		latest[EXG_PLACE_MEMORY] = (struct origin){
			reload->found ? stored[reload->store] : EXG_NO_RESULT, reload->passes};
		for (size_t i = first; i < end; i++) {
			struct exg_link *link = &graph->links.items[i];
			const int place = graph->loop->waits.items[link->wait].read.place;

			if (place != EXG_NO_PLACE) {
				link->from = latest[place].result;
				link->passes = latest[place].passes;
			}
		}
		note_results(graph, first, end, 0, latest);
		first = end;
	}
}

struct exg_graph exg_graph_build(const struct exg_loop_model *loop, bool of_stretch)
{
	const bool stretched = of_stretch && loop->stretch.count;
	struct exg_graph graph = {loop, .turn_count = stretched ? loop->stretch.count : loop->path,
	                          .passes = stretched ? loop->stretch_passes : 1};
	EXG_AUTOFREE size_t *stored = exg_alloc(graph.turn_count + 1, sizeof *stored);

	graph.turns = exg_alloc(graph.turn_count + 1, sizeof *graph.turns);
	for (size_t i = 0; i < graph.turn_count; i++) {
		graph.turns[i] = stretched ? loop->stretch.items[i]
		                           : (struct exg_turn){i, loop->ops.items[i].memory.reload};
		stored[i] = add_links(&graph, graph.turns[i].op);
	}
	tie_links(&graph, stored);
	return graph;
}

void exg_graph_free(struct exg_graph *graph)
{
	free(graph->turns);
	free(graph->links.items);
}
