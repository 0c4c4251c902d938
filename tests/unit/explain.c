/* The two searches behind exg-info --explain, against slow and obvious ones. */
#include <stdlib.h>

#include "base/alloc.h"
#include "check.h"
#include "explain/chain.h"
#include "explain/port_sets.h"

enum { MOST_RESULTS = 7, FARTHEST = 3, PORTS = 8, CASES = 500 };

static struct exg_graph random_graph(uint64_t *seed)
{
	struct exg_graph graph = {.result_count = 1 + random_below(seed, MOST_RESULTS)};

	for (size_t to = 0; to < graph.result_count; to++)
		for (uint64_t left = random_below(seed, 3); left--;) {
			const size_t from = random_below(seed, graph.result_count);

			*EXG_PUSH(&graph.links) = (struct exg_link){
				.from = from,
				.to = to,
				.step = to,
				.passes = (from >= to) + (unsigned)random_below(seed, FARTHEST),
				.delay.cycles = (double)random_below(seed, 24) / 2,
			};
		}
	return graph;
}

/* Tries every circle that goes on from `at` to `start` without meeting a result twice. */
static double slowest_circle(const struct exg_graph *graph, size_t start, size_t at, unsigned seen,
                             double cycles, unsigned passes)
{
	double slowest = 0;

	for (size_t i = 0; i < graph->links.count; i++) {
		const struct exg_link *link = &graph->links.items[i];
		const double sum = cycles + link->delay.cycles;

		if (link->from == at && link->to == start)
			slowest = fmax(slowest, sum / (passes + link->passes));
		else if (link->from == at && !(seen >> link->to & 1))
			slowest = fmax(slowest,
			               slowest_circle(graph, start, link->to, seen | 1u << link->to,
			                              sum, passes + link->passes));
	}
	return slowest;
}

static void finds_the_slowest_chain(void)
{
	static struct exg_step steps[MOST_RESULTS];
	const struct exg_pass pass = {.items = steps, .count = MOST_RESULTS};
	uint64_t seed = 1;

	for (size_t i = 0; i < MOST_RESULTS; i++)
		steps[i].info.name = "NOT32r";
	for (int i = 0; i < CASES; i++) {
		const struct exg_graph graph = random_graph(&seed);
		struct exg_chain slowest, next;
		double expected = 0;

		for (size_t start = 0; start < graph.result_count; start++)
			expected = fmax(expected, slowest_circle(&graph, start, start, 0, 0, 0));
		exg_find_chains(&pass, &graph, &slowest, &next);
		CHECK_NEAR(slowest.cycles, expected, 1e-3);
		CHECK(next.cycles <= slowest.cycles);
		for (size_t k = 0; k < slowest.links.count; k++)
			CHECK(slowest.links.items[k].to ==
			      slowest.links.items[(k + 1) % slowest.links.count].from);
		free(slowest.links.items);
		free(next.links.items);
		free(graph.links.items);
	}
}

static exg_units sparse_set(uint64_t *seed)
{
	const exg_units dense = random_below(seed, 1 << PORTS);

	return dense & random_below(seed, 1 << PORTS);
}

static void finds_the_busiest_ports(void)
{
	struct exg_port_list ports = {.count = PORTS};
	uint64_t seed = 2;

	for (int i = 0; i < CASES; i++) {
		struct exg_port_work items[6];
		const struct exg_port_work_list uses = {
			items, 1 + random_below(&seed, EXG_COUNT(items)), 0};
		double expected = 0;

		for (size_t k = 0; k < PORTS; k++)
			ports.copies[k] = 1 + (unsigned)random_below(&seed, 2);
		for (size_t k = 0; k < uses.count; k++)
			items[k] = (struct exg_port_work){.set = sparse_set(&seed),
			                                  .cycles = (double)k + 1};
		for (exg_units set = 1; set < 1 << PORTS; set++) {
			double cycles = 0;

			for (size_t k = 0; k < uses.count; k++)
				cycles += items[k].set && !(items[k].set & ~set) ? items[k].cycles
				                                                 : 0;
			expected = fmax(expected, cycles / exg_port_set_width(&ports, set));
		}
		CHECK_NEAR(exg_busiest_ports(&ports, &uses, 0).cycles, expected, expected / 100);
	}
}

int main(void)
{
	RUN(finds_the_slowest_chain);
	RUN(finds_the_busiest_ports);
	return finish();
}
