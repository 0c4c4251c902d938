#include "explain/chain.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* Cycles that a chain must gain to count as slower: far above rounding, far below any cost. */
#define LEAST_GAIN 1e-4
/* Chains within this share of each other are equally slow; measured latencies scatter by 2 %. */
#define TWIN_SHARE 0.95

enum { MOST_TWINS = 32 };

/* Operations whose order does not matter, and the operand that may carry the running result. */
static const struct {
	const char *opcodes, *operand, *family;
} accumulations[] = {
	{"ADD[0-9]* ADD[SP][SD]* VADD[SP][SDH]* PADD[BWDQ]* VPADD[BWDQ]*", NULL, "sum"},
	{"SUB[0-9]* SUB[SP][SD]* VSUB[SP]* PSUB[BWDQ]* VPSUB[BWDQ]* VF*MADD231* VPDP*", "src1",
         "sum"},
	{"VF*MADD132*", "src2", "sum"},
	{"VF*MADD213*", "src3", "sum"},
	{"IMUL*rr IMUL*rm MUL[SP][SD]* VMUL[SP]* *PMULL*", NULL, "product"},
	{"MIN[SP]* VMIN[SP]* *PMIN*", NULL, "minimum"},
	{"MAX[SP]* VMAX[SP]* *PMAX*", NULL, "maximum"},
	{"XOR* *PXOR* VXOR*", NULL, "xor"},
};

struct circle_search {
	const struct exg_graph *graph;
	bool *excluded;                  /* by result */
	double *ready;                   /* by result */
	const struct exg_link **awaited; /* by result: the link that made it late */
	size_t *walk;                    /* by result: the walk that last came by */
};

/* A result on a circle of awaited links, or result_count. */
static size_t find_circle(const struct circle_search *search)
{
	const size_t count = search->graph->result_count;

	memset(search->walk, 0, count * sizeof *search->walk);
	for (size_t start = 0; start < count; start++) {
		size_t at = start;

		for (; !search->walk[at] && search->awaited[at]; at = search->awaited[at]->from)
			search->walk[at] = start + 1;
		if (search->walk[at] == start + 1)
			return at;
	}
	return count;
}

static void take_circle(const struct circle_search *search, size_t start, struct exg_chain *chain)
{
	struct exg_links *links = &chain->links;
	double cycles = 0;

	links->count = chain->passes = 0;
	for (const struct exg_link *link = search->awaited[start]; link;
	     link = link->from == start ? NULL : search->awaited[link->from]) {
		*EXG_PUSH(links) = *link;
		cycles += link->delay.cycles;
		chain->passes += link->passes;
	}
	chain->cycles = cycles / chain->passes;
	for (size_t i = 0; i < links->count / 2; i++) {
		const size_t k = links->count - 1 - i;
		const struct exg_link first = links->items[i];

		links->items[i] = links->items[k];
		links->items[k] = first;
	}
}

/* Starts a pass as often as the chain allows. If results then fall ever further behind, the links
 * that they wait for close a slower circle, which replaces the chain. */
static bool find_slower(const struct circle_search *search, struct exg_chain *chain)
{
	const struct exg_graph *graph = search->graph;
	const double pace = chain->cycles + LEAST_GAIN;

	for (size_t i = 0; i < graph->result_count; i++) {
		search->ready[i] = 0;
		search->awaited[i] = NULL;
	}
	for (bool later = true; later;) {
		later = false;
		for (size_t i = 0; i < graph->links.count; i++) {
			const struct exg_link *link = &graph->links.items[i];
			const double ready = search->ready[link->from] + link->delay.cycles -
			                     pace * link->passes;

			if (search->excluded[link->to] || ready <= search->ready[link->to])
				continue;
			search->ready[link->to] = ready;
			search->awaited[link->to] = link;
			later = true;
		}

		const size_t start = find_circle(search);

		if (start < graph->result_count) {
			const double before = chain->cycles;

			take_circle(search, start, chain);
			return chain->cycles > before;
		}
	}
	return false;
}

/* The slowest chain that is left, whose steps are then excluded. */
static void take_slowest(const struct circle_search *search, struct exg_chain *chain)
{
	const struct exg_links *all = &search->graph->links;

	chain->links.count = 0;
	chain->cycles = 0;
	while (find_slower(search, chain))
		continue;
	chain->through_memory = false;
	for (size_t i = 0; i < chain->links.count; i++) {
		chain->through_memory |= chain->links.items[i].read.place == EXG_PLACE_MEMORY;
		for (size_t k = 0; k < all->count; k++)
			if (all->items[k].step == chain->links.items[i].step)
				search->excluded[all->items[k].to] = true;
	}
}

static const char *family_of(const struct exg_step *step, const struct exg_link *link)
{
	for (size_t i = 0; i < EXG_COUNT(accumulations); i++)
		if (exg_step_is(step, accumulations[i].opcodes) &&
		    (accumulations[i].operand ? exg_equal(link->read.name, accumulations[i].operand)
		                              : exg_starts_with(link->read.name, "src")))
			return accumulations[i].family;
	return NULL;
}

/* Whether anything reads the link's source besides that link, as in a prefix sum or in x += x. */
static bool has_other_reader(const struct exg_graph *graph, const struct exg_link *link)
{
	for (size_t i = 0; i < graph->links.count; i++) {
		const struct exg_link *other = &graph->links.items[i];

		if (other->from == link->from &&
		    (other->step != link->step || other->read.number != link->read.number))
			return true;
	}
	return false;
}

static bool is_reduction(const struct exg_pass *pass, const struct exg_graph *graph,
                         const struct exg_chain *chain)
{
	const char *family = NULL;

	for (size_t i = 0; i < chain->links.count; i++) {
		const struct exg_link *link = &chain->links.items[i];
		const struct exg_step *step = &pass->items[link->step];
		const char *own = family_of(step, link);

		if (has_other_reader(graph, link))
			return false;
		if (exg_step_is(step, "MOV[36]?rr *MOV[AU]P*rr *MOVDQ*rr"))
			continue;
		if (!own || (family && !exg_equal(own, family)))
			return false;
		family = own;
	}
	return family && chain->passes == 1;
}

void exg_find_chains(const struct exg_pass *pass, const struct exg_graph *graph,
                     struct exg_chain *slowest, struct exg_chain *next)
{
	const size_t room = graph->result_count + 1;
	const struct circle_search search = {
		graph, exg_alloc(room, sizeof(bool)), exg_alloc(room, sizeof(double)),
		exg_alloc(room, sizeof(struct exg_link *)), exg_alloc(room, sizeof(size_t))};

	*slowest = *next = (struct exg_chain){0};
	take_slowest(&search, slowest);
	slowest->is_reduction = is_reduction(pass, graph, slowest);
	for (; slowest->links.count; slowest->twins++) {
		take_slowest(&search, next);
		if (next->cycles < slowest->cycles * TWIN_SHARE || slowest->twins == MOST_TWINS)
			break;
		slowest->is_reduction &= is_reduction(pass, graph, next);
	}
	free(search.excluded);
	free(search.ready);
	free(search.awaited);
	free(search.walk);
}
