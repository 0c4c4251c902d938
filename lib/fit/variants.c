/* variants.c: fits a form, and divides it by a predicate where one set of costs cannot do. */
#include "fit/private.h"

struct division {
	struct exg_fit_form sides[2];
	size_t disagreements;
};

static void fit_form(const struct exg_fitter *fitter, struct exg_fit_form *form)
{
	exg_fit_latencies(fitter, form);
	exg_fit_resources(fitter, form);
}

static size_t count_disagreements(const struct exg_fitter *fitter, const struct exg_fit_form *form)
{
	size_t count = 0;

	for (size_t i = 0; i < form->evidence.count; i++) {
		const struct exg_fit_evidence *evidence = &form->evidence.items[i];

		count +=
			evidence->item && !evidence->doubt &&
			exg_disagrees(exg_evidence_retrial(fitter, evidence, &form->costs).verdict);
	}
	return count;
}

static bool is_about_address(enum exg_predicate predicate)
{
	return predicate != EXG_SAME_REGISTER && predicate != EXG_SAME_SOURCES;
}

/* Only chains through the address are measured in every shape. The rest holds for both sides. */
static void borrow(struct exg_fit_form *side, const struct exg_fit_form *whole)
{
	bool has_mode[EXG_MODE_COUNT] = {false};

	for (size_t i = 0; i < side->evidence.count; i++)
		if (!exg_sample_is_address_chain(&side->evidence.items[i].row->sample))
			has_mode[side->evidence.items[i].row->sample.mode] = true;
	for (size_t i = 0; i < whole->evidence.count; i++) {
		struct exg_fit_evidence lent = whole->evidence.items[i];

		lent.item = NULL;
		if (!has_mode[lent.row->sample.mode] &&
		    !exg_sample_is_address_chain(&lent.row->sample) &&
		    whole->evidence.items[i].row->expected.trial.loads)
			*EXG_PUSH(&side->evidence) = lent;
	}
}

static struct exg_fit_form side_of(const struct exg_fit_form *whole, struct exg_condition when)
{
	struct exg_fit_form side = {.opcode = whole->opcode,
	                            .class = whole->class,
	                            .when = when,
	                            .exceptional = true,
	                            .mixes = whole->mixes,
	                            .costs = whole->class->costs};

	for (size_t i = 0; i < whole->evidence.count; i++)
		if (exg_condition_holds(when, whole->evidence.items[i].row->expected.trial.inst)) {
			*EXG_PUSH(&side.evidence) = whole->evidence.items[i];
			side.exceptional &= whole->evidence.items[i].exception;
		}
	side.exceptional &= !is_about_address(when.predicate) && !when.negated;
	return side;
}

/* Registers that merely happen to be the same are no variant. */
static bool can_divide(const struct division *division, enum exg_predicate predicate)
{
	return division->sides[0].evidence.count && division->sides[1].evidence.count &&
	       (is_about_address(predicate) || division->sides[0].exceptional);
}

static void free_division(struct division *division)
{
	free(division->sides[0].evidence.items);
	free(division->sides[1].evidence.items);
}

static void try_predicate(const struct exg_fitter *fitter, const struct exg_fit_form *whole,
                          enum exg_predicate predicate, struct division *best)
{
	struct division division = {{side_of(whole, (struct exg_condition){predicate, false}),
	                             side_of(whole, (struct exg_condition){predicate, true})},
	                            0};

	if (!can_divide(&division, predicate)) {
		free_division(&division);
		return;
	}
	for (struct exg_fit_form *side = division.sides; side < division.sides + 2; side++) {
		if (is_about_address(predicate))
			borrow(side, whole);
		fit_form(fitter, side);
		division.disagreements += count_disagreements(fitter, side);
	}
	if (division.disagreements >= best->disagreements) {
		free_division(&division);
		return;
	}
	free_division(best);
	*best = division;
}

static bool may_gain(const struct exg_fit_form *form)
{
	for (size_t i = 0; i < form->evidence.count; i++)
		if (exg_disagrees(form->evidence.items[i].row->verdict))
			return !form->is_helper && !form->class->mended;
	return false;
}

void exg_fit_variants(const struct exg_fitter *fitter, struct exg_fit_form form,
                      struct exg_fit_forms *fitted)
{
	struct division best = {.disagreements = 0};

	fit_form(fitter, &form);
	if (may_gain(&form))
		best.disagreements = count_disagreements(fitter, &form);
	for (enum exg_predicate predicate = EXG_ALWAYS + 1;
	     predicate < EXG_PREDICATE_COUNT && best.disagreements; predicate++)
		if (exg_predicate_applies(predicate, form.opcode))
			try_predicate(fitter, &form, predicate, &best);
	if (!best.sides[0].class) {
		*EXG_PUSH(fitted) = form;
		return;
	}
	*EXG_PUSH(fitted) = best.sides[0];
	*EXG_PUSH(fitted) = best.sides[1];
	free(form.evidence.items);
}
