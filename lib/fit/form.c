/* form.c: gathers the evidence on each form, and scores costs against it. */
#include "fit/private.h"

#include "isa/instruction.h"

/* The penalty for each doubling between value and model: much for a row that disagrees, and for
 * any other only enough to break a tie. */
static const double wrong_by_doubling = 0.5, near_by_doubling = 0.004;
/* The penalty for a chain that passes though a cycle off: more than the edit that mends it. */
static const double cycle_off = 0.06;
/* No row may end up this many doublings further off than it was, whatever the others gain. */
static const double worse = 0.1;
/* A value this near to a whole number counts as that. Chains often lose a quarter or a third of a
 * cycle, so the limit lies clear of those. */
static const double nearly_whole = 0.4;
/* A spread of a cycle or more leaves the whole number open, unless it is under this share. */
static const double steady_share = 0.03;

bool exg_is_evidence(const struct exg_model *model, const struct exg_judged *row)
{
	return row->expected.model == model && exg_has_class(row) && !row->expected.no_verdict &&
	       !exg_sample_flaw(&row->sample);
}

/* Unlike the mark `unstable`, this holds for rows without a verdict, and for ports. */
static bool repeats_agree(const struct exg_case *item, const struct exg_tolerance *tolerance)
{
	const struct exg_judged *median = item->row;

	for (const struct exg_judged *const *row = item->rows; row < item->rows + item->repeats;
	     row++)
		if ((*row)->sample.inferred && median->sample.inferred
		            ? !exg_equal((*row)->sample.ports, median->sample.ports)
		            : (*row)->expected.ports.used != median->expected.ports.used)
			return false;
	return !item->unstable && !exg_repeats_differ(item, tolerance);
}

static struct exg_fit_evidence guard_for(const struct exg_judged *row)
{
	return (struct exg_fit_evidence){NULL, row, row->expected.helper_excess,
	                                 "its repeats do not agree",
	                                 exg_sample_is_exception(&row->sample)};
}

/* The median leads. The lowest and the highest repeats that match guard those between them. */
static void add_case(struct exg_fit_form *form, struct exg_case *item,
                     const struct exg_tolerance *tolerance)
{
	struct exg_fit_evidence *median = EXG_PUSH(&form->evidence);
	const struct exg_judged *lowest = NULL, *highest = NULL;

	*median = guard_for(item->row);
	median->item = item;
	if (repeats_agree(item, tolerance))
		median->doubt = NULL;
	for (size_t i = 0; i < item->repeats; i++)
		if (item->rows[i]->verdict == EXG_MATCH) {
			highest = item->rows[i];
			lowest = lowest ? lowest : highest;
		}
	if (lowest && lowest != item->row)
		*EXG_PUSH(&form->evidence) = guard_for(lowest);
	if (highest != lowest && highest != item->row)
		*EXG_PUSH(&form->evidence) = guard_for(highest);
}

static bool is_variant_for_exceptions(const struct exg_fit_form *form)
{
	const struct exg_opcode_info *info = &exg_opcode_get(form->opcode)->info;

	for (size_t i = 0; i < form->evidence.count; i++)
		if (!form->evidence.items[i].exception)
			return false;
	return form->class->id != info->sched_class;
}

struct exg_fit_forms exg_forms_gather(const struct exg_model *model, struct exg_case *cases,
                                      size_t count, const struct exg_tolerance *tolerance)
{
	struct exg_fit_forms forms = {0};
	struct exg_fit_form *form = NULL;

	for (struct exg_case *item = cases; item < cases + count; item++) {
		const struct exg_class *class = item->row->expected.class;
		const unsigned opcode = item->row->sample.opcode_number;

		if (!exg_is_evidence(model, item->row))
			continue;
		if (!form || form->opcode != opcode || form->class->identity != class->identity) {
			form = EXG_PUSH(&forms);
			*form = (struct exg_fit_form){
				.opcode = opcode, .class = class, .costs = class->costs};
		}
		add_case(form, item, tolerance);
	}
	for (size_t i = 0; i < forms.count; i++)
		forms.items[i].exceptional = is_variant_for_exceptions(&forms.items[i]);
	exg_mixes_read(model, &forms);
	return forms;
}

bool exg_evidence_leads(const struct exg_fit_form *form, const struct exg_fit_evidence *evidence)
{
	return !evidence->doubt && (form->exceptional || !evidence->exception) &&
	       !(evidence->row->expected.trial.hazards & EXG_UNJUDGED);
}

/* A bound of one cycle or uop leaves no choice. */
bool exg_evidence_is_exact(const struct exg_fitter *fitter, const struct exg_fit_evidence *evidence)
{
	const struct exg_sample *sample = &evidence->row->sample;

	if (!exg_is_bound(evidence->row))
		return true;
	if (sample->mode != EXG_INVERSE_THROUGHPUT && sample->value < 1.5)
		return true;
	return !isnan(sample->floor) &&
	       exg_values_agree(&fitter->tolerance, sample->mode, sample->floor, sample->value, 0);
}

/* A chain that is sometimes faster, as among NOPs, is so in one sweep and not in the next. */
static double usual_value(const struct exg_sample *sample)
{
	return sample->mode == EXG_LATENCY && sample->speeds[1] > 0 ? sample->speeds[1]
	                                                            : sample->value;
}

double exg_evidence_value(const struct exg_fit_evidence *evidence)
{
	return usual_value(&evidence->row->sample) - evidence->helper_excess;
}

struct exg_retrial exg_evidence_retrial(const struct exg_fitter *fitter,
                                        const struct exg_fit_evidence *evidence,
                                        const struct exg_costs *costs)
{
	return exg_judge_again(evidence->row, fitter->model, costs, evidence->helper_excess,
	                       &fitter->tolerance);
}

bool exg_is_whole(const struct exg_sample *sample)
{
	const double value = usual_value(sample),
		     spread = sample->speeds[1] > 0 ? 0 : sample->spread;

	return sample->mode != EXG_INVERSE_THROUGHPUT &&
	       fabs(value - round(value)) < nearly_whole && spread < fmax(1, steady_share * value);
}

/* Latencies and uops are compared as the whole numbers that a model can hold, so that noise does
 * not choose between two costs that are equally far off. */
static double doublings(const struct exg_sample *sample, double expected)
{
	const double value = exg_is_whole(sample) ? round(usual_value(sample)) : sample->value;

	return isnan(value) ? 0 : log2(exg_values_factor(sample->mode, value, expected));
}

/* A verdict forgives a row's spread, which differs from sweep to sweep, so among costs that it
 * accepts the nearest should win. Where the values decide the time, that is the slow case's. */
static double near_miss_penalty(const struct exg_sample *sample, double expected)
{
	const double excess = expected - usual_value(sample);

	if (sample->speed == EXG_FAST_VALUES)
		return 0;
	if (sample->speed == EXG_ANY_VALUES && sample->upper && excess <= 0)
		return 0;
	if (sample->speed == EXG_ANY_VALUES && sample->mode == EXG_LATENCY && fabs(excess) > 0.75)
		return cycle_off;
	return near_by_doubling * doublings(sample, expected);
}

static bool should_be_fused(const struct exg_fitter *fitter, const struct exg_sample *sample,
                            double uops)
{
	return fitter->counts_slots && sample->mode == EXG_UOPS && uops > round(sample->value);
}

double exg_evidence_penalty(const struct exg_fitter *fitter, const struct exg_fit_form *form,
                            const struct exg_fit_evidence *evidence, const struct exg_costs *costs)
{
	const struct exg_sample *sample = &evidence->row->sample;
	const struct exg_retrial expected = exg_evidence_retrial(fitter, evidence, costs);
	const enum exg_verdict verdict = expected.verdict;
	double penalty;

	if (evidence->row->verdict == EXG_MATCH && verdict != EXG_MATCH)
		return EXG_FORBIDDEN;
	if (!exg_evidence_leads(form, evidence))
		return 0;
	penalty = should_be_fused(fitter, sample, expected.value) ? 2 * EXG_WORTH_A_CHANGE : 0;
	if (!exg_disagrees(verdict))
		return penalty + near_miss_penalty(sample, expected.value);
	if (exg_costs_differ_in(costs, &form->class->costs, exg_aspect_of(evidence)) &&
	    doublings(sample, expected.value) >
	            doublings(sample, evidence->row->expected.value) + worse)
		return EXG_FORBIDDEN;
	if (expected.ports_differ) /* they count even beside a wrong number */
		penalty += 2 * EXG_WORTH_A_CHANGE;
	return penalty + 1 + wrong_by_doubling * doublings(sample, expected.value);
}

double exg_form_penalty(const struct exg_fitter *fitter, const struct exg_fit_form *form,
                        enum exg_aspect aspect, const struct exg_costs *costs)
{
	double penalty = 0;

	if (aspect == EXG_OCCUPANCY && exg_mixes_contradict(fitter->model, form, costs))
		penalty = EXG_FORBIDDEN;
	for (size_t i = 0; i < form->evidence.count; i++)
		if (exg_aspect_of(&form->evidence.items[i]) == aspect)
			penalty +=
				exg_evidence_penalty(fitter, form, &form->evidence.items[i], costs);
	return penalty;
}

bool exg_costs_differ_in(const struct exg_costs *a, const struct exg_costs *b,
                         enum exg_aspect aspect)
{
	return exg_costs_differences(a, b) &
	       (aspect == EXG_TIMING ? EXG_COST_LATENCY | EXG_COST_ADVANCES
	                             : EXG_COST_UOPS | EXG_COST_RESOURCES);
}
