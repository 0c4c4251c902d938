/* The times that no pass can beat, and what the loop gains without them. */

#include "sim/graph.h"

/* Limits within this factor are equally slow. A schedule, which is read over a few hundred cycles,
 * is no more exact either. */
#define TIE 1.03

struct exg_demand exg_busiest_of_loop(const struct exg_loop_model *loop, exg_units without)
{
	struct exg_demand *demands = exg_alloc(loop->work.count + 1, sizeof *demands), busiest;

	EXG_EACH (op, &loop->ops)
		for (size_t i = op->first_work; i < op->first_work + op->work_count; i++)
			if (!(loop->work.items[i].units & without))
				demands[i] = (struct exg_demand){
					.units = loop->work.items[i].units,
					.cycles = loop->work.items[i].cycles * op->runs};
	busiest = exg_busiest_units(demands, loop->work.count, loop->core.copies, 0);
	free(demands);
	return busiest;
}

static void add_share(struct exg_share *share, double cycles, enum exg_basis basis)
{
	share->takes_part = true;
	share->cycles += cycles;
	share->basis = basis > share->basis ? basis : share->basis;
}

struct exg_share exg_share_of(const struct exg_loop_model *loop, const struct exg_limit *limit,
                              size_t op)
{
	const struct exg_op *own = &loop->ops.items[op];
	struct exg_share share = {0};

	for (size_t i = 0; i < limit->chain.length; i++)
		if (limit->chain.links.items[i].op == op) {
			share.wait = &loop->waits.items[limit->chain.links.items[i].wait];
			add_share(&share, share.wait->cycles, share.wait->basis);
		}
	for (size_t i = own->first_work; i < own->first_work + own->work_count; i++) {
		const struct exg_work *work = &loop->work.items[i];

		if (!(work->units & ~limit->units) && own->runs > 0)
			add_share(&share,
			          own->runs * work->cycles /
			                  exg_units_width(loop->core.copies, limit->units),
			          work->basis);
	}
	if (limit->kind == EXG_LIMIT_DISPATCH && own->runs * own->slots > 0)
		add_share(&share, own->runs * own->slots / loop->core.width, own->slots_basis);
	if (limit->kind == EXG_LIMIT_FETCH && own->fetch > 0)
		add_share(&share, own->fetch, own->fetch_basis);
	return share;
}

static void *copy_of(const void *items, size_t count, size_t size)
{
	void *copy = exg_alloc(count + 1, size);

	return count ? memcpy(copy, items, count * size) : copy;
}

/* Schedules a copy of the loop in which those limits take no time. */
static double schedule_without(const struct exg_loop_model *loop, const struct exg_limit *limits,
                               size_t count)
{
	struct exg_loop_model relaxed = *loop;
	double cycles;

	relaxed.ops.items = copy_of(loop->ops.items, loop->ops.count, sizeof(struct exg_op));
	relaxed.waits.items =
		copy_of(loop->waits.items, loop->waits.count, sizeof(struct exg_wait));
	relaxed.work.items = copy_of(loop->work.items, loop->work.count, sizeof(struct exg_work));
	for (const struct exg_limit *limit = limits; limit < limits + count; limit++) {
		EXG_EACH (link, &limit->chain.links) {
			const struct exg_op *op = &loop->ops.items[link->op];

			for (size_t k = 0; k < op->wait_count; k++)
				relaxed.waits.items[op->first_wait + k].cycles = 0;
		}
		for (size_t i = 0; i < loop->work.count; i++)
			if (!(loop->work.items[i].units & ~limit->units))
				relaxed.work.items[i].cycles = 0;
		for (size_t i = 0; limit->kind == EXG_LIMIT_FETCH && i < loop->ops.count; i++)
			relaxed.ops.items[i].fetch = 0;
		if (limit->kind == EXG_LIMIT_DISPATCH)
			relaxed.core.width = INFINITY;
	}
	cycles = exg_schedule(&relaxed);
	relaxed.stretch.items = NULL;
	exg_loop_model_free(&relaxed);
	return cycles;
}

/* Keeps the slowest first. Of equals, the one that was added first stays first. */
static void add_limit(struct exg_limits *limits, struct exg_limit limit)
{
	size_t at = limits->count;

	if (!(limit.cycles > 0)) {
		free(limit.chain.links.items);
		return;
	}
	for (; at && limit.cycles > limits->items[at - 1].cycles * TIE; at--)
		limits->items[at] = limits->items[at - 1];
	limits->items[at] = limit;
	limits->count++;
}

/* Where a chain breaks now and then, its pieces overlap as far as the core can look ahead. */
static void let_pieces_overlap(const struct exg_loop_model *loop, struct exg_limit chains[2])
{
	const struct exg_limit others[] = {{EXG_LIMIT_PORTS, .units = ~(exg_units)0},
	                                   {.kind = EXG_LIMIT_FETCH}};
	const double overlapped = schedule_without(loop, others, EXG_COUNT(others));

	for (size_t i = 0; i < 2; i++)
		if (overlapped * TIE < chains[i].cycles) {
			chains[i].chain.unbroken_cycles = chains[i].cycles;
			chains[i].cycles = i == 0 ? overlapped : 0;
		}
}

void exg_find_limits(const struct exg_loop_model *loop, struct exg_limits *limits)
{
	const struct exg_demand busiest = exg_busiest_of_loop(loop, 0);
	const struct exg_demand others = exg_busiest_of_loop(loop, busiest.units);
	struct exg_limit dispatch = {.kind = EXG_LIMIT_DISPATCH}, fetch = {.kind = EXG_LIMIT_FETCH};
	struct exg_limit chains[2] = {{.kind = EXG_LIMIT_CHAIN}, {.kind = EXG_LIMIT_CHAIN}};
	struct exg_graph graph = exg_graph_build(loop, false);

	exg_find_chains(&graph, &chains[0], &chains[1]);
	exg_graph_free(&graph);
	if (loop->stretch.count)
		let_pieces_overlap(loop, chains);
	for (size_t op = 0; op < loop->ops.count; op++) {
		dispatch.cycles += exg_share_of(loop, &dispatch, op).cycles;
		fetch.cycles += exg_share_of(loop, &fetch, op).cycles;
	}

	/* Pieces that overlap wholly go at the pace of dispatch, and must not win that tie. */
	const bool broken = chains[0].chain.unbroken_cycles > 0;

	limits->count = 0;
	if (!broken)
		add_limit(limits, chains[0]);
	add_limit(limits,
	          (struct exg_limit){EXG_LIMIT_PORTS, busiest.cycles, .units = busiest.units});
	add_limit(limits,
	          (struct exg_limit){EXG_LIMIT_PORTS, others.cycles, .units = others.units});
	add_limit(limits, dispatch);
	add_limit(limits, fetch);
	if (broken)
		add_limit(limits, chains[0]);
	add_limit(limits, chains[1]);
}

void exg_limits_free(struct exg_limits *limits)
{
	EXG_EACH (limit, limits)
		free(limit->chain.links.items);
}

double exg_predict_from(const struct exg_loop_model *loop, const struct exg_limits *limits,
                        size_t first)
{
	const double scheduled = schedule_without(loop, limits->items, first);
	double bound = 0;

	for (size_t i = first; i < limits->count; i++)
		bound = fmax(bound, limits->items[i].cycles);
	return scheduled > bound * TIE ? scheduled : bound;
}
