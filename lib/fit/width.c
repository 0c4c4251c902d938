/* width.c: the model's issue width, which is the rate of the fastest instructions. */
#include "fit/private.h"

/* How many opcodes must show a wider issue than the model's, or a narrower one. On a wide core,
 * fetching holds back all but a few NOPs. */
enum { FEWEST_FOR_WIDER = 2, FEWEST_FOR_NARROWER = 3, WIDEST = 16 };

/* A narrower issue needs the uops of memory forms to be dispatch slots, so at least this share of
 * those forms must have had theirs measured. */
static const double slots_known = 0.7;

/* The whole number of uops a cycle at which the form runs, or 0. An instruction that the model
 * gives resources may have fewer uops than it says, so it counts as one. */
static unsigned rate_of(const struct exg_fitter *fitter, const struct exg_fit_form *form)
{
	const double uops = form->costs.hold_count ? 1 : form->costs.uops;

	for (size_t i = 0; i < form->evidence.count; i++) {
		const struct exg_sample *sample = &form->evidence.items[i].row->sample;
		const double rate = round(uops / sample->value);

		if (exg_evidence_leads(form, &form->evidence.items[i]) &&
		    sample->mode == EXG_INVERSE_THROUGHPUT && !sample->upper && rate >= 1 &&
		    rate <= WIDEST &&
		    exg_values_agree(&fitter->tolerance, sample->mode, sample->value, uops / rate,
		                     0))
			return (unsigned)rate;
	}
	return 0;
}

static bool slots_are_known(const struct exg_fit_forms *forms)
{
	double all = 0, known = 0;

	EXG_EACH (form, forms) {
		bool has_uops = false;

		EXG_EACH (evidence, &form->evidence)
			has_uops |= evidence->row->sample.mode == EXG_UOPS && !evidence->doubt;
		all += exg_form_trial(form)->fusible > 0;
		known += exg_form_trial(form)->fusible && has_uops;
	}
	return all > 0 && known >= slots_known * all;
}

/* Nothing outruns the issue. But that it is narrower than the model's shows only in forms that no
 * resource holds back. */
static unsigned measured_width(const struct exg_fitter *fitter, const struct exg_fit_forms *forms)
{
	unsigned all[WIDEST + 1] = {0}, portless[WIDEST + 1] = {0}, width = WIDEST;

	EXG_EACH (form, forms) {
		const unsigned rate = rate_of(fitter, form);

		all[rate]++;
		portless[rate] += !form->costs.hold_count;
	}
	while (width && all[width] < FEWEST_FOR_WIDER)
		width--;
	return width > fitter->model->raw.issue_width || portless[width] >= FEWEST_FOR_NARROWER
	               ? width
	               : 0;
}

static bool keeps_every_match(const struct exg_fitter *fitter, const struct exg_fit_forms *forms)
{
	for (size_t i = 0; i < forms->count; i++) {
		struct exg_fit_form form = forms->items[i];

		if (form.costs.hold_count)
			continue;
		exg_fit_resources(fitter, &form);
		if (exg_form_penalty(fitter, &form, EXG_OCCUPANCY, &form.costs) >= EXG_FORBIDDEN)
			return false;
	}
	return true;
}

void exg_fit_width(struct exg_fitter *fitter, const struct exg_fit_forms *forms, bool for_new_model)
{
	const unsigned old = fitter->model->raw.issue_width, width = measured_width(fitter, forms);
	struct exg_fitter tried = *fitter;

	if (!width || width == old || (width < old && !slots_are_known(forms)))
		return;
	tried.model->raw.issue_width = width;
	tried.counts_slots = width < old;
	tried.renamer = width > old ? exg_model_add_renamer(tried.model) : 0;
	if (for_new_model || keeps_every_match(&tried, forms))
		*fitter = tried;
	else
		fitter->model->raw.issue_width = old;
}
