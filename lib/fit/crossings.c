/* crossings.c: only the sum of a move to another register file and the move back can be timed. It
 * is divided so that the most other opcodes, whose chains these moves close, keep their costs. */
#include "fit/crossings.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "fit/timing.h"

/* Fewer chains than this do not decide, and the sum is halved. */
enum { FEWEST_VOTES = 3, WIDEST_GAP = 16 };

struct helper_move {
	struct exg_fit_form *form;             /* NULL when it was not measured */
	const struct exg_evidence *round_trip; /* one of the form's own chains */
	unsigned uses;
	unsigned votes[2 * WIDEST_GAP + 1]; /* for each change of its latency */
	int change;
	bool settled;
};

struct crossings {
	struct helper_move *items;
	size_t count, capacity;
	size_t *by_opcode; /* counting from 1 */
};

static struct helper_move *crossing_of(const struct crossings *crossings, unsigned opcode)
{
	return crossings->by_opcode[opcode] ? &crossings->items[crossings->by_opcode[opcode] - 1]
	                                    : NULL;
}

static struct helper_move *helper_of(const struct crossings *crossings,
                                     const struct exg_evidence *chain)
{
	const struct exg_inst *helper = chain->row->expected.trial.helper;

	return helper ? crossing_of(crossings, helper->opcode) : NULL;
}

static void find_crossings(struct crossings *crossings, const struct exg_fit_form *form)
{
	for (size_t i = 0; i < form->evidence.count; i++) {
		const struct exg_inst *helper = form->evidence.items[i].row->expected.trial.helper;

		if (!helper)
			continue;
		if (!crossings->by_opcode[helper->opcode]) {
			*EXG_PUSH(crossings) = (struct helper_move){0};
			crossings->by_opcode[helper->opcode] = crossings->count;
		}
		crossing_of(crossings, helper->opcode)->uses++;
	}
}

static double gap_of(const struct exg_evidence *chain)
{
	return round(chain->row->sample.value - chain->row->expected.value);
}

static void take_votes(struct crossings *crossings, struct exg_fit_form *form)
{
	struct helper_move *own = crossing_of(crossings, form->opcode);

	for (size_t i = 0; i < form->evidence.count; i++) {
		const struct exg_evidence *chain = &form->evidence.items[i];
		struct helper_move *helper = helper_of(crossings, chain);

		if (!helper || !exg_evidence_leads(form, chain))
			continue;
		if (own && !own->form) {
			own->form = form;
			own->round_trip = chain;
		} else if (!own && fabs(gap_of(chain)) <= WIDEST_GAP) {
			helper->votes[(int)gap_of(chain) + WIDEST_GAP]++;
		}
	}
}

/* The change lies between none and the whole gap, and each direction keeps at least a cycle. */
static int elected_change(const struct helper_move *crossing)
{
	const struct exg_judged *row = crossing->round_trip->row;
	const int latency = row->expected.pair.latency;
	const int sum = (int)fmin(EXG_MOST_CYCLES, fmax(2, round(row->sample.value) + 1));
	const double gap = row->verdict == EXG_MATCH ? 0 : gap_of(crossing->round_trip);
	const int least = (int)fmax(fmin(gap, 0), 1 - latency),
		  most = (int)fmin(fmax(gap, 0), sum - 1 - latency);
	int best = (int)fmax(least, fmin(most, ceil(sum / 2.0) - latency));
	unsigned most_votes = FEWEST_VOTES - 1;

	for (int change = -WIDEST_GAP; change <= WIDEST_GAP; change++)
		if (change >= least && change <= most &&
		    crossing->votes[change + WIDEST_GAP] > most_votes) {
			most_votes = crossing->votes[change + WIDEST_GAP];
			best = change;
		}
	return best;
}

/* A chain says little of its own opcode while its helper has not been measured. A plain move is
 * the exception, since it matters only together with the move back. */
static void tell_chains(const struct crossings *crossings, struct exg_fit_form *form)
{
	for (size_t i = 0; i < form->evidence.count; i++) {
		struct exg_evidence *chain = &form->evidence.items[i];
		const struct helper_move *helper = helper_of(crossings, chain);

		if (!helper)
			continue;
		chain->helper_excess = chain->row->expected.helper_excess + helper->change;
		if (!helper->form && chain->role == EXG_TARGET &&
		    !chain->row->expected.trial.plain_crossing)
			chain->role = EXG_BOUND;
	}
}

static int latency_now(const struct exg_fitter *fitter, const struct helper_move *crossing)
{
	struct exg_class *class =
		exg_class_with_costs(fitter->model, crossing->form->class, &crossing->form->costs);
	const int latency =
		exg_helper_latency(class, crossing->round_trip->row->expected.trial.inst);

	exg_class_free(class);
	return latency;
}

static void settle(const struct exg_fitter *fitter, const struct crossings *crossings,
                   struct helper_move *crossing)
{
	const struct helper_move *back = helper_of(crossings, crossing->round_trip);
	const int before = latency_now(fitter, crossing);

	tell_chains(crossings, crossing->form);
	if (back->settled || !back->form)
		exg_fit_timing(fitter, crossing->form);
	else
		crossing->form->costs.latency[0] += elected_change(crossing);
	crossing->change = latency_now(fitter, crossing) - before;
	crossing->settled = crossing->form->is_helper = true;
}

static struct helper_move *most_used_unsettled(const struct crossings *crossings)
{
	struct helper_move *best = NULL;

	for (size_t i = 0; i < crossings->count; i++) {
		struct helper_move *crossing = &crossings->items[i];

		if (crossing->form && !crossing->settled && (!best || crossing->uses > best->uses))
			best = crossing;
	}
	return best;
}

void exg_fit_crossings(const struct exg_fitter *fitter, struct exg_fit_forms *forms)
{
	struct crossings crossings = {.by_opcode = exg_alloc(exg_opcode_count(), sizeof(size_t))};

	for (size_t i = 0; i < forms->count; i++)
		find_crossings(&crossings, &forms->items[i]);
	for (size_t i = 0; i < forms->count; i++)
		take_votes(&crossings, &forms->items[i]);
	for (struct helper_move *next; (next = most_used_unsettled(&crossings));)
		settle(fitter, &crossings, next);
	for (size_t i = 0; i < forms->count; i++)
		tell_chains(&crossings, &forms->items[i]);
	free(crossings.items);
	free(crossings.by_opcode);
}
