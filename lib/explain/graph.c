#include "explain/graph.h"

#include <stdlib.h>

#include "base/alloc.h"

/* The latest result in a place. */
struct origin {
	bool exists, is_pointer_load;
	size_t result;
	unsigned passes;
};

struct graph_builder {
	const struct exg_prices *prices;
	struct exg_graph graph;
	struct origin latest[EXG_PLACE_COUNT];
	struct origin *stored; /* by step: its result in memory */
};

static void note_writes(struct graph_builder *builder, const struct exg_step *step, size_t number,
                        const struct exg_accesses *writes, unsigned passes)
{
	const bool is_loaded =
		exg_step_is(step, EXG_PLAIN_LOADS) ||
		(exg_step_is_eliminated(builder->prices, step) &&
	         builder->latest[exg_place_of(step->inst.operands[1].value)].is_pointer_load);

	for (unsigned i = 0; i < writes->count; i++) {
		const size_t result = builder->graph.result_count++;

		builder->latest[writes->items[i].place] =
			(struct origin){true, is_loaded, result, passes};
		if (writes->items[i].place == EXG_PLACE_MEMORY)
			builder->stored[number] = builder->latest[EXG_PLACE_MEMORY];
	}
}

static void add_links(struct graph_builder *builder, const struct exg_step *step, size_t number,
                      const struct exg_place_access *read, struct origin origin,
                      const struct exg_accesses *writes)
{
	const bool chased = origin.is_pointer_load && read->is_address &&
	                    step->info.memory_operand >= 0 &&
	                    !step->inst.operands[step->info.memory_operand + EXG_MEM_INDEX].value;

	for (unsigned i = 0; origin.exists && i < writes->count; i++) {
		const struct exg_place_access *write = &writes->items[i];
		const struct exg_delay delay =
			exg_delay_between(builder->prices, step, read, write, chased);

		if (delay.exists && (!read->merges || read->place == write->place))
			*EXG_PUSH(&builder->graph.links) = (struct exg_link){
				.from = origin.result,
				.to = builder->graph.result_count + i,
				.step = number,
				.passes = origin.passes,
				.read = *read,
				.write = *write,
				.delay = delay,
			};
	}
}

struct exg_graph exg_graph_build(const struct exg_prices *prices, const struct exg_pass *pass,
                                 const struct exg_reloads *reloads)
{
	struct graph_builder builder = {prices,
	                                .stored = exg_alloc(pass->count, sizeof(struct origin))};
	struct exg_accesses reads, writes;

	/* What the pass before has left. */
	for (size_t i = 0; i < pass->count; i++) {
		exg_find_accesses(&pass->items[i], &reads, &writes);
		note_writes(&builder, &pass->items[i], i, &writes, 1);
	}
	builder.graph.result_count = 0;
	for (size_t i = 0; i < pass->count; i++) {
		const struct exg_reload *reload = &reloads->by_step[i];
		const struct origin *store = &builder.stored[reload->store];

		builder.latest[EXG_PLACE_MEMORY] = (struct origin){
			reload->found && store->exists, false, store->result, reload->passes};
		exg_find_accesses(&pass->items[i], &reads, &writes);
		for (unsigned k = 0; k < reads.count; k++)
			add_links(&builder, &pass->items[i], i, &reads.items[k],
			          builder.latest[reads.items[k].place], &writes);
		note_writes(&builder, &pass->items[i], i, &writes, 0);
	}
	free(builder.stored);
	return builder.graph;
}
