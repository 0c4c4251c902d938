/* outcome.c: what a form's new costs do for each of its cases. */
#include "fit/private.h"

#include "isa/names.h"

static bool can_be_fitted_alone(const struct exg_fitter *fitter, const struct exg_fit_form *form,
                                struct exg_fit_evidence evidence)
{
	struct exg_fit_form alone = {.opcode = form->opcode,
	                             .class = form->class,
	                             .evidence = {&evidence, 1, 1},
	                             .exceptional = true,
	                             .costs = form->class->costs};

	(exg_aspect_of(&evidence) == EXG_TIMING ? exg_fit_latencies : exg_fit_resources)(fitter,
	                                                                                 &alone);
	return exg_form_penalty(fitter, &alone, exg_aspect_of(&evidence), &alone.costs) < 1;
}

/* Whether the form's rows could be fitted better, were it not for its mixes. */
static bool is_held_back_by_mixes(const struct exg_fitter *fitter, struct exg_fit_form form)
{
	const struct exg_costs before = form.costs;

	form.mixes = (struct exg_fit_mixes){0};
	exg_fit_resources(fitter, &form);
	return exg_costs_differ_in(&before, &form.costs, EXG_OCCUPANCY);
}

/* Why the form should not be given these costs, whatever its rows say; or NULL. */
static const char *why_withheld(const struct exg_fit_form *form, const struct exg_costs *costs)
{
	const bool placeholder = exg_class_is_placeholder(form->class);

	if (exg_matches("MOVS[BWLQ] STOS[BWLQ] LODS[BWLQ] SCAS[BWLQ] CMPS[BWLQ] REP_*",
	                exg_opcode_name(form->opcode)))
		return "real code repeats it with a prefix, and then the count sets its time";
	if (placeholder && exg_costs_latency(costs, EXG_NO_OPERAND) == EXG_PLACEHOLDER_LATENCY)
		return "its latency was not measured, and new costs would keep the placeholder of "
		       "100";
	if (placeholder && costs->uops == EXG_PLACEHOLDER_LATENCY)
		return "its uops have only a bound, and new costs would keep the placeholder of "
		       "100";
	for (unsigned i = 0; placeholder && i < costs->hold_count; i++)
		if (costs->holds[i].cycles == EXG_PLACEHOLDER_LATENCY)
			return "its ports were not all measured, and new costs would keep the "
			       "placeholder of 100";
	return NULL;
}

static const char *why_left(const struct exg_fitter *fitter, const struct exg_fit_form *form,
                            const struct exg_fit_evidence *evidence)
{
	static const char *const beyond_the_model[EXG_MODE_COUNT] = {
		[EXG_LATENCY] = "no latency gives this chain, nor a read advance that llvm-mca and "
				"the compiler take alike",
		[EXG_INVERSE_THROUGHPUT] =
			"no whole number of cycles on the model's resources gives this throughput",
		[EXG_UOPS] = "the model has no resources for these ports",
	};
	const struct exg_sample *sample = &evidence->row->sample;
	const char *cause = exg_why_inexpressible(evidence->row, &fitter->tolerance);

	if (form->withheld)
		return form->withheld;
	if (evidence->doubt)
		return evidence->doubt;
	if (cause)
		return cause;
	if (!exg_evidence_is_exact(fitter, evidence))
		return "only a bound was measured";
	if (sample->mode == EXG_LATENCY && !exg_is_whole(sample))
		return "a model has only whole numbers";
	if (exg_aspect_of(evidence) == EXG_OCCUPANCY && is_held_back_by_mixes(fitter, *form))
		return form->mixes.count ? "the model could give this only by holding ports that "
		                           "the core leaves free for other code"
		                         : "nothing shows which ports it holds for that long";
	if (!can_be_fitted_alone(fitter, form, *evidence))
		return beyond_the_model[sample->mode];
	if (evidence->exception || (*sample->variant && sample->speed == EXG_ANY_VALUES))
		return "the model has no predicate that tells this variant from the others";
	return sample->mode == EXG_LATENCY ? "latencies and read advances cannot give both this "
	                                     "chain and the opcode's others"
	                                   : "the same resources cannot give both this and the "
	                                     "opcode's other throughputs and ports";
}

bool exg_fit_allows(const struct exg_case *measured, const struct exg_costs *costs)
{
	const struct exg_fit_form *form = measured->fitted.form;

	return !form || !(exg_mixes_contradict(measured->row->expected.model, form, costs) ||
	                  why_withheld(form, costs));
}

static void record_outcome(const struct exg_fitter *fitter, const struct exg_fit_form *form,
                           const struct exg_fit_evidence *evidence, struct exg_case *item)
{
	const struct exg_retrial unchanged =
		exg_evidence_retrial(fitter, evidence, &form->class->costs);
	const struct exg_retrial changed = exg_evidence_retrial(fitter, evidence, &form->costs);
	const bool is_chain = exg_aspect_of(evidence) == EXG_TIMING;
	/* The gap of a round trip counts in full for the direction that takes it. */
	const bool takes_gap = form->is_helper && is_chain &&
	                       exg_costs_differ_in(&form->costs, &form->class->costs, EXG_TIMING);

	if (exg_disagrees(item->row->verdict) && !takes_gap) {
		item->own_factor = exg_disagrees(unchanged.verdict)
		                           ? exg_factor_off(item->row, unchanged.value)
		                           : 1;
		if (!exg_disagrees(unchanged.verdict))
			item->fitted.blame = is_chain ? EXG_HELPER_COSTS : EXG_ISSUE_WIDTH;
	}
	item->fitted.form = form;
	item->fitted.doubted = evidence->doubt;
	item->fitted.needs_change =
		!is_chain && item->row->verdict == EXG_MATCH && unchanged.verdict != EXG_MATCH;
	item->fitted.expected = changed.value;
	item->fitted.left =
		exg_disagrees(changed.verdict) ? why_left(fitter, form, evidence) : NULL;
}

void exg_conclude(const struct exg_fitter *fitter, struct exg_fit_form *form)
{
	if (!exg_same_costs(&form->costs, &form->class->costs) &&
	    (form->withheld = why_withheld(form, &form->costs)))
		form->costs = form->class->costs;
	EXG_EACH (evidence, &form->evidence)
		if (evidence->item)
			record_outcome(fitter, form, evidence, evidence->item);
}
