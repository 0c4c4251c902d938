/* latencies.c: a chain takes its write's latency less its read's advance. The search tries
 * latencies that the measurements suggest, gives each read its best advance, and goes on from the
 * best. */
#include "fit/private.h"

#include "isa/instruction.h"
#include "isa/names.h"

enum { MOST_ROUNDS = 4, NO_READ = EXG_MAX_READS };

/* The price of each edit, where a disagreement costs 1. They only rank equally good fits. */
static const double latency_price = 0.02, advance_price = 0.03;
/* A load's latency should come from a chain through its address. */
static const double unmeasured_load_price = 0.15;

struct latency_search {
	const struct exg_fitter *fitter;
	const struct exg_fit_form *form;
	EXG_LIST(const struct exg_fit_evidence *) chains;
	int last_write;              /* that a chain ends in */
	bool address[EXG_MAX_READS]; /* reads that may lose an advance, and never gain one */
	bool load_unmeasured;
	struct exg_costs best;
	double best_penalty;
};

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

/* Of the chains from one read, with the price of its advance. */
static double penalty_of_read(const struct latency_search *search, const struct exg_costs *costs,
                              unsigned read)
{
	double penalty = 0;
	bool is_chained = false;

	for (size_t i = 0; i < search->chains.count; i++)
		if (read_of(search->chains.items[i]) == read) {
			penalty += exg_evidence_penalty(search->fitter, search->form,
			                                search->chains.items[i], costs);
			is_chained = true;
		}
	/* An advance that the model has on an address is a slip. */
	if (is_chained && read != NO_READ &&
	    costs->advance[read] !=
	            (search->address[read] ? 0 : search->form->class->costs.advance[read]))
		penalty += advance_price;
	return penalty;
}

/* Sets the advance that suits the latencies best, and returns its penalty. */
static double choose_advance(const struct latency_search *search, struct exg_costs *costs,
                             unsigned read)
{
	double best;

	if (read != NO_READ)
		costs->advance[read] = search->form->class->costs.advance[read];
	best = penalty_of_read(search, costs, read);
	if (read == NO_READ || best < advance_price / 2 ||
	    !exg_read_is_portable(search->form->opcode, read))
		return best;
	for (size_t i = 0; i < search->chains.count; i++) {
		const struct exg_fit_evidence *chain = search->chains.items[i];
		struct exg_costs tried = *costs;
		double penalty;

		if (read_of(chain) != read ||
		    !(search->address[read] || suggests_value(search, chain)))
			continue;
		tried.advance[read] =
			search->address[read]
				? 0
				: exg_costs_latency(costs, chain->row->expected.trial.write) -
					  wanted_cycles(chain);
		if (tried.advance[read] >= 0 &&
		    (penalty = penalty_of_read(search, &tried, read)) < best) {
			best = penalty;
			*costs = tried;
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

static void consider(struct latency_search *search, struct exg_costs costs)
{
	double penalty = price_of_latencies(search, &costs);

	for (unsigned read = 0; read <= NO_READ && penalty < search->best_penalty; read++)
		penalty += choose_advance(search, &costs, read);
	if (penalty < search->best_penalty - 1e-9) {
		search->best = costs;
		search->best_penalty = penalty;
	}
}

static struct exg_costs with_own_writes(struct exg_costs costs, int last)
{
	exg_costs_give_writes(&costs, (unsigned)last + 1);
	return costs;
}

/* With all the writes that are as long as it, alone, and with the other results held still. */
static void try_latency(struct latency_search *search, const struct exg_costs *from, int write,
                        int cycles)
{
	const int present = exg_costs_latency(from, write), last = search->last_write;
	struct exg_costs costs = with_own_writes(*from, 0);

	if (cycles == present || cycles < 0 || cycles > EXG_MOST_CYCLES)
		return;
	for (unsigned i = 0; i < costs.write_count; i++)
		costs.latency[i] = costs.latency[i] == present ? cycles : costs.latency[i];
	consider(search, costs);
	if (write < 0 || (!last && costs.write_count == 1))
		return;
	costs = with_own_writes(*from, write);
	costs.latency[write] = cycles;
	consider(search, costs);
	for (int held = (int)costs.write_count; held <= last; held++) {
		costs = with_own_writes(*from, held);
		costs.latency[write] = cycles;
		consider(search, costs);
	}
}

static void try_latencies(struct latency_search *search)
{
	const struct exg_costs from = search->best, *old = &search->form->class->costs;

	for (size_t i = 0; i < search->chains.count; i++) {
		const struct exg_fit_evidence *chain = search->chains.items[i];
		const int write = chain->row->expected.trial.write;
		const unsigned read = read_of(chain);
		const int advance = read == NO_READ ? 0 : old->advance[read];

		if (!suggests_value(search, chain) || write >= EXG_MAX_WRITES)
			continue;
		try_latency(search, &from, write, wanted_cycles(chain) + advance);
		if (advance && search->address[read])
			try_latency(search, &from, write, wanted_cycles(chain));
	}
}

/* Models read an address first of all. Only a gather's vector of indices is like other operands. */
static void study_load(struct latency_search *search)
{
	const struct exg_inst *inst = search->form->evidence.items[0].row->expected.trial.inst;
	bool measured = false, doubtful = false;
	const struct exg_opcode_info *info = &exg_opcode_get(search->form->opcode)->info;

	if (!info->may_load || info->memory_operand < 0)
		return;
	search->address[(unsigned)info->memory_operand - info->def_count + EXG_MEM_BASE] = true;
	search->address[(unsigned)info->memory_operand - info->def_count + EXG_MEM_INDEX] =
		exg_register_describe(
			(unsigned)inst->operands[info->memory_operand + EXG_MEM_INDEX].value)
			.file != EXG_FILE_VECTOR;
	for (size_t i = 0; i < search->chains.count; i++) {
		const struct exg_fit_evidence *chain = search->chains.items[i];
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

/* Where no costs give all the chains, any choice among them would be arbitrary. */
static bool gives_every_chain(const struct latency_search *search, const struct exg_costs *costs)
{
	for (size_t i = 0; i < search->chains.count; i++) {
		const struct exg_fit_evidence *chain = search->chains.items[i];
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
	struct latency_search search = {.fitter = fitter, .form = form, .best_penalty = INFINITY};

	if (before < 1 || form->is_helper)
		return;
	for (size_t i = 0; i < form->evidence.count; i++) {
		const struct exg_fit_evidence *chain = &form->evidence.items[i];

		if (exg_aspect_of(chain) == EXG_TIMING)
			*EXG_PUSH(&search.chains) = chain;
		search.last_write =
			(int)fmin(fmax(search.last_write, chain->row->expected.trial.write),
		                  EXG_MAX_WRITES - 1);
	}
	study_load(&search);
	consider(&search, form->costs);
	for (int round = 0; round < MOST_ROUNDS && (!round || search.best_penalty >= 1); round++)
		try_latencies(&search);
	if (exg_form_penalty(fitter, form, EXG_TIMING, &search.best) <=
	            before - EXG_WORTH_A_CHANGE &&
	    gives_every_chain(&search, &search.best))
		form->costs = search.best;
	free(search.chains.items);
}
