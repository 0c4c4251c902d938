/* round_trips.c: only the sum of a move to another register file and the move back can be timed,
 * and these moves are the helpers that close other opcodes' chains. Where most such chains match,
 * they bear out their helper's latency, so it stays and the other direction takes the whole gap.
 * Without them the sum is not divided at all. No other opcode's latency is drawn from the changed
 * direction, so that each change stands by itself. */
#include "fit/private.h"

/* Fewer matching chains than this may be chance. */
enum { FEWEST_MATCHES = 3 };

struct helper {
	bool is_used;
	struct exg_fit_form *form;                 /* NULL when it was not measured */
	const struct exg_fit_evidence *round_trip; /* one of the form's own chains */
	unsigned chains, matches;                  /* of other opcodes, that it closes */
	bool known;                                /* LLVM's latency for it is borne out */
	int change;                                /* of that latency */
};

/* `helpers` is by opcode. */
static struct helper *helper_of(struct helper *helpers, const struct exg_fit_evidence *chain)
{
	const struct exg_inst *inst = chain->row->expected.trial.helper;

	return inst ? &helpers[inst->opcode] : NULL;
}

static void note_chains(struct helper *helpers, struct exg_fit_form *form)
{
	struct helper *own = &helpers[form->opcode];

	EXG_EACH (chain, &form->evidence) {
		struct helper *helper = helper_of(helpers, chain);

		if (!helper || !exg_evidence_leads(form, chain))
			continue;
		if (!own->is_used) {
			helper->chains++;
			helper->matches += chain->row->verdict == EXG_MATCH;
		} else if (!own->form) {
			own->form = form;
			own->round_trip = chain;
		}
	}
}

static int latency_now(const struct helper *helper)
{
	return exg_helper_latency(&helper->form->costs,
	                          helper->round_trip->row->expected.trial.inst);
}

static bool mostly_matches(const struct helper *helper)
{
	return 2 * helper->matches > helper->chains;
}

static bool is_borne_out(const struct helper *helper, const struct helper *opposite)
{
	return helper->matches >= FEWEST_MATCHES && mostly_matches(helper) &&
	       !mostly_matches(opposite);
}

static void settle(const struct exg_fitter *fitter, struct helper *helpers, struct helper *helper)
{
	const struct helper *back = helper_of(helpers, helper->round_trip);
	const int before = latency_now(helper);

	if (is_borne_out(back, helper))
		exg_fit_latencies(fitter, helper->form);
	helper->change = latency_now(helper) - before;
	helper->known =
		!exg_disagrees(helper->round_trip->row->verdict) || is_borne_out(helper, back);
	helper->form->is_helper = true;
}

static void tell_chains(struct helper *helpers, struct exg_fit_form *form)
{
	EXG_EACH (chain, &form->evidence) {
		const struct helper *helper = helper_of(helpers, chain);

		if (!helper)
			continue;
		chain->helper_excess += helper->change;
		if (!helper->known && !chain->doubt)
			chain->doubt = "only the sum with its helper was measured, and no other "
				       "row shows how to divide it";
	}
}

void exg_fit_round_trips(const struct exg_fitter *fitter, struct exg_fit_forms *forms)
{
	EXG_AUTOFREE struct helper *helpers = exg_alloc(exg_opcode_count(), sizeof *helpers);

	EXG_EACH (form, forms)
		EXG_EACH (chain, &form->evidence)
			if (helper_of(helpers, chain))
				helper_of(helpers, chain)->is_used = true;
	EXG_EACH (form, forms)
		note_chains(helpers, form);
	EXG_EACH (form, forms)
		if (helpers[form->opcode].form == form)
			settle(fitter, helpers, &helpers[form->opcode]);
	EXG_EACH (form, forms)
		tell_chains(helpers, form);
}
