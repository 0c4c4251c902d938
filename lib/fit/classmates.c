#include "fit/classmates.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

enum { MOST_PROPOSALS_TRIED = 3 };

/* Differences in the penalty below this are ties. */
static const double as_good = 0.01;

/* What some forms of one kind have come to, in one aspect. */
struct proposal {
	const struct exg_fit_form *form;
	size_t kind, forms;
	bool disputed;
};

struct proposals {
	struct exg_map keys, kinds;
	struct proposal *items;
	size_t count, capacity;
};

static bool is_changed(const struct exg_fit_form *form, enum exg_aspect aspect)
{
	return exg_costs_differ_in(&form->costs, &form->class->costs, aspect);
}

/* Reads and writes go by their numbers, so timing carries over only between like operands. */
static void write_kind(const struct exg_fit_form *form, enum exg_aspect aspect,
                       struct exg_buffer *key)
{
	struct exg_opcode_info info;

	exg_opcode_describe(form->opcode, &info);
	exg_buffer_clear(key);
	exg_buffer_printf(key, "%zu %d %d ", form->class->identity, form->when.predicate,
	                  form->when.negated);
	if (aspect == EXG_TIMING)
		exg_buffer_printf(key, "%u %u %d %u %u ", info.operand_count, info.def_count,
		                  info.memory_operand, info.implicit_use_count,
		                  info.implicit_def_count);
}

/* "ADD" of ADD32mr, and "LOCK_ADD" of LOCK_ADD32mr. */
static void write_mnemonic(const struct exg_fit_form *form, struct exg_buffer *key)
{
	for (const char *c = exg_opcode_name(form->opcode); isupper((unsigned char)*c) || *c == '_';
	     c++)
		exg_buffer_putc(key, *c);
}

static struct proposal *proposal_for(struct proposals *proposals, const struct exg_buffer *key,
                                     const struct exg_fit_form *form)
{
	const size_t number = exg_map_add(&proposals->keys, key->data, key->length);

	if (number == proposals->count)
		*EXG_PUSH(proposals) = (struct proposal){.form = form};
	return &proposals->items[number];
}

static void free_proposals(struct proposals *proposals)
{
	exg_map_free(&proposals->keys);
	exg_map_free(&proposals->kinds);
	free(proposals->items);
}

static bool adopt(const struct exg_fitter *fitter, struct exg_fit_form *form,
                  const struct exg_fit_form *from, enum exg_aspect aspect)
{
	struct exg_costs costs = form->costs;

	exg_costs_copy_aspect(&costs, &from->costs, aspect);
	if (exg_costs_differences(&costs, &form->costs) &&
	    ((aspect == EXG_TIMING && form->is_helper) ||
	     exg_form_penalty(fitter, form, aspect, &costs) >
	             exg_form_penalty(fitter, form, aspect, &form->costs) + as_good))
		return false;
	form->costs = costs;
	return true;
}

static int commonest_first(const void *left, const void *right)
{
	const struct proposal *a = left, *b = right;

	if (a->kind != b->kind)
		return EXG_ORDER(a->kind, b->kind);
	return a->forms != b->forms ? EXG_ORDER(b->forms, a->forms) : EXG_ORDER(a->form, b->form);
}

static void merge_changes(const struct exg_fitter *fitter, struct exg_fit_forms *forms,
                          enum exg_aspect aspect)
{
	size_t *kinds = exg_alloc(forms->count, sizeof *kinds),
	       *firsts = exg_alloc(forms->count, sizeof *firsts);
	struct proposals proposals = {0};
	struct exg_buffer key = {0};

	for (size_t i = 0; i < forms->count; i++) {
		struct exg_costs part = {0};
		struct proposal *proposal;

		if (!is_changed(&forms->items[i], aspect))
			continue;
		write_kind(&forms->items[i], aspect, &key);
		kinds[i] = exg_map_add(&proposals.kinds, key.data, key.length);
		exg_costs_copy_aspect(&part, &forms->items[i].costs, aspect);
		exg_buffer_add(&key, &part, sizeof part);
		proposal = proposal_for(&proposals, &key, &forms->items[i]);
		proposal->kind = kinds[i];
		proposal->forms++;
	}
	if (proposals.count)
		qsort(proposals.items, proposals.count, sizeof *proposals.items, commonest_first);
	for (size_t i = proposals.count; i-- > 0;)
		firsts[proposals.items[i].kind] = i;
	for (size_t i = 0; i < forms->count; i++) {
		const size_t first = firsts[kinds[i]];

		for (size_t k = first;
		     is_changed(&forms->items[i], aspect) && k < first + MOST_PROPOSALS_TRIED &&
		     k < proposals.count && proposals.items[k].kind == kinds[i];
		     k++)
			if (adopt(fitter, &forms->items[i], proposals.items[k].form, aspect))
				break;
	}
	free_proposals(&proposals);
	exg_buffer_free(&key);
	free(kinds);
	free(firsts);
}

/* Whether its own rows decide that aspect of its costs. */
static bool is_decided(const struct exg_fit_form *form, enum exg_aspect aspect)
{
	for (size_t i = 0; i < form->evidence.count; i++) {
		const struct exg_evidence *evidence = &form->evidence.items[i];
		const struct exg_sample *sample = &evidence->row->sample;

		if (exg_aspect_of(evidence) == aspect && sample->mode != EXG_UOPS &&
		    (evidence->role == EXG_GUARD ? evidence->item != NULL
		                                 : evidence->row->verdict != EXG_UNKNOWN))
			return true;
	}
	return is_changed(form, aspect);
}

static void follow_mnemonic(const struct exg_fitter *fitter, struct exg_fit_forms *forms,
                            enum exg_aspect aspect)
{
	struct proposals proposals = {0};
	struct exg_buffer key = {0};

	for (int following = 0; following < 2; following++)
		for (struct exg_fit_form *form = forms->items; form < forms->items + forms->count;
		     form++) {
			struct proposal *proposal;

			if (is_decided(form, aspect) == following)
				continue;
			write_kind(form, aspect, &key);
			write_mnemonic(form, &key);
			proposal = proposal_for(&proposals, &key, form);
			if (!following)
				proposal->disputed |= exg_costs_differ_in(&proposal->form->costs,
				                                          &form->costs, aspect);
			else if (!proposal->disputed)
				adopt(fitter, form, proposal->form, aspect);
		}
	free_proposals(&proposals);
	exg_buffer_free(&key);
}

void exg_fit_classmates(const struct exg_fitter *fitter, struct exg_fit_forms *forms)
{
	for (enum exg_aspect aspect = EXG_TIMING; aspect <= EXG_OCCUPANCY; aspect++) {
		merge_changes(fitter, forms, aspect);
		follow_mnemonic(fitter, forms, aspect);
	}
}
