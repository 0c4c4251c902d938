/* fit.c: runs the steps of a fit, and gathers the forms that change alike. */
#include "fit/private.h"

#include "isa/instruction.h"
#include <fnmatch.h>

bool exg_is_chosen(const char *patterns, const char *name)
{
	bool chosen = !patterns;

	for (; !chosen && *patterns; patterns += *patterns == ',') {
		char *pattern = exg_strndup(patterns, strcspn(patterns, ","));

		chosen = fnmatch(pattern, name, FNM_CASEFOLD) == 0;
		patterns += strlen(pattern);
		free(pattern);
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
	struct exg_fitted_opcode fitted = {
		.opcode = form->opcode,
		.class = form->class,
		.example = form->evidence.items[0].row->expected.trial.inst,
		.cases = exg_alloc(form->evidence.count, sizeof(struct exg_case *))};
	double error = 0;

	for (size_t i = 0; i < form->evidence.count; i++) {
		struct exg_case *item = form->evidence.items[i].item;

		if (!item)
			continue;
		fitted.cases[fitted.case_count++] = item;
		if (exg_evidence_leads(form, &form->evidence.items[i]))
			error = fmax(error, exg_case_error(item));
	}
	fitted.impact = exg_impact(weights, form->opcode, error);
	return fitted;
}

static char *caveat_on(const struct exg_model *model, const struct exg_fit_form *form)
{
	struct exg_buffer text = {0};

	for (size_t i = 0; i < form->evidence.count && !text.length; i++) {
		const struct exg_trial *trial = &form->evidence.items[i].row->expected.trial;

		if (trial->helper && trial->plain_crossing &&
		    exg_costs_differ_in(&form->costs, &form->class->costs, EXG_TIMING))
			exg_buffer_printf(&text,
			                  "only the round trip with %s can be timed, so the sum of "
			                  "the two is measured and its division is not",
			                  exg_opcode_name(trial->helper->opcode));
	}
	return text.length ? text.data : exg_mixes_trade(model, form);
}

static void write_change_key(const struct exg_fit_form *form, struct exg_buffer *key)
{
	const struct exg_opcode_info *info = &exg_opcode_get(form->opcode)->info;

	exg_buffer_clear(key);
	if (form->class->id != info->sched_class)
		exg_buffer_printf(key, "%zu ", form->class->identity);
	exg_buffer_puts(key, exg_condition_name(form->when));
	exg_buffer_add(key, &form->class->costs, sizeof form->costs);
	exg_buffer_add(key, &form->costs, sizeof form->costs);
}

/* The forms of a class stand together, so a class is whole if each went where the one before did.
 */
static void mark_whole_classes(struct exg_fit *fit, const struct exg_fit_forms *forms,
                               const size_t *numbers)
{
	for (size_t i = 1; i < forms->count; i++) {
		if (forms->items[i].class->identity != forms->items[i - 1].class->identity ||
		    numbers[i] == numbers[i - 1])
			continue;
		for (size_t k = i - 1; k <= i; k++)
			if (numbers[k])
				fit->changes.items[numbers[k] - 1].whole_class = false;
	}
}

static void gather_changes(struct exg_fit *fit, const struct exg_fit_forms *forms,
                           const struct exg_fit_options *options)
{
	size_t *numbers = exg_alloc(forms->count, sizeof *numbers); /* of their changes, from 1 */
	struct exg_buffer key = {0};
	struct exg_map keys = {0};

	for (size_t i = 0; i < forms->count; i++) {
		const struct exg_fit_form *form = &forms->items[i];
		struct exg_change *change;
		size_t number;

		if (!exg_costs_differences(&form->costs, &form->class->costs) ||
		    !exg_is_chosen(options->opcodes, exg_opcode_name(form->opcode)) ||
		    !exg_is_chosen(options->classes, form->class->name))
			continue;
		write_change_key(form, &key);
		number = exg_map_add(&keys, key.data, key.length);
		numbers[i] = number + 1;
		if (number >= fit->changes.count)
			*EXG_PUSH(&fit->changes) = (struct exg_change){
				.when = form->when, .costs = form->costs, .whole_class = true};
		change = &fit->changes.items[number];
		if (!change->caveat)
			change->caveat = caveat_on(fit->model, form);
		*EXG_PUSH(&change->opcodes) = describe_form(form, options->weights);
		change->impact += change->opcodes.items[change->opcodes.count - 1].impact;
	}
	if (fit->changes.count)
		mark_whole_classes(fit, forms, numbers);
	exg_buffer_free(&key);
	exg_map_free(&keys);
	free(numbers);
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
	return EXG_COMPARE(a->opcodes.items[0].cases[0], b->opcodes.items[0].cases[0]);
}

static void free_change(struct exg_change *change)
{
	for (size_t i = 0; i < change->opcodes.count; i++)
		free(change->opcodes.items[i].cases);
	free(change->opcodes.items);
	free(change->title);
	free(change->summary);
	free(change->caveat);
}

static void rank_changes(struct exg_fit *fit, size_t top)
{
	for (size_t i = 0; i < fit->changes.count; i++) {
		struct exg_change *change = &fit->changes.items[i];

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

static void finish_change(const struct exg_model *model, struct exg_change *change)
{
	for (size_t i = 0; i < change->opcodes.count; i++)
		for (size_t k = 0; k < change->opcodes.items[i].case_count; k++) {
			change->opcodes.items[i].cases[k]->fitted.change = change;
			change->goes_with_width |=
				change->opcodes.items[i].cases[k]->fitted.needs_change;
		}
	change->title = exg_word_title(change);
	change->summary = exg_word_summary(model, change);
}

struct exg_fit exg_fit(struct exg_model *model, struct exg_case *cases, size_t count,
                       const struct exg_fit_options *options)
{
	struct exg_ports_cache ports = {0};
	struct exg_fitter fitter = {
		.model = model, .tolerance = options->tolerance, .ports = &ports};
	const unsigned llvm_width = model->raw.issue_width;
	struct exg_fit_forms forms, fitted = {0};
	struct exg_fit fit = {.model = model};

	exg_fit_ports(model, cases, count);
	forms = exg_forms_gather(model, cases, count, &options->tolerance);
	exg_compare_peers(&fitter, &forms);
	if (exg_fit_is_whole(options) || options->for_new_model)
		exg_fit_width(&fitter, &forms, options->for_new_model);
	fit.issue_width = fitter.model->raw.issue_width;
	exg_fit_round_trips(&fitter, &forms);
	for (size_t i = 0; i < forms.count; i++)
		exg_fit_variants(&fitter, forms.items[i], &fitted);
	free(forms.items);
	for (size_t i = 0; i < fitted.count; i++) {
		struct exg_fit_form *form = &fitted.items[i];

		if (exg_costs_differences(&form->costs, &form->class->costs))
			form->withheld = exg_why_withheld(form, &form->costs);
		if (form->withheld)
			form->costs = form->class->costs;
		exg_record_outcomes(&fitter, form);
	}
	gather_changes(&fit, &fitted, options);
	fit.forms = exg_alloc(1, sizeof *fit.forms);
	*fit.forms = fitted;
	rank_changes(&fit, options->top);
	for (size_t i = 0; i < fit.changes.count; i++)
		finish_change(fitter.model, &fit.changes.items[i]);
	model->raw.issue_width = llvm_width;
	EXG_EACH (row, &fitter.rows)
		free(*row);
	free(fitter.rows.items);
	exg_ports_cache_free(&ports);
	return fit;
}

void exg_fit_free(struct exg_fit *fit)
{
	for (size_t i = 0; i < fit->changes.count; i++)
		free_change(&fit->changes.items[i]);
	free(fit->changes.items);
	exg_forms_free(fit->forms);
	free(fit->forms);
}

bool exg_fit_allows(const struct exg_case *measured, const struct exg_costs *costs)
{
	const struct exg_fit_form *form = measured->fitted.form;

	return !form || !(exg_mixes_contradict(measured->row->expected.model, form, costs) ||
	                  exg_why_withheld(form, costs));
}
