/* latencies.c: a chain takes its write's latency less its read's advance. The search tries
 * latencies that the measurements suggest, gives each read its best advance, and goes on from the
 * best. */
#include "fit/private.h"

#include "isa/names.h"

enum { MOST_ROUNDS = 4, MOST_CHOICES = 8, NO_READ = EXG_MAX_READS };

/* The price of each edit, where a disagreement costs 1. They only rank equally good fits. */
static const double latency_price = 0.02, advance_price = 0.03;
/* A load's latency should come from a chain through its address. */
static const double unmeasured_load_price = 0.15;

struct choices {
	int items[MOST_CHOICES];
	size_t count;
};

struct latency_search {
	const struct exg_fitter *fitter;
	const struct exg_fit_form *form;
	const struct exg_fit_evidence **chains; /* by read */
	size_t chain_count;
	bool address[EXG_MAX_READS]; /* reads that may lose an advance, and never gain one */
	bool load_unmeasured;
};

static void offer(struct choices *choices, int value)
{
	for (size_t i = 0; i < choices->count; i++)
		if (choices->items[i] == value)
			return;
	if (choices->count < MOST_CHOICES && abs(value) <= EXG_MOST_CYCLES)
		choices->items[choices->count++] = value;
}

static unsigned read_of(const struct exg_fit_evidence *chain)
{
	const int read = chain->row->expected.trial.read;

	return read < 0 || read >= EXG_MAX_READS ? NO_READ : (unsigned)read;
}

/* A bound is rounded down, unless it is as good as whole. */
static int wanted_cycles(const struct exg_fit_evidence *chain)
{
	const bool bound = chain->row->sample.upper && !chain->row->expected.trial.helper;

	return (int)fmin(EXG_MOST_CYCLES,
	                 fmax(0, floor(exg_evidence_value(chain) + (bound ? 0.15 : 0.5))));
}

/* A chain that matched suggests a value too, since it must go on matching. */
static bool suggests_value(const struct latency_search *search,
                           const struct exg_fit_evidence *chain)
{
	const struct exg_sample *sample = &chain->row->sample;

	return chain->row->verdict == EXG_MATCH || (exg_evidence_leads(search->form, chain) &&
	                                            exg_evidence_is_exact(search->fitter, chain) &&
	                                            (exg_is_whole(sample) || sample->value < 1));
}

static double try_advance(struct latency_search *search, size_t first, size_t end,
                          struct exg_costs costs, int cycles)
{
	const unsigned read = read_of(search->chains[first]);
	double penalty = 0;

	if (read != NO_READ)
		costs.advance[read] = cycles;
	if (read != NO_READ && cycles != search->form->class->costs.advance[read])
		penalty = advance_price;
	if (read != NO_READ && search->address[read])
		penalty = cycles ? advance_price : 0; /* one that the model has there is a slip */
	for (size_t i = first; i < end; i++)
		penalty += exg_evidence_penalty(search->fitter, search->form, search->chains[i],
		                                &costs);
	return penalty;
}

/* For the chains from first to end, which share a read. */
static double choose_advance(struct latency_search *search, size_t first, size_t end,
                             struct exg_costs *costs)
{
	const unsigned read = read_of(search->chains[first]);
	struct choices choices = {{read == NO_READ ? 0 : search->form->class->costs.advance[read]},
	                          1};
	double best = try_advance(search, first, end, *costs, choices.items[0]);

	if (read == NO_READ)
		return best;
	costs->advance[read] = choices.items[0];
	if (best < advance_price / 2 || !exg_read_is_portable(search->form->opcode, read))
		return best;
	if (search->address[read])
		offer(&choices, 0);
	for (size_t i = first; i < end && !search->address[read]; i++) {
		const struct exg_fit_evidence *chain = search->chains[i];

		if (suggests_value(search, chain))
			offer(&choices, exg_costs_latency(costs, chain->row->expected.trial.write) -
			                        wanted_cycles(chain));
	}
	for (size_t i = 1; i < choices.count; i++) {
		const double penalty = choices.items[i] < 0 ? INFINITY
		                                            : try_advance(search, first, end,
		                                                          *costs, choices.items[i]);

		if (penalty < best) {
			best = penalty;
			costs->advance[read] = choices.items[i];
		}
	}
	return best;
}

static double price_of_latencies(const struct latency_search *search, const struct exg_costs *costs)
{
	const struct exg_costs *old = &search->form->class->costs;
	double price = 0;

	for (unsigned i = 0; i < costs->write_count; i++)
		if (i >= old->write_count || costs->latency[i] != old->latency[i])
			price += latency_price;
	return price + (search->load_unmeasured && exg_costs_latency(costs, EXG_NO_OPERAND) !=
	                                                   exg_costs_latency(old, EXG_NO_OPERAND)
	                        ? unmeasured_load_price
	                        : 0);
}

/* Sets the advances that suit the latencies, and returns the penalty with the edits' price. */
static double complete(struct latency_search *search, struct exg_costs *costs, double to_beat)
{
	double penalty = price_of_latencies(search, costs);

	for (size_t first = 0, end = 0; first < search->chain_count && penalty < to_beat;
	     first = end) {
		while (end < search->chain_count &&
		       read_of(search->chains[end]) == read_of(search->chains[first]))
			end++;
		penalty += choose_advance(search, first, end, costs);
	}
	return penalty;
}

struct best_timing {
	struct exg_costs costs;
	double penalty;
};

static void consider(struct latency_search *search, struct exg_costs costs,
                     struct best_timing *best)
{
	const double penalty = complete(search, &costs, best->penalty);

	if (penalty < best->penalty - 1e-9)
		*best = (struct best_timing){costs, penalty};
}

/* A result without a write of its own takes the longest latency. */
static struct exg_costs with_own_writes(struct exg_costs costs, int last)
{
	for (const int latency = exg_costs_latency(&costs, EXG_NO_OPERAND);
	     (int)costs.write_count <= last;)
		costs.latency[costs.write_count++] = latency;
	return costs;
}

static int last_write(const struct latency_search *search)
{
	int last = 0;

	for (size_t i = 0; i < search->chain_count; i++)
		if (search->chains[i]->row->expected.trial.write > last)
			last = search->chains[i]->row->expected.trial.write;
	return last < EXG_MAX_WRITES ? last : EXG_MAX_WRITES - 1;
}

/* With all the writes that are as long as it, alone, and with the other results held still. */
static void try_latency(struct latency_search *search, const struct exg_costs *from, int write,
                        int cycles, struct best_timing *best)
{
	const int present = exg_costs_latency(from, write), last = last_write(search);
	struct exg_costs costs = with_own_writes(*from, 0);

	if (cycles == present || cycles < 0)
		return;
	for (unsigned i = 0; i < costs.write_count; i++)
		costs.latency[i] = costs.latency[i] == present ? cycles : costs.latency[i];
	consider(search, costs, best);
	if (write < 0 || (!last && costs.write_count == 1))
		return;
	costs = with_own_writes(*from, write);
	costs.latency[write] = cycles;
	consider(search, costs, best);
	for (int held = (int)costs.write_count; held <= last; held++) {
		costs = with_own_writes(*from, held);
		costs.latency[write] = cycles;
		consider(search, costs, best);
	}
}

static void try_write(struct latency_search *search, const struct exg_costs *from, int write,
                      struct best_timing *best)
{
	const struct exg_costs *old = &search->form->class->costs;
	struct choices choices = {0};

	for (size_t i = 0; i < search->chain_count; i++) {
		const struct exg_fit_evidence *chain = search->chains[i];
		const unsigned read = read_of(chain);

		if (chain->row->expected.trial.write != write || !suggests_value(search, chain))
			continue;
		offer(&choices, wanted_cycles(chain) + (read == NO_READ ? 0 : old->advance[read]));
		if (read != NO_READ && search->address[read])
			offer(&choices, wanted_cycles(chain));
	}
	for (size_t i = 0; i < choices.count; i++)
		try_latency(search, from, write, choices.items[i], best);
}

/* Models read an address first of all. Only a gather's vector of indices is like other operands. */
static void study_load(struct latency_search *search)
{
	const struct exg_inst *inst = search->chains[0]->row->expected.trial.inst;
	bool measured = false, doubtful = false;
	struct exg_opcode_info info;

	exg_opcode_describe(search->form->opcode, &info);
	if (!info.may_load || info.memory_operand < 0)
		return;
	search->address[(unsigned)info.memory_operand - info.def_count + EXG_MEM_BASE] = true;
	search->address[(unsigned)info.memory_operand - info.def_count + EXG_MEM_INDEX] =
		exg_register_describe(
			(unsigned)inst->operands[info.memory_operand + EXG_MEM_INDEX].value)
			.file != EXG_FILE_VECTOR;
	for (size_t i = 0; i < search->chain_count; i++) {
		const struct exg_fit_evidence *chain = search->chains[i];
		const struct exg_judged *row = chain->row;

		if (!exg_sample_is_address_chain(&row->sample))
			doubtful |= row->expected.trial.named && row->expected.pair.advance <= 0;
		else if (!chain->doubt && (!row->sample.upper || row->expected.trial.helper))
			measured = true;
		else
			doubtful = true;
	}
	search->load_unmeasured = doubtful && !measured;
}

static int by_read(const void *left, const void *right)
{
	const struct exg_fit_evidence *a = *(const struct exg_fit_evidence *const *)left,
				      *b = *(const struct exg_fit_evidence *const *)right;

	return read_of(a) != read_of(b) ? EXG_COMPARE(read_of(a), read_of(b)) : EXG_COMPARE(a, b);
}

static struct exg_costs search_from(struct latency_search *search, const struct exg_costs *start)
{
	struct best_timing best = {*start, INFINITY};

	consider(search, *start, &best);
	for (int round = 0; round < MOST_ROUNDS; round++) {
		const struct best_timing from = best;

		for (int write = EXG_NO_OPERAND; write <= last_write(search); write++)
			try_write(search, &from.costs, write, &best);
		if (best.penalty == from.penalty || best.penalty < 1)
			break;
	}
	return best.costs;
}

/* Where no costs give all the chains, any choice among them would be arbitrary. */
static bool gives_every_chain(const struct latency_search *search, const struct exg_costs *costs)
{
	for (size_t i = 0; i < search->chain_count; i++) {
		const struct exg_fit_evidence *chain = search->chains[i];
		const struct exg_retrial result =
			exg_evidence_retrial(search->fitter, chain, costs);

		if (suggests_value(search, chain) && exg_disagrees(result.verdict) &&
		    result.value != wanted_cycles(chain) + chain->helper_excess)
			return false;
	}
	return true;
}

void exg_fit_latencies(const struct exg_fitter *fitter, struct exg_fit_form *form)
{
	const double before = exg_form_penalty(fitter, form, EXG_TIMING, &form->costs);
	struct latency_search search = {.fitter = fitter, .form = form};
	struct exg_costs costs;

	if (before < 1 || form->is_helper)
		return;
	search.chains = exg_alloc(form->evidence.count, sizeof(struct exg_fit_evidence *));
	for (size_t i = 0; i < form->evidence.count; i++)
		if (exg_aspect_of(&form->evidence.items[i]) == EXG_TIMING)
			search.chains[search.chain_count++] = &form->evidence.items[i];
	qsort(search.chains, search.chain_count, sizeof(struct exg_fit_evidence *), by_read);
	study_load(&search);
	costs = search_from(&search, &form->costs);
	if (exg_form_penalty(fitter, form, EXG_TIMING, &costs) <= before - EXG_WORTH_A_CHANGE &&
	    gives_every_chain(&search, &costs))
		form->costs = costs;
	free(search.chains);
}
