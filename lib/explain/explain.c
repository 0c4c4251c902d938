#include "explain/explain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "explain/overlap.h"

/* A limit is a sum of timings that are each good to a few percent. One that is slower than the
 * measured time by more than this factor is wrong. */
#define CONTRADICTION 1.10
/* The share of the measured time that a limit must reach to be called its cause. */
#define CAUSE_SHARE 0.75
/* Limits within this factor are equally slow. */
#define TIE 1.03

static enum exg_basis worse(enum exg_basis a, enum exg_basis b)
{
	return a > b ? a : b;
}

static void add_to_part(struct exg_part *part, double cycles, enum exg_basis basis)
{
	part->takes_part = true;
	part->cycles += cycles;
	part->basis = worse(part->basis, basis);
}

struct exg_part exg_part_in_limit(const struct exg_explanation *explanation,
                                  const struct exg_limit *limit, size_t step)
{
	const struct exg_work *work = &explanation->work;
	const struct exg_step_work *own = &work->by_step[step];
	const struct exg_stall *stall = &explanation->stalls.by_step[step];
	const double pieces = exg_fetch_pieces(work->fetch, explanation->pass, step);
	const double runs = explanation->pass->habits.items[step].runs;
	struct exg_part part = {0};

	for (size_t i = 0; i < limit->chain.links.count; i++)
		if (limit->chain.links.items[i].step == step) {
			part.link = &limit->chain.links.items[i];
			add_to_part(&part, part.link->delay.cycles, part.link->delay.basis);
		}
	for (size_t i = own->first_use; i < own->first_use + own->use_count; i++) {
		const struct exg_port_work *use = &work->uses.items[i];

		if (!(use->set & ~limit->ports))
			add_to_part(&part,
			            use->cycles / exg_port_set_width(&work->ports, limit->ports),
			            use->basis);
	}
	if (limit->kind == EXG_LIMIT_DISPATCH && own->slots > 0)
		add_to_part(&part, runs * own->slots / work->width,
		            worse(own->slots_basis, work->width_basis));
	if (limit->kind == EXG_LIMIT_FETCH && pieces > 0)
		add_to_part(&part, pieces * work->branch_cycles, work->branch_basis);
	if (limit->kind >= EXG_LIMIT_MISPREDICTIONS && stall->cycles > 0)
		add_to_part(&part, stall->cycles, stall->basis);
	return part;
}

struct exg_part exg_part_of_other_paths(const struct exg_explanation *explanation,
                                        const struct exg_limit *limit)
{
	const struct exg_pass *pass = explanation->pass;
	struct exg_part sum = {0};

	for (size_t i = pass->count; i < pass->habits.count; i++) {
		const struct exg_part part = exg_part_in_limit(explanation, limit, i);
		const bool rare = pass->habits.items[i].runs < EXG_RARE_RUNS;

		if (part.takes_part)
			add_to_part(&sum, part.cycles, rare ? EXG_MEASURED : part.basis);
	}
	return sum;
}

/* Keeps the slowest first. Of equals, the one that was added first stays first. */
static void add_limit(struct exg_explanation *explanation, struct exg_limit limit)
{
	size_t at = explanation->limit_count;

	if (limit.cycles <= 0) {
		free(limit.chain.links.items);
		return;
	}
	for (size_t i = 0; i < explanation->pass->count; i++)
		limit.basis = worse(limit.basis, exg_part_in_limit(explanation, &limit, i).basis);
	limit.basis = worse(limit.basis, exg_part_of_other_paths(explanation, &limit).basis);
	for (; at && limit.cycles > explanation->limits[at - 1].cycles * TIE; at--)
		explanation->limits[at] = explanation->limits[at - 1];
	explanation->limits[at] = limit;
	explanation->limit_count++;
}

static void add_stalls(struct exg_explanation *explanation, double working)
{
	const double branches = explanation->stalls.mispredictions.cycles;
	const double denormals = explanation->stalls.denormals.cycles;

	if (branches + denormals > EXG_NEGLIGIBLE * working)
		add_limit(explanation,
		          (struct exg_limit){branches > denormals ? EXG_LIMIT_MISPREDICTIONS
		                                                  : EXG_LIMIT_DENORMALS,
		                             .cycles = working + branches + denormals});
}

static void add_chain(struct exg_explanation *explanation, struct exg_chain chain,
                      double overlapped)
{
	if (overlapped * TIE < chain.cycles) {
		chain.unbroken_cycles = chain.cycles;
		chain.cycles = overlapped;
	}
	add_limit(explanation,
	          (struct exg_limit){EXG_LIMIT_CHAIN, .cycles = chain.cycles, .chain = chain});
}

static void add_limits(struct exg_explanation *explanation, const struct exg_prices *prices,
                       struct exg_chain slowest, struct exg_chain next)
{
	const struct exg_work *work = &explanation->work;
	const struct exg_port_work busiest = exg_busiest_ports(&work->ports, &work->uses, 0);
	const struct exg_port_work others =
		exg_busiest_ports(&work->ports, &work->uses, busiest.set);
	const struct exg_limit rates[] = {
		{EXG_LIMIT_PORTS, .cycles = busiest.cycles, .ports = busiest.set},
		{EXG_LIMIT_PORTS, .cycles = others.cycles, .ports = others.set},
		{EXG_LIMIT_DISPATCH, .cycles = work->slots / work->width},
		{EXG_LIMIT_FETCH, .cycles = work->fetch_pieces * work->branch_cycles},
	};
	double working = 0, overlapped = NAN;

	for (size_t i = 0; i < EXG_COUNT(rates); i++)
		working = fmax(working, rates[i].cycles);
	if (slowest.cycles > working * TIE)
		overlapped =
			exg_overlapped_cycles(prices, explanation->pass, &explanation->reloads);

	/* A chain whose pieces overlap wholly goes at the pace of dispatch, and is not its cause.
	 */
	const bool hidden = overlapped <= working * TIE;

	if (!hidden)
		add_chain(explanation, slowest, overlapped);
	for (size_t i = 0; i < EXG_COUNT(rates); i++)
		add_limit(explanation, rates[i]);
	if (hidden)
		add_chain(explanation, slowest, overlapped);
	if (next.cycles > overlapped)
		free(next.links.items);
	else
		add_chain(explanation, next, NAN);
	add_stalls(explanation, working);
}

/* What exg-capture saw outweighs what the code shows. */
static struct exg_reloads find_reloads(const struct exg_pass *pass)
{
	struct exg_reloads reloads = exg_find_reloads(pass->items, pass->count, &pass->registers);

	for (size_t i = 0; i < pass->count; i++)
		if (pass->items[i].seen.found)
			reloads.by_step[i] = pass->items[i].seen;
	reloads.data_decides |= pass->sometimes_reloads;
	return reloads;
}

static void find_limits(struct exg_explanation *explanation, const struct exg_prices *prices,
                        const struct exg_pass *pass, double measured)
{
	struct exg_chain slowest, next;
	struct exg_graph graph;

	*explanation = (struct exg_explanation){.pass = pass,
	                                        .reloads = find_reloads(pass),
	                                        .measured = measured,
	                                        .slow_values = prices->slow_values};
	exg_work_find(&explanation->work, prices, pass);
	graph = exg_graph_build(prices, pass, &explanation->reloads);
	exg_find_chains(pass, &graph, &slowest, &next);
	explanation->stalls = exg_find_stalls(prices, pass, &graph, &explanation->work);
	free(graph.links.items);
	add_limits(explanation, prices, slowest, next);
	for (size_t i = 0; i < explanation->limit_count; i++)
		if (explanation->limits[i].cycles > measured * CONTRADICTION)
			explanation->ruled_out = i + 1;
}

const struct exg_limit *exg_bound(const struct exg_explanation *explanation)
{
	const size_t at = explanation->ruled_out;

	return at < explanation->limit_count ? &explanation->limits[at] : NULL;
}

const struct exg_limit *exg_next_limit(const struct exg_explanation *explanation)
{
	const size_t at = explanation->ruled_out + 1;

	return at < explanation->limit_count ? &explanation->limits[at] : NULL;
}

bool exg_bound_explains(const struct exg_explanation *explanation)
{
	const struct exg_limit *bound = exg_bound(explanation);

	return bound && (!(bound->cycles < explanation->measured * CAUSE_SHARE) ||
	                 (explanation->depends_on_values &&
	                  explanation->measured <= explanation->with_slow_values));
}

/* A divider's time depends on its operands, which are not known. The slowest are assumed, unless
 * the measurement rules them out. */
void exg_explain(struct exg_explanation *explanation, struct exg_prices prices,
                 const struct exg_pass *pass, double measured)
{
	struct exg_explanation fast, slow;
	const struct exg_limit *bound;

	prices.slow_values = false;
	find_limits(&fast, &prices, pass, measured);
	prices.slow_values = true;
	find_limits(&slow, &prices, pass, measured);

	const double least = fast.limits[0].cycles, most = slow.limits[0].cycles;
	const bool take_fast = slow.ruled_out > fast.ruled_out ||
	                       fabs(least - measured) < fabs(most - measured) / 2;

	*explanation = take_fast ? fast : slow;
	exg_explanation_free(take_fast ? &slow : &fast);
	explanation->with_fast_values = least;
	explanation->with_slow_values = most;
	explanation->depends_on_values = most > least * CONTRADICTION;
	bound = exg_bound(explanation);
	explanation->unexplained = measured - (bound ? fmin(bound->cycles, measured) : 0);
}

void exg_explanation_free(struct exg_explanation *explanation)
{
	for (size_t i = 0; i < explanation->limit_count; i++)
		free(explanation->limits[i].chain.links.items);
	free(explanation->reloads.by_step);
	free(explanation->stalls.by_step);
	exg_work_free(&explanation->work);
}

static void add_name(struct exg_map *names, const char *name)
{
	exg_map_add(names, name, strlen(name));
}

void exg_opcodes_to_measure(const struct exg_pass *pass, struct exg_map *names)
{
	struct exg_accesses reads, writes;

	for (size_t i = 0; i < pass->habits.count; i++) {
		const struct exg_step *step = &pass->items[i];
		const char *vector_load = exg_plain_vector_load(step);

		if (i >= pass->count && pass->habits.items[i].runs < EXG_RARE_RUNS)
			continue;
		add_name(names, step->info.name);
		if (vector_load)
			add_name(names, vector_load);
		if (vector_load || pass->habits.items[i].splits > 0 ||
		    (step->info.may_store && step->info.may_load))
			add_name(names, EXG_RELOAD_OPCODE);
		if (step->taken)
			add_name(names, EXG_BRANCH_OPCODE);
		exg_find_accesses(step, &reads, &writes);
		for (unsigned r = 0; r < reads.count; r++)
			for (unsigned w = 0; w < writes.count; w++)
				if (exg_access_is_vector(&reads.items[r]) &&
				    exg_access_is_scalar(&writes.items[w]))
					add_name(names, EXG_CROSSING_OPCODE);
	}
	add_name(names, EXG_WIDTH_OPCODE);
}
