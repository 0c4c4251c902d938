#include "fit/patch/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define OTHERWISE "NoSchedPred"
#define INLINE_PREDICATE "MCSchedPredicate<"

struct exg_extent exg_patch_plan_statement(const struct exg_patch_plan *plan,
                                           const struct exg_td_value *record)
{
	struct exg_td_location at = exg_td_locate(plan->records.td, record);

	if (!at.text || at.text != exg_td_locate(plan->records.td, plan->records.model).text)
		return (struct exg_extent){0};
	return exg_syntax_statement(plan->file.code, at.offset);
}

const char *exg_patch_plan_omits(const struct exg_patch_plan *plan,
                                 const struct exg_fitted_opcode *opcode)
{
	for (size_t i = 0; i < plan->omissions.count; i++)
		if (plan->omissions.items[i].opcode == opcode)
			return plan->omissions.items[i].why;
	return NULL;
}

/* Most predicates are records without a name, so their text is copied from the variant. */
static bool copy_predicates(const struct exg_patch_plan *plan, struct exg_branches *branches)
{
	const char *code = plan->file.code;
	struct exg_extents choices;
	bool whole;

	if (!branches->variant) {
		branches->items[0].predicate = exg_strdup(OTHERWISE);
		return true;
	}
	choices = exg_syntax_items(
		code,
		exg_syntax_brackets(code, exg_patch_plan_statement(plan, branches->variant->record),
	                            '['));
	whole = choices.count == branches->count;
	for (size_t i = 0; whole && i < choices.count; i++) {
		struct exg_extents arguments =
			exg_syntax_items(code, exg_syntax_brackets(code, choices.items[i], '<'));

		if ((whole = arguments.count == 2))
			branches->items[i].predicate =
				exg_strndup(plan->file.text + arguments.items[0].start,
			                    arguments.items[0].end - arguments.items[0].start);
		free(arguments.items);
	}
	free(choices.items);
	return whole;
}

/* The branch that LLVM resolves to the change's class. Such a class is named after its writes,
 * which decides between branches of equal costs. */
static struct exg_branch *branch_for(struct exg_branches *branches, const struct exg_change *change)
{
	struct exg_branch *found = NULL;

	for (size_t i = 0; i < branches->count; i++) {
		struct exg_branch *branch = &branches->items[i];
		const char *name = branch->writes[0]->name, *class_name = change->class->name;

		if (exg_costs_differences(&branch->old, &change->class->costs) ||
		    (branch->when.predicate && branch->when.negated != change->when.negated))
			continue;
		if (!found || (name && exg_starts_with(class_name, name) &&
		               strchr("_", class_name[strlen(name)])))
			found = branch;
	}
	return found;
}

static char *narrower_predicate(const char *outer, const char *test)
{
	struct exg_buffer text = {0};
	const size_t opening = strlen(INLINE_PREDICATE);

	if (exg_equal(outer, OTHERWISE))
		exg_buffer_printf(&text, INLINE_PREDICATE "%s>", test);
	else if (exg_starts_with(outer, INLINE_PREDICATE))
		exg_buffer_printf(&text, INLINE_PREDICATE "CheckAll<[%.*s, %s]>>",
		                  (int)(strlen(outer) - opening - 1), outer + opening, test);
	else
		exg_buffer_printf(&text, INLINE_PREDICATE "CheckAll<[%s.Pred, %s]>>", outer, test);
	return text.data;
}

/* Puts a twin before the branch, for the instructions that pass the test. Returns the side that
 * the condition picks. */
static struct exg_branch *split(struct exg_branches *branches, size_t at, const char *test,
                                struct exg_condition when)
{
	struct exg_branch *twin;

	(void)EXG_PUSH(branches);
	twin = &branches->items[at];
	memmove(twin + 1, twin, (branches->count - 1 - at) * sizeof *twin);
	twin[0].predicate = narrower_predicate(twin[1].predicate, test);
	twin[0].when = (struct exg_condition){when.predicate, false};
	twin[1].when = (struct exg_condition){when.predicate, true};
	return &twin[when.negated];
}

/* NULL when the checkout's variant makes that test already, and exg's own LLVM does not. */
static struct exg_branch *narrow(struct exg_branches *branches, struct exg_branch *branch,
                                 struct exg_condition when, unsigned opcode)
{
	struct exg_buffer test = {0};

	if (!when.predicate || branch->when.predicate)
		return branch;
	exg_predicate_tablegen(when.predicate, opcode, &test);
	for (size_t i = 0; i < branches->count; i++)
		if (!branches->items[i].when.predicate &&
		    strstr(branches->items[i].predicate, test.data))
			branch = NULL;
	if (branch)
		branch = split(branches, (size_t)(branch - branches->items), test.data, when);
	exg_buffer_free(&test);
	return branch;
}

static const char *why_no_branch(const struct exg_branches *branches,
                                 const struct exg_change *change)
{
	for (size_t i = 0; i < branches->count; i++)
		if (!exg_costs_differences(&branches->items[i].old, &change->costs))
			return "the checkout has the new costs already";
	return "the checkout gives it other costs than the LLVM that exg was built with";
}

/* Returns NULL, or why the opcode must be left out. */
static const char *plan_opcode(struct exg_patch_plan *plan, const struct exg_change *change,
                               unsigned built_in_opcode)
{
	const struct exg_instrw *from;
	struct exg_branches *branches;
	struct exg_branch *branch;
	const char *why = NULL;
	size_t opcode;
	bool first;

	if (!exg_td_opcodes_find(&plan->records.opcodes, exg_opcode_name(built_in_opcode), &opcode))
		return "the checkout has no such opcode";
	from = plan->records.operands[opcode].from;
	branches = &plan->changed[opcode];
	if ((first = !branches->count))
		*branches = exg_branches_of(&plan->records, opcode);
	if (!branches->count || (first && !copy_predicates(plan, branches)) ||
	    (from && !exg_patch_plan_statement(plan, from->record).end))
		why = "its records have a form that exg cannot edit";
	else if (!(branch = branch_for(branches, change)) ||
	         !(branch = narrow(branches, branch, change->when, built_in_opcode)))
		why = why_no_branch(branches, change);
	else
		branch->wanted = change->costs;
	if (first && why)
		exg_branches_free(branches);
	else if (first)
		*EXG_PUSH(&plan->order) = opcode;
	return why;
}

/* All branches share one InstRW, and so the number of writes. A result without a write of its own
 * has the longest latency, which the added write states. */
static void even_out_writes(struct exg_branches *branches)
{
	unsigned most = 0;

	for (size_t i = 0; i < branches->count; i++)
		if (branches->items[i].wanted.write_count > most)
			most = branches->items[i].wanted.write_count;
	for (size_t i = 0; i < branches->count; i++) {
		struct exg_costs *costs = &branches->items[i].wanted;
		int longest = 0;

		for (unsigned k = 0; k < costs->write_count; k++)
			if (costs->latency[k] > longest)
				longest = costs->latency[k];
		while (costs->write_count < most)
			costs->latency[costs->write_count++] = longest;
	}
}

static bool open_file(struct exg_patch_plan *plan, struct exg_error *error)
{
	struct exg_td_location at = exg_td_locate(plan->records.td, plan->records.model);
	struct exg_buffer opening = {0};
	struct exg_extent found;

	plan->file = exg_td_file_of(at.text);
	plan->file_name = exg_strdup(basename(at.path));
	exg_buffer_printf(&opening, "let SchedModel = %s in {", exg_td_text(plan->records.model));
	found = exg_syntax_find(plan->file.code, plan->file.whole, opening.data);
	plan->block = exg_syntax_brackets(plan->file.code, found, '{');
	if (!found.end)
		exg_fail(error, "%s has no '%s' block to add records to", at.path, opening.data);
	exg_buffer_free(&opening);
	return found.end;
}

bool exg_patch_plan_make(struct exg_patch_plan *plan, const struct exg_fit *fit,
                         struct exg_error *error)
{
	if (!open_file(plan, error))
		return false;
	plan->changed = exg_alloc(plan->records.opcodes.count + 1, sizeof *plan->changed);
	for (size_t i = 0; i < fit->changes.count; i++) {
		const struct exg_change *change = &fit->changes.items[i];

		for (size_t k = 0; k < change->opcodes.count; k++) {
			const struct exg_fitted_opcode *opcode = &change->opcodes.items[k];
			const char *why = plan_opcode(plan, change, opcode->opcode);

			if (why)
				*EXG_PUSH(&plan->omissions) = (struct exg_omission){opcode, why};
		}
	}
	for (size_t i = 0; i < plan->order.count; i++)
		even_out_writes(&plan->changed[plan->order.items[i]]);
	return true;
}

void exg_patch_plan_free(struct exg_patch_plan *plan)
{
	for (size_t i = 0; i < plan->order.count; i++)
		exg_branches_free(&plan->changed[plan->order.items[i]]);
	free(plan->changed);
	free(plan->order.items);
	free(plan->omissions.items);
	free(plan->file_name);
	exg_td_file_free(&plan->file);
	exg_records_free(&plan->records);
}
