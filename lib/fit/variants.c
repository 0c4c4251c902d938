/* variants.c: fits a form, and divides it by a predicate where one set of costs cannot do. */
#include "fit/private.h"

/* Returns how many cases still disagree. */
static size_t fit_form(const struct exg_fitter *fitter, struct exg_fit_form *form)
{
	size_t count = 0;

	exg_fit_latencies(fitter, form);
	exg_fit_resources(fitter, form);
	EXG_EACH (evidence, &form->evidence)
		count +=
			evidence->item && !evidence->doubt &&
			exg_disagrees(exg_evidence_retrial(fitter, evidence, &form->costs).verdict);
	return count;
}

static bool is_about_address(enum exg_predicate predicate)
{
	return predicate != EXG_SAME_REGISTER && predicate != EXG_SAME_SOURCES;
}

/* A load is measured in every shape only by chains through its address. The rest holds for both
 * sides. */
static void borrow(struct exg_fit_form *side, const struct exg_fit_form *whole)
{
	bool has_mode[EXG_MODE_COUNT] = {false};

	EXG_EACH (own, &side->evidence)
		has_mode[own->row->sample.mode] |= !exg_sample_is_address_chain(&own->row->sample);
	EXG_EACH (lent, &whole->evidence)
		if (!has_mode[lent->row->sample.mode] &&
		    !exg_sample_is_address_chain(&lent->row->sample)) {
			*EXG_PUSH(&side->evidence) = *lent;
			side->evidence.items[side->evidence.count - 1].item = NULL;
		}
}

static struct exg_fit_form side_of(const struct exg_fit_form *whole, enum exg_predicate predicate,
                                   bool negated)
{
	struct exg_fit_form side = {.opcode = whole->opcode,
	                            .class = whole->class,
	                            .when = {predicate, negated},
	                            .exceptional = !is_about_address(predicate) && !negated,
	                            .mixes = whole->mixes,
	                            .costs = whole->class->costs};

	EXG_EACH (evidence, &whole->evidence)
		if (exg_condition_holds(side.when, evidence->row->expected.trial.inst)) {
			*EXG_PUSH(&side.evidence) = *evidence;
			side.exceptional &= evidence->exception;
		}
	if (side.evidence.count && is_about_address(predicate) && exg_form_trial(whole)->loads)
		borrow(&side, whole);
	return side;
}

static bool may_gain(const struct exg_fit_form *form)
{
	EXG_EACH (evidence, &form->evidence)
		if (exg_disagrees(evidence->row->verdict))
			return !form->is_helper && !form->class->mended;
	return false;
}

void exg_fit_variants(const struct exg_fitter *fitter, struct exg_fit_form form,
                      struct exg_fit_forms *fitted)
{
	struct exg_fit_form best[2] = {0};
	size_t fewest = fit_form(fitter, &form), left;

	for (enum exg_predicate predicate = EXG_ALWAYS + 1;
	     predicate < EXG_PREDICATE_COUNT && fewest; predicate++) {
		if (!may_gain(&form) || !exg_predicate_applies(predicate, form.opcode))
			continue;
		struct exg_fit_form sides[2] = {side_of(&form, predicate, false),
		                                side_of(&form, predicate, true)};
		/* Registers that merely happen to be the same are no variant. */
		const bool is_better =
			sides[0].evidence.count && sides[1].evidence.count &&
			(is_about_address(predicate) || sides[0].exceptional) &&
			(left = fit_form(fitter, &sides[0]) + fit_form(fitter, &sides[1])) < fewest;

		free((is_better ? best : sides)[0].evidence.items);
		free((is_better ? best : sides)[1].evidence.items);
		if (is_better) {
			memcpy(best, sides, sizeof best);
			fewest = left;
		}
	}
	*EXG_PUSH(fitted) = best[0].class ? best[0] : form;
	if (best[0].class) {
		*EXG_PUSH(fitted) = best[1];
		free(form.evidence.items);
	}
}
