/* The slowest circles in a loop's graph. Each is a chain that runs from pass to pass. */

#include "sim/graph.h"

/* Cycles that a chain must gain to count as slower: far above rounding, far below any cost. */
#define LEAST_GAIN 1e-4
/* Chains within this share of each other are equally slow; measured latencies scatter by 2 %. */
#define TWIN_SHARE 0.95

enum { MOST_TWINS = 32 };

struct result {
	double ready;
	const struct exg_link *awaited; /* the link that made it late */
	size_t walk;                    /* the search for a circle that last came by */
};

struct circle_search {
	const struct exg_graph *graph;
	struct result *results;
	bool *taken; /* by op: it is on a chain that has been found */
};

static const struct exg_wait *wait_of(const struct circle_search *search,
                                      const struct exg_link *link)
{
	return &search->graph->loop->waits.items[link->wait];
}

/* A result on a circle of awaited links, or EXG_NO_RESULT. */
static size_t find_circle(const struct circle_search *search)
{
	struct result *results = search->results;

	for (size_t i = 0; i < search->graph->result_count; i++)
		results[i].walk = 0;
	for (size_t start = 0; start < search->graph->result_count; start++) {
		size_t at = start;

		for (; !results[at].walk && results[at].awaited; at = results[at].awaited->from)
			results[at].walk = start + 1;
		if (results[at].walk == start + 1)
			return at;
	}
	return EXG_NO_RESULT;
}

static void take_circle(const struct circle_search *search, size_t start, struct exg_limit *limit)
{
	struct exg_chain *chain = &limit->chain;
	struct exg_links *links = &chain->links;
	size_t at = start;
	double cycles = 0;

	links->count = chain->passes = 0;
	chain->through_memory = false;
	do {
		const struct exg_link *link = search->results[at].awaited;

		at = link->from;
		*EXG_PUSH(links) = *link;
		cycles += wait_of(search, link)->cycles;
		chain->passes += link->passes;
		chain->through_memory |= wait_of(search, link)->read.place == EXG_PLACE_MEMORY;
	} while (at != start);
	limit->cycles = cycles / chain->passes;
	chain->length = links->count;
	for (size_t i = 0, k = links->count - 1; i < k; i++, k--) {
		const struct exg_link first = links->items[i];

		links->items[i] = links->items[k];
		links->items[k] = first;
	}
}

/* Starts a pass as often as the chain allows. If results then fall ever further behind, the links
 * that they wait for close a slower circle, which replaces the chain. */
static bool find_slower(const struct circle_search *search, struct exg_limit *limit)
{
	const struct exg_links *links = &search->graph->links;
	const double before = limit->cycles;
	struct result *results = search->results;
	size_t start = EXG_NO_RESULT;

	memset(results, 0, search->graph->result_count * sizeof *results);
	for (bool later = true; later && start == EXG_NO_RESULT; start = find_circle(search)) {
		later = false;
		EXG_EACH (link, links) {
			if (link->from == EXG_NO_RESULT || link->to == EXG_NO_RESULT ||
			    search->taken[link->op])
				continue;

			const double ready = results[link->from].ready +
			                     wait_of(search, link)->cycles -
			                     (before + LEAST_GAIN) * link->passes;

			if (ready > results[link->to].ready) {
				results[link->to] = (struct result){ready, link, 0};
				later = true;
			}
		}
	}
	if (start != EXG_NO_RESULT)
		take_circle(search, start, limit);
	return limit->cycles > before;
}

/* Whether a result depends on the link's source other than by this operand, as in a prefix sum. */
static bool is_shared(const struct circle_search *search, const struct exg_link *link)
{
	EXG_EACH (other, &search->graph->links)
		if (other->from == link->from &&
		    (other->op != link->op ||
		     wait_of(search, other)->read.number != wait_of(search, link)->read.number))
			return true;
	return false;
}

/* Finds the slowest chain among the ops that are not taken, and takes its own. */
static void take_slowest(const struct circle_search *search, struct exg_limit *limit)
{
	limit->chain.links.count = 0;
	limit->cycles = 0;
	while (find_slower(search, limit))
		continue;
	EXG_EACH (link, &limit->chain.links)
		search->taken[link->op] = true;
}

void exg_find_chains(const struct exg_graph *graph, struct exg_limit *slowest,
                     struct exg_limit *next)
{
	const struct circle_search search = {
		graph, exg_alloc(graph->result_count + 1, sizeof(struct result)),
		exg_alloc(graph->loop->ops.count + 1, sizeof(bool))};
	struct exg_chain *chain = &slowest->chain;

	*slowest = (struct exg_limit){.kind = EXG_LIMIT_CHAIN};
	take_slowest(&search, slowest);
	for (; next && chain->length; chain->twins++) {
		take_slowest(&search, next);
		if (next->cycles < slowest->cycles * TWIN_SHARE || chain->twins == MOST_TWINS)
			break;
		EXG_EACH (link, &next->chain.links)
			*EXG_PUSH(&chain->links) = *link;
	}
	for (size_t i = 0; next && i < chain->links.count; i++)
		chain->links.items[i].shared = is_shared(&search, &chain->links.items[i]);
	free(search.results);
	free(search.taken);
}

double exg_chain_cycles(const struct exg_loop_model *loop)
{
	struct exg_graph graph = exg_graph_build(loop, false);
	struct exg_limit slowest;

	exg_find_chains(&graph, &slowest, NULL);
	free(slowest.chain.links.items);
	exg_graph_free(&graph);
	return slowest.cycles;
}
