/* fit.c: runs the steps of a fit, and gathers the forms that change alike. */
#include "fit/private.h"

#include "isa/instruction.h"
#include <fnmatch.h>

bool exg_is_chosen(const char *patterns, const char *name)
{
	bool chosen = !patterns;

	for (; !chosen && *patterns; patterns += *patterns == ',') {
		EXG_AUTOFREE char *pattern = exg_strndup(patterns, strcspn(patterns, ","));

		chosen = fnmatch(pattern, name, FNM_CASEFOLD) == 0;
		patterns += strlen(pattern);
	}
	return chosen;
}

bool exg_fit_check_choice(const struct exg_cases *cases, const struct exg_fit_options *options,
                          struct exg_error *error)
{
	bool has_opcode = false;

	for (size_t i = 0; i < cases->count; i++) {
		const struct exg_judged *row = cases->items[i].row;

		if (!exg_is_chosen(options->opcodes, row->sample.opcode))
			continue;
		if (exg_is_chosen(options->classes, row->expected.class->name))
			return true;
		has_opcode = true;
	}
	if (!has_opcode && options->opcodes)
		return exg_fail(error, "no `ok` row has an opcode that matches '%.200s'",
		                options->opcodes);
	return !options->classes ||
	       exg_fail(error,
	                "no `ok` row%s has a scheduling class that matches '%.200s'; exg-report "
	                "shows each row's",
	                options->opcodes ? " of those opcodes" : "", options->classes);
}

static struct exg_fitted_opcode describe_form(const struct exg_fit_form *form,
                                              const struct exg_weights *weights)
{
	struct exg_fitted_opcode fitted = {form->opcode, form->class,
	                                   .example = exg_form_trial(form)->inst};
	double error = 0;

	EXG_EACH (evidence, &form->evidence) {
		if (evidence->item)
			*EXG_PUSH(&fitted.cases) = evidence->item;
		if (evidence->item && exg_evidence_leads(form, evidence))
			error = fmax(error, exg_case_error(evidence->item));
	}
	fitted.impact = exg_impact(weights, form->opcode, error);
	return fitted;
}

static const char *caveat_on(struct exg_fit *fit, const struct exg_fit_form *form)
{
	EXG_SCOPED(buffer) trade = {0};

	EXG_EACH (evidence, &form->evidence)
		if (evidence->row->expected.trial.plain_crossing &&
		    exg_costs_differ_in(&form->costs, &form->class->costs, EXG_TIMING))
			return exg_pooled_format(
				&fit->pool,
				"only the round trip with %s can be timed, so the sum of "
				"the two is measured and its division is not",
				exg_opcode_name(evidence->row->expected.trial.helper->opcode));
	exg_mixes_trade(fit->model, form, &trade);
	return trade.length ? exg_pooled(&fit->pool, trade.data) : NULL;
}

/* Adds the form to the change that has its old and new costs. Returns that one's number, from 1. */
static size_t add_to_change(struct exg_fit *fit, struct exg_map *keys,
                            const struct exg_fit_form *form, const struct exg_weights *weights)
{
	const struct exg_fitted_opcode fitted = describe_form(form, weights);
	EXG_SCOPED(buffer) key = {0};
	struct exg_change *change;
	size_t number;

	if (form->class->id != exg_opcode_get(form->opcode)->info.sched_class)
		exg_buffer_printf(&key, "%zu ", form->class->identity);
	exg_buffer_puts(&key, exg_condition_name(form->when));
	exg_buffer_add(&key, &form->class->costs, sizeof form->costs);
	exg_buffer_add(&key, &form->costs, sizeof form->costs);
	if ((number = exg_map_add(keys, key.data, key.length)) >= fit->changes.count)
		*EXG_PUSH(&fit->changes) = (struct exg_change){
			.when = form->when, .costs = form->costs, .whole_class = true};
	change = &fit->changes.items[number];
	if (!change->caveat)
		change->caveat = caveat_on(fit, form);
	*EXG_PUSH(&change->opcodes) = fitted;
	change->impact += fitted.impact;
	return number + 1;
}

/* The forms of a class stand together, so it is whole if each goes where the one before did. */
static void gather_changes(struct exg_fit *fit, const struct exg_fit_options *options)
{
	EXG_SCOPED(map) keys = {0};
	size_t before = 0;

	EXG_EACH (form, fit->forms) {
		const bool changes =
			!exg_same_costs(&form->costs, &form->class->costs) &&
			exg_is_chosen(options->opcodes, exg_opcode_name(form->opcode)) &&
			exg_is_chosen(options->classes, form->class->name);
		const size_t number =
			changes ? add_to_change(fit, &keys, form, options->weights) : 0;
		const bool divides = number != before && form > fit->forms->items &&
		                     form->class->identity == form[-1].class->identity;

		if (divides && before)
			fit->changes.items[before - 1].whole_class = false;
		if (divides && number)
			fit->changes.items[number - 1].whole_class = false;
		before = number;
	}
}

static int weightiest_opcode_first(const void *left, const void *right)
{
	const struct exg_fitted_opcode *a = left, *b = right;

	return a->impact != b->impact ? EXG_COMPARE(b->impact, a->impact)
	                              : EXG_COMPARE(a->opcode, b->opcode);
}

static int weightiest_change_first(const void *left, const void *right)
{
	const struct exg_change *a = left, *b = right;

	if (a->impact != b->impact)
		return EXG_COMPARE(b->impact, a->impact);
	return EXG_COMPARE(a->opcodes.items[0].cases.items[0], b->opcodes.items[0].cases.items[0]);
}

static void free_change(struct exg_change *change)
{
	EXG_EACH (fitted, &change->opcodes)
		free(fitted->cases.items);
	free(change->opcodes.items);
}

static void rank_changes(struct exg_fit *fit, size_t top)
{
	EXG_EACH (change, &fit->changes) {
		qsort(change->opcodes.items, change->opcodes.count, sizeof *change->opcodes.items,
		      weightiest_opcode_first);
		change->class = change->opcodes.items[0].class;
	}
	if (fit->changes.count)
		qsort(fit->changes.items, fit->changes.count, sizeof *fit->changes.items,
		      weightiest_change_first);
	while (top && fit->changes.count > top)
		free_change(&fit->changes.items[--fit->changes.count]);
}

static void finish_change(struct exg_fit *fit, struct exg_change *change)
{
	EXG_SCOPED(buffer) text = {0};

	EXG_EACH (fitted, &change->opcodes)
		EXG_EACH (item, &fitted->cases) {
			(*item)->fitted.change = change;
			change->goes_with_width |= (*item)->fitted.needs_change;
		}
	exg_word_title(change, &text);
	change->title = exg_pooled(&fit->pool, text.data);
	exg_buffer_clear(&text);
	exg_word_summary(fit->model, change, &text);
	change->summary = exg_pooled(&fit->pool, text.data);
}

struct exg_fit exg_fit(struct exg_model *model, struct exg_case *cases, size_t count,
                       const struct exg_fit_options *options)
{
	const unsigned llvm_width = model->raw.issue_width;
	EXG_SCOPED(ports_cache) ports = {0};
	struct exg_fit fit = {.model = model, .forms = exg_alloc(1, sizeof *fit.forms)};
	struct exg_fitter fitter = {model, options->tolerance, .ports = &ports, .pool = &fit.pool};

	exg_fit_ports(model, cases, count);
	EXG_AUTOFREE struct exg_fit_forms forms =
		exg_forms_gather(model, cases, count, &options->tolerance);

	exg_compare_peers(&fitter, &forms);
	if (exg_fit_is_whole(options) || options->for_new_model)
		exg_fit_width(&fitter, &forms, options->for_new_model);
	exg_fit_round_trips(&fitter, &forms);
	EXG_EACH (form, &forms)
		exg_fit_variants(&fitter, *form, fit.forms);
	EXG_EACH (form, fit.forms)
		exg_conclude(&fitter, form);
	gather_changes(&fit, options);
	rank_changes(&fit, options->top);
	EXG_EACH (change, &fit.changes)
		finish_change(&fit, change);
	fit.issue_width = model->raw.issue_width;
	model->raw.issue_width = llvm_width;
	return fit;
}

void exg_fit_free(struct exg_fit *fit)
{
	EXG_EACH (change, &fit->changes)
		free_change(change);
	free(fit->changes.items);
	EXG_EACH (form, fit->forms)
		free(form->evidence.items);
	free(fit->forms->items);
	exg_map_free(&fit->pool);
	free(fit->forms);
}
