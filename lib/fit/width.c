/* width.c: the model's issue width, which sets the pace of what needs no resource. */
#include "fit/private.h"

#include <math.h>

enum { FEWEST_OPCODES = 3, WIDEST = 16 };

/* A narrower issue needs the uops of memory forms to be dispatch slots, so at least this share of
 * those forms must have had theirs measured. */
static const double slots_known = 0.7;

/* The uops a cycle at which a form without resources runs, or 0. */
static unsigned rate_of(const struct exg_fitter *fitter, const struct exg_fit_form *form)
{
	for (size_t i = 0; i < form->evidence.count && !form->costs.hold_count; i++) {
		const struct exg_sample *sample = &form->evidence.items[i].row->sample;
		const double rate = round(form->costs.uops / sample->value);

		if (exg_evidence_leads(form, &form->evidence.items[i]) &&
		    sample->mode == EXG_INVERSE_THROUGHPUT && !sample->upper && rate >= 1 &&
		    rate <= WIDEST &&
		    exg_values_agree(&fitter->tolerance, sample->mode, sample->value,
		                     form->costs.uops / rate, 0))
			return (unsigned)rate;
	}
	return 0;
}

static bool has_row(const struct exg_fit_form *form, enum exg_mode mode)
{
	for (size_t i = 0; i < form->evidence.count; i++)
		if (form->evidence.items[i].row->sample.mode == mode &&
		    form->evidence.items[i].role == EXG_TARGET)
			return true;
	return false;
}

static bool slots_are_known(const struct exg_fit_forms *forms)
{
	double all = 0, known = 0;

	for (const struct exg_fit_form *form = forms->items; form < forms->items + forms->count;
	     form++)
		if (form->evidence.items[0].row->expected.trial.fusible) {
			all++;
			known += has_row(form, EXG_UOPS);
		}
	return all > 0 && known >= slots_known * all;
}

/* Narrower parts of the core may slow some such forms, but none outruns the issue. */
static unsigned measured_width(const struct exg_fitter *fitter, const struct exg_fit_forms *forms)
{
	unsigned opcodes[WIDEST + 1] = {0}, width = WIDEST;

	for (size_t i = 0; i < forms->count; i++)
		opcodes[rate_of(fitter, &forms->items[i])]++;
	while (width && opcodes[width] < FEWEST_OPCODES)
		width--;
	return width;
}

/* Some throughput shows that more than this many instructions a cycle can issue. */
static bool is_outrun(const struct exg_fitter *fitter, const struct exg_fit_forms *forms,
                      unsigned width)
{
	unsigned faster = 0;

	for (const struct exg_fit_form *form = forms->items; form < forms->items + forms->count;
	     form++)
		for (size_t i = 0; i < form->evidence.count; i++) {
			const struct exg_sample *sample = &form->evidence.items[i].row->sample;

			faster += sample->mode == EXG_INVERSE_THROUGHPUT &&
			          sample->value < 1.0 / width &&
			          !exg_values_agree(&fitter->tolerance, sample->mode, sample->value,
			                            1.0 / width, 0);
		}
	return faster >= FEWEST_OPCODES;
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

void exg_fit_width(struct exg_fitter *fitter, const struct exg_fit_forms *forms)
{
	const unsigned old = fitter->model->raw.issue_width, width = measured_width(fitter, forms);

	if (!width || width == old ||
	    (width < old && (!slots_are_known(forms) || is_outrun(fitter, forms, width))))
		return;
	fitter->model->raw.issue_width = width;
	fitter->counts_slots = width < old;
	if (keeps_every_match(fitter, forms))
		return;
	fitter->model->raw.issue_width = old;
	fitter->counts_slots = false;
}
