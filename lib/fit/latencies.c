/* latencies.c: a chain takes its write's latency less its read's advance. The search tries
 * latencies that the measurements suggest, gives each read its best advance, and goes on from the
 * best, for results that need a latency each. */
#include "fit/private.h"

#include "isa/instruction.h"
#include "isa/names.h"

enum { MOST_ROUNDS = 4, NO_READ = EXG_MAX_READS };

/* The price of each edit, where a disagreement costs 1. They only rank equally good fits. */
static const double latency_price = 0.02, advance_price = 0.03;
/* A load's latency should come from a chain through its address. */
static const double unmeasured_load_price = 0.15;

struct chain {
	const struct exg_fit_evidence *evidence;
	unsigned read; /* or NO_READ */
	int write;
	int cycles; /* those that it suggests, or -1 */
};

struct latency_search {
	const struct exg_fitter *fitter;
	const struct exg_fit_form *form;
	const struct exg_costs *old;
	EXG_LIST(struct chain) chains, distinct; /* the latter has each suggestion once */
	bool address[NO_READ + 1]; /* reads that may lose an advance, and never gain one */
	bool load_unmeasured;
	struct exg_costs best;
	double best_penalty;
};

/* A chain that matched suggests a value too, since it must go on matching. A bound is rounded down,
 * unless it is as good as whole. */
static struct chain chain_of(const struct latency_search *search,
                             const struct exg_fit_evidence *evidence)
{
	const struct exg_judged *row = evidence->row;
	const struct exg_trial *trial = &row->expected.trial;
	const double cycles =
		floor(exg_evidence_value(evidence) + (exg_is_bound(row) ? 0.15 : 0.5));
	const bool suggests = row->verdict == EXG_MATCH ||
	                      (exg_evidence_leads(search->form, evidence) &&
	                       exg_evidence_is_exact(search->fitter, evidence) &&
	                       (exg_is_whole(&row->sample) || row->sample.value < 1));

	return (struct chain){evidence, MIN((unsigned)trial->read, NO_READ), trial->write,
	                      suggests ? (int)fmin(EXG_MOST_CYCLES, fmax(0, cycles)) : -1};
}

static void add_chain(struct latency_search *search, struct chain chain)
{
	*EXG_PUSH(&search->chains) = chain;
	EXG_EACH (other, &search->distinct)
		if (other->read == chain.read && other->write == chain.write &&
		    other->cycles == chain.cycles)
			return;
	*EXG_PUSH(&search->distinct) = chain;
}

/* Of the chains from one read, with the price of its advance. An advance that the model has on an
 * address is a slip. */
static double penalty_of_read(const struct latency_search *search, const struct exg_costs *costs,
                              unsigned read)
{
	const bool is_edit =
		read != NO_READ &&
		costs->advance[read] != (search->address[read] ? 0 : search->old->advance[read]);
	double penalty = 0, price = 0;

	EXG_EACH (chain, &search->chains)
		if (chain->read == read) {
			penalty += exg_evidence_penalty(search->fitter, search->form,
			                                chain->evidence, costs);
			price = is_edit ? advance_price : 0;
		}
	return penalty + price;
}

/* Sets the advance that suits the latencies best, and returns its penalty. */
static double choose_advance(const struct latency_search *search, struct exg_costs *costs,
                             unsigned read)
{
	double best = penalty_of_read(search, costs, read), penalty;
	struct exg_costs tried = *costs;

	if (read == NO_READ || best < advance_price / 2 ||
	    !exg_read_is_portable(search->form->opcode, read))
		return best;
	EXG_EACH (chain, &search->distinct) {
		if (chain->read != read || (chain->cycles < 0 && !search->address[read]))
			continue;
		tried.advance[read] =
			search->address[read]
				? 0
				: exg_costs_latency(costs, chain->write) - chain->cycles;
		if (tried.advance[read] >= 0 &&
		    (penalty = penalty_of_read(search, &tried, read)) < best) {
			best = penalty;
			*costs = tried;
		}
	}
	return best;
}

static void consider(struct latency_search *search, struct exg_costs costs)
{
	const struct exg_costs *old = search->old;
	double penalty = 0;

	memcpy(costs.advance, old->advance, sizeof costs.advance);
	for (unsigned i = 0; i < costs.write_count; i++)
		if (i >= old->write_count || costs.latency[i] != old->latency[i])
			penalty += latency_price;
	if (search->load_unmeasured &&
	    exg_costs_latency(&costs, EXG_NO_OPERAND) != exg_costs_latency(old, EXG_NO_OPERAND))
		penalty += unmeasured_load_price;
	for (unsigned read = 0; read <= NO_READ && penalty < search->best_penalty; read++)
		penalty += choose_advance(search, &costs, read);
	if (penalty < search->best_penalty - 1e-9) {
		search->best = costs;
		search->best_penalty = penalty;
	}
}

/* With all the writes that are as long as it; and then alone, with ever more of the other results,
 * up to the last, held still by a write of their own. */
static void try_latency(struct latency_search *search, const struct exg_costs *from, int write,
                        int last, int cycles)
{
	const int present = exg_costs_latency(from, write);
	struct exg_costs costs = *from;

	if (cycles == present || cycles < 0 || cycles > EXG_MOST_CYCLES || write >= EXG_MAX_WRITES)
		return;
	exg_costs_give_writes(&costs, 1);
	for (unsigned i = 0; i < costs.write_count; i++)
		costs.latency[i] = costs.latency[i] == present ? cycles : costs.latency[i];
	consider(search, costs);
	for (int held = write; write >= 0 && held <= MIN(last, EXG_MAX_WRITES - 1); held++) {
		costs = *from;
		exg_costs_give_writes(&costs, (unsigned)held + 1);
		costs.latency[write] = cycles;
		consider(search, costs);
	}
}

/* Models read an address first of all. Only a gather's vector of indices is like other operands. */
static void study_load(struct latency_search *search)
{
	const struct exg_inst *inst = exg_form_trial(search->form)->inst;
	const struct exg_opcode_info *info = &exg_opcode_get(inst->opcode)->info;
	bool measured = false, doubtful = false, *address;

	if (!info->may_load || info->memory_operand < 0)
		return;
	address = &search->address[(unsigned)info->memory_operand - info->def_count];
	address[EXG_MEM_BASE] = true;
	address[EXG_MEM_INDEX] =
		exg_register_describe(
			(unsigned)inst->operands[info->memory_operand + EXG_MEM_INDEX].value)
			.file != EXG_FILE_VECTOR;
	EXG_EACH (chain, &search->chains) {
		const struct exg_judged *row = chain->evidence->row;

		if (!exg_sample_is_address_chain(&row->sample))
			doubtful |= row->expected.trial.named && row->expected.pair.advance <= 0;
		else if (chain->evidence->doubt || exg_is_bound(row))
			doubtful = true;
		else
			measured = true;
	}
	search->load_unmeasured = doubtful && !measured;
}

/* Where no costs give all the chains, any choice among them would be arbitrary. */
static bool gives_every_chain(const struct latency_search *search)
{
	EXG_EACH (chain, &search->chains) {
		const struct exg_retrial result =
			exg_evidence_retrial(search->fitter, chain->evidence, &search->best);

		if (chain->cycles >= 0 && exg_disagrees(result.verdict) &&
		    result.value != chain->cycles + chain->evidence->helper_excess)
			return false;
	}
	return true;
}

void exg_fit_latencies(const struct exg_fitter *fitter, struct exg_fit_form *form)
{
	const double before = exg_form_penalty(fitter, form, EXG_TIMING, &form->costs);
	struct latency_search search = {fitter, form, &form->costs, .best_penalty = INFINITY};
	int last_write = 0;

	if (before < 1 || form->is_helper)
		return;
	EXG_EACH (evidence, &form->evidence) {
		if (exg_aspect_of(evidence) == EXG_TIMING)
			add_chain(&search, chain_of(&search, evidence));
		last_write = MAX(last_write, evidence->row->expected.trial.write);
	}
	study_load(&search);
	consider(&search, form->costs);
	for (int round = 0; round < MOST_ROUNDS && (!round || search.best_penalty >= 1); round++) {
		const struct exg_costs from = search.best;

		EXG_EACH (chain, &search.distinct)
			if (chain->cycles >= 0)
				try_latency(&search, &from, chain->write, last_write,
				            chain->cycles +
				                    (chain->read == NO_READ
				                             ? 0
				                             : form->costs.advance[chain->read]));
	}
	if (exg_form_penalty(fitter, form, EXG_TIMING, &search.best) <=
	            before - EXG_WORTH_A_CHANGE &&
	    gives_every_chain(&search))
		form->costs = search.best;
	free(search.chains.items);
	free(search.distinct.items);
}
