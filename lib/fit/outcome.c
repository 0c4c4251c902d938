#include "fit/outcome.h"

#include "fit/occupancy.h"
#include "fit/timing.h"

static bool can_be_fitted_alone(const struct exg_fitter *fitter, const struct exg_fit_form *form,
                                struct exg_evidence evidence)
{
	struct exg_fit_form alone = {.opcode = form->opcode,
	                             .class = form->class,
	                             .evidence = {&evidence, 1, 1},
	                             .exceptional = true,
	                             .costs = form->class->costs};

	(exg_aspect_of(&evidence) == EXG_TIMING ? exg_fit_timing : exg_fit_occupancy)(fitter,
	                                                                              &alone);
	return exg_form_penalty(fitter, &alone, exg_aspect_of(&evidence), &alone.costs) < 1;
}

static const char *why_left(const struct exg_fitter *fitter, const struct exg_fit_form *form,
                            const struct exg_evidence *evidence)
{
	static const char *const beyond_the_model[EXG_MODE_COUNT] = {
		[EXG_LATENCY] = "no latency or read advance gives this chain",
		[EXG_INVERSE_THROUGHPUT] =
			"no whole number of cycles on the model's resources gives this throughput",
		[EXG_UOPS] = "the model has no resources for these ports",
	};
	const struct exg_sample *sample = &evidence->row->sample;
	const char *cause = exg_why_inexpressible(evidence->row, &fitter->tolerance);

	if (evidence->role == EXG_GUARD)
		return "its repeats do not agree";
	if (evidence->role == EXG_BOUND)
		return "the fault may be its helper's, whose own rows are not among these";
	if (cause)
		return cause;
	if (!can_be_fitted_alone(fitter, form, *evidence))
		return beyond_the_model[sample->mode];
	if (evidence->exception || (*sample->variant && sample->speed == EXG_ANY_VALUES))
		return "the model has no predicate that tells this variant from the others";
	return sample->mode == EXG_LATENCY ? "latencies and read advances cannot give both this "
	                                     "chain and the opcode's others"
	                                   : "the same resources cannot give both this and the "
	                                     "opcode's other throughputs and ports";
}

void exg_record_outcomes(const struct exg_fitter *fitter, const struct exg_fit_form *form)
{
	struct exg_class *mended =
		exg_costs_differences(&form->costs, &form->class->costs)
			? exg_class_with_costs(fitter->model, form->class, &form->costs)
			: NULL;

	for (size_t i = 0; i < form->evidence.count; i++) {
		const struct exg_evidence *evidence = &form->evidence.items[i];
		struct exg_case *item = evidence->item;
		struct exg_prediction expected;
		enum exg_verdict verdict;

		if (!item)
			continue;
		verdict = exg_evidence_verdict(fitter, evidence, form->class, &expected);
		if (form->is_helper && exg_aspect_of(evidence) == EXG_TIMING &&
		    exg_costs_differ_in(&form->costs, &form->class->costs, EXG_TIMING))
			item->own_factor = item->factor;
		else
			item->own_factor = exg_disagrees(verdict)
			                           ? exg_factor_off(item->row, expected.value)
			                           : 1;
		if (exg_disagrees(item->row->verdict) && !exg_disagrees(verdict) &&
		    item->own_factor == 1)
			item->fitted.blame = exg_aspect_of(evidence) == EXG_TIMING
			                             ? EXG_HELPER_COSTS
			                             : EXG_ISSUE_WIDTH;
		if (mended)
			verdict = exg_evidence_verdict(fitter, evidence, mended, &expected);
		item->fitted.expected = expected.value;
		item->fitted.left =
			exg_disagrees(verdict) ? why_left(fitter, form, evidence) : NULL;
	}
	exg_class_free(mended);
}
