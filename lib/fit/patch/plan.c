#include "fit/patch/plan.h"

/* The least share of real code that an opcode counts for in a vote, so that among rare opcodes
 * their number decides. */
static const double least_weight = 1e-5;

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

/* The branch that LLVM resolves to the instruction's class. Such a class is named after its writes,
 * which decides between branches of equal costs. */
static struct exg_branch *branch_for(struct exg_branches *branches, const struct exg_class *class,
                                     const struct exg_inst *inst)
{
	struct exg_branch *found = NULL;

	for (size_t i = 0; i < branches->count; i++) {
		struct exg_branch *branch = &branches->items[i];
		const char *name = branch->writes[0]->name;

		if (exg_costs_differences(&branch->old, &class->costs) ||
		    !exg_condition_holds(branch->when, inst))
			continue;
		if (!found || (name && exg_starts_with(class->name, name) &&
		               strchr("_", class->name[strlen(name)])))
			found = branch;
	}
	return found;
}

/* Whether the named predicate is a CheckAny that has the test as one of its choices. */
static bool is_choice_of(const struct exg_patch_plan *plan, const char *test, const char *outer)
{
	const struct exg_td_value *all = exg_td_records(plan->records.td, "MCSchedPredicate"),
				  *named;

	for (size_t i = 0; (named = exg_td_item(all, i)); i++) {
		const struct exg_td_value *check = exg_td_field(named, "Pred");
		const struct exg_td_value *choices = exg_td_field(check, "Predicates");

		if (!exg_equal(exg_td_text(named), outer) || !exg_td_is(check, "CheckAny"))
			continue;
		for (size_t k = 0; k < exg_td_count(choices); k++)
			if (exg_equal(exg_td_text(exg_td_item(choices, k)), test))
				return true;
	}
	return false;
}

static char *narrower_predicate(const struct exg_patch_plan *plan, const char *outer,
                                const char *test)
{
	struct exg_buffer text = {0};
	const size_t opening = strlen(INLINE_PREDICATE);

	if (exg_equal(outer, OTHERWISE) || is_choice_of(plan, test, outer))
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
static struct exg_branch *split(const struct exg_patch_plan *plan, struct exg_branches *branches,
                                size_t at, const char *test, struct exg_condition when)
{
	struct exg_branch *twin;

	(void)EXG_PUSH(branches);
	twin = &branches->items[at];
	memmove(twin + 1, twin, (branches->count - 1 - at) * sizeof *twin);
	twin[0].predicate = narrower_predicate(plan, twin[1].predicate, test);
	twin[0].when = (struct exg_condition){when.predicate, false};
	twin[1].when = (struct exg_condition){when.predicate, true};
	return &twin[when.negated];
}

/* NULL when the checkout's variant makes that test already, and exg's own LLVM does not. */
static struct exg_branch *narrow(const struct exg_patch_plan *plan, struct exg_branches *branches,
                                 struct exg_branch *branch, struct exg_condition when,
                                 unsigned opcode)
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
		branch = split(plan, branches, (size_t)(branch - branches->items), test.data, when);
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

static struct exg_planned_opcode *find_opcode(const struct exg_patch_plan *plan, unsigned built_in)
{
	size_t opcode;

	return exg_td_opcodes_find(&plan->records.opcodes, exg_opcode_name(built_in), &opcode)
	               ? &plan->opcodes[opcode]
	               : NULL;
}

/* Returns NULL, or why the opcode must be left out. */
static const char *plan_change(struct exg_patch_plan *plan, size_t number,
                               const struct exg_fitted_opcode *fitted)
{
	const struct exg_change *change = plan->changes.items[number];
	struct exg_planned_opcode *opcode = find_opcode(plan, fitted->opcode);
	struct exg_branch *branch;

	if (!opcode)
		return "the checkout has no such opcode";
	if (plan->checkout.is_newer &&
	    exg_costs_differences(&fitted->class->costs, &change->costs) & EXG_COST_ADVANCES)
		return "the checkout may number its operands otherwise";
	if (!opcode->can_override)
		return "its records have a form that exg cannot edit";
	if (!(branch = branch_for(&opcode->branches, fitted->class, fitted->example)) ||
	    !(branch = narrow(plan, &opcode->branches, branch, change->when, fitted->opcode)))
		return why_no_branch(&opcode->branches, change);
	branch->fitted = change->costs;
	branch->change = number;
	return NULL;
}

static void plan_opcode(struct exg_patch_plan *plan, size_t number)
{
	const struct exg_patch_request *request = plan->request;
	const struct exg_operand_rws *rws = &plan->records.operands[number];
	const char *name = plan->records.opcodes.items[number].name;
	struct exg_planned_opcode *opcode = &plan->opcodes[number];
	struct exg_opcode_info info;

	opcode->branches = exg_branches_of(&rws->list);
	opcode->can_override = opcode->branches.count && copy_predicates(plan, &opcode->branches) &&
	                       (!rws->from || rws->from->statement.end);
	if (!(opcode->known = exg_opcode_find(name, &opcode->built_in)))
		return;
	exg_opcode_describe(opcode->built_in, &info);
	/* Of what exg could not run, programs still run the calls and returns. */
	if (info.pseudo ||
	    (exg_judge_never_ran(request->judge, opcode->built_in) && !info.call && !info.returns))
		return;
	opcode->weight = fmax(request->weights->shares[opcode->built_in], least_weight);
	opcode->is_fixed = !exg_is_chosen(request->opcodes, name);
}

/* An opcode whose rows fit none of its branches has other costs in the checkout than in exg's LLVM,
 * so nothing can be said of what an edit would do to it. */
static void add_case(struct exg_patch_plan *plan, const struct exg_case *measured)
{
	const struct exg_prediction *expected = &measured->row->expected;
	struct exg_planned_opcode *opcode = find_opcode(plan, measured->row->sample.opcode_number);
	struct exg_branch *branch;

	if (!opcode || !exg_has_class(measured->row))
		return;
	if ((branch = branch_for(&opcode->branches, expected->class, expected->trial.inst))) {
		*EXG_PUSH(&branch->cases) = measured;
		branch->example = expected->trial.inst;
	}
	opcode->is_fixed |= !branch;
}

static void find_statements(struct exg_patch_plan *plan)
{
	const struct exg_records *records = &plan->records;

	for (size_t i = 0; i < records->instrw_count; i++)
		records->instrws[i].statement =
			exg_patch_plan_statement(plan, records->instrws[i].record);
	for (size_t i = 0; i < records->all.count; i++) {
		struct exg_rw *rw = records->all.items[i];

		rw->statement = exg_patch_plan_statement(plan, rw->record);
		for (size_t k = 0; rw->statement.end && k < i; k++) {
			struct exg_rw *other = records->all.items[k];

			if (other->statement.end != rw->statement.end || !rw->name || !other->name)
				continue;
			/* The name of a folded form is the longer. */
			if (strlen(rw->name) > strlen(other->name))
				(other->folded = rw)->plain = other;
			else
				(rw->folded = other)->plain = rw;
		}
	}
}

static char *prefix_of(const struct exg_rws *all)
{
	for (size_t i = 0; i < all->count; i++) {
		const struct exg_rw *rw = all->items[i];
		const char *write = rw->statement.end ? strstr(rw->name, "Write") : NULL;

		if (write && exg_td_is(rw->record, "SchedWriteRes"))
			return exg_strndup(rw->name, (size_t)(write - rw->name));
	}
	return exg_strdup("");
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

static void order_changes(struct exg_patch_plan *plan)
{
	const struct exg_fit *fit = plan->request->fit;
	const size_t top = plan->request->top ? plan->request->top : SIZE_MAX;

	EXG_EACH (change, &fit->changes)
		if (change->goes_with_width)
			*EXG_PUSH(&plan->changes) = change;
	plan->made = plan->before_width = plan->changes.count;
	EXG_EACH (change, &fit->changes)
		if (!change->goes_with_width) {
			*EXG_PUSH(&plan->changes) = change;
			plan->made += (size_t)(change - fit->changes.items) < top;
		}
}

bool exg_patch_plan_make(struct exg_patch_plan *plan, struct exg_error *error)
{
	if (!open_file(plan, error))
		return false;
	find_statements(plan);
	plan->prefix = prefix_of(&plan->records.all);
	plan->opcodes = exg_alloc(plan->records.opcodes.count + 1, sizeof *plan->opcodes);
	for (size_t i = 0; i < plan->records.opcodes.count; i++)
		plan_opcode(plan, i);
	order_changes(plan);
	for (size_t i = 0; i < plan->changes.count; i++)
		EXG_EACH (fitted, &plan->changes.items[i]->opcodes) {
			const char *why = plan_change(plan, i, fitted);

			if (why && i < plan->made)
				*EXG_PUSH(&plan->omissions) = (struct exg_omission){
					i, exg_opcode_name(fitted->opcode), why};
		}
	for (size_t i = 0; i < plan->request->cases->count; i++)
		add_case(plan, &plan->request->cases->items[i]);
	return true;
}

void exg_patch_plan_free(struct exg_patch_plan *plan)
{
	for (size_t i = 0; plan->opcodes && i < plan->records.opcodes.count; i++)
		exg_branches_free(&plan->opcodes[i].branches);
	free(plan->opcodes);
	free(plan->omissions.items);
	free(plan->changes.items);
	free(plan->file_name);
	free(plan->prefix);
	exg_map_free(&plan->new_records);
	exg_map_free(&plan->new_names);
	exg_td_file_free(&plan->file);
	exg_records_free(&plan->records);
	exg_checkout_close(&plan->checkout);
	*plan = (struct exg_patch_plan){0};
}
