#include "fit/patch/plan.h"

#include "isa/instruction.h"

/* The least share of real code that an opcode counts for in a vote, so that among rare opcodes
 * their number decides. */
static const double least_weight = 1e-5;

#define OTHERWISE "NoSchedPred"
#define INLINE_PREDICATE "MCSchedPredicate<"

struct exg_extent exg_def_of(const struct exg_patch *patch, const struct exg_td_value *record)
{
	const struct exg_td_location at = exg_td_locate(patch->records.td, record);

	if (!at.text || at.text != exg_td_locate(patch->records.td, patch->records.model).text)
		return (struct exg_extent){0};
	return exg_syntax_statement(patch->file.code, at.offset);
}

/* Most predicates are records without a name, so their text is copied from the variant. */
static bool copy_predicates(const struct exg_patch *patch, struct exg_branches *branches)
{
	if (!branches->variant) {
		branches->items[0].predicate = OTHERWISE;
		return true;
	}
	EXG_AUTOFREE struct exg_extents choices =
		exg_syntax_list(patch->file.code, branches->variant->statement, '[');

	for (size_t i = 0; i < MIN(choices.count, branches->count); i++) {
		EXG_AUTOFREE struct exg_extents arguments =
			exg_syntax_list(patch->file.code, choices.items[i], '<');

		if (arguments.count != 2)
			return false;
		branches->items[i].predicate =
			exg_text_at(patch, patch->file.text, arguments.items[0]);
	}
	return choices.count == branches->count;
}

/* The branch that LLVM resolves to the instruction's class. Such a class is named after its writes,
 * which decides between branches of equal costs. */
static struct exg_branch *branch_for(struct exg_branches *branches, const struct exg_class *class,
                                     const struct exg_inst *inst)
{
	struct exg_branch *found = NULL;

	EXG_EACH (branch, branches) {
		const char *name = branch->writes[0]->name;

		if (exg_same_costs(&branch->old, &class->costs) &&
		    exg_condition_holds(branch->when, inst) &&
		    (!found || (exg_starts_with(class->name, name) &&
		                strchr("_", class->name[strlen(name)]))))
			found = branch;
	}
	return found;
}

/* Whether the named predicate is a CheckAny that has the test as one of its choices. */
static bool is_choice_of(const struct exg_patch *patch, const char *test, const char *outer)
{
	const struct exg_td_value *check =
		exg_td_field(exg_records_find(&patch->records, "MCSchedPredicate", outer), "Pred");
	const struct exg_td_value *choices = exg_td_field(check, "Predicates");

	for (size_t i = 0; exg_td_is(check, "CheckAny") && i < exg_td_count(choices); i++)
		if (exg_equal(exg_td_text(exg_td_item(choices, i)), test))
			return true;
	return false;
}

static const char *narrower_predicate(const struct exg_patch *patch, const char *outer,
                                      const char *test)
{
	const size_t opening = strlen(INLINE_PREDICATE);

	if (exg_equal(outer, OTHERWISE) || is_choice_of(patch, test, outer))
		return exg_textf(patch, INLINE_PREDICATE "%s>", test);
	if (exg_starts_with(outer, INLINE_PREDICATE))
		return exg_textf(patch, INLINE_PREDICATE "CheckAll<[%.*s, %s]>>",
		                 (int)(strlen(outer) - opening - 1), outer + opening, test);
	return exg_textf(patch, INLINE_PREDICATE "CheckAll<[%s.Pred, %s]>>", outer, test);
}

/* Puts a twin before the branch, for the instructions that pass the condition's test, and returns
 * the side that the condition picks. NULL when the checkout's variant makes that test already. */
static struct exg_branch *split(const struct exg_patch *patch, struct exg_td_opcode *opcode,
                                const struct exg_branch *branch, struct exg_condition when)
{
	struct exg_branches *branches = &opcode->branches;
	const size_t at = (size_t)(branch - branches->items);
	EXG_SCOPED(buffer) test = {0};
	struct exg_branch *twin;

	exg_predicate_tablegen(when.predicate, opcode->built_in, &test);
	EXG_EACH (other, branches)
		if (!other->when.predicate && strstr(other->predicate, test.data))
			return NULL;
	(void)EXG_PUSH(branches);
	twin = &branches->items[at];
	memmove(twin + 1, twin, (branches->count - 1 - at) * sizeof *twin);
	twin[0].predicate = narrower_predicate(patch, twin[1].predicate, test.data);
	twin[0].when = (struct exg_condition){when.predicate, false};
	twin[1].when = (struct exg_condition){when.predicate, true};
	return &twin[when.negated];
}

/* Returns NULL, or why the opcode must be left out. */
static const char *plan_change(struct exg_patch *patch, size_t number,
                               const struct exg_fitted_opcode *fitted)
{
	const struct exg_change *change = patch->changes.items[number];
	struct exg_td_opcode *opcode =
		exg_opcode_named(&patch->records, exg_opcode_name(fitted->opcode));
	struct exg_branch *branch;

	if (!opcode)
		return "the checkout has no such opcode";
	if (patch->is_newer &&
	    exg_costs_differences(&fitted->class->costs, &change->costs) & EXG_COST_ADVANCES)
		return "the checkout may number its operands otherwise";
	if (!opcode->can_override)
		return "its records have a form that exg cannot edit";
	branch = branch_for(&opcode->branches, fitted->class, fitted->example);
	if (branch && change->when.predicate && !branch->when.predicate)
		branch = split(patch, opcode, branch, change->when);
	if (branch) {
		branch->fitted = change->costs;
		branch->change = number;
		return NULL;
	}
	EXG_EACH (other, &opcode->branches)
		if (exg_same_costs(&other->old, &change->costs))
			return "the checkout has the new costs already";
	return "the checkout gives it other costs than the LLVM that exg was built with";
}

static void plan_opcode(const struct exg_patch *patch, struct exg_td_opcode *opcode)
{
	const struct exg_patch_request *request = patch->request;
	const struct exg_opcode_info *info;

	opcode->can_override = opcode->branches.count &&
	                       copy_predicates(patch, &opcode->branches) &&
	                       (!opcode->from || opcode->from->statement.end);
	if (!(opcode->known = exg_opcode_find(opcode->name, &opcode->built_in)))
		return;
	info = &exg_opcode_get(opcode->built_in)->info;
	/* Of what exg could not run, programs still run the calls and returns. */
	if (info->pseudo || (exg_judge_never_ran(request->input->judge, opcode->built_in) &&
	                     !info->call && !info->returns))
		return;
	opcode->weight = fmax(request->weights->shares[opcode->built_in], least_weight);
	opcode->is_fixed = !exg_is_chosen(request->opcodes, opcode->name);
}

/* An opcode whose rows fit none of its branches has other costs in the checkout than in exg's LLVM,
 * so nothing can be said of what an edit would do to it. */
static void add_case(struct exg_patch *patch, const struct exg_case *measured)
{
	const struct exg_prediction *expected = &measured->row->expected;
	struct exg_td_opcode *opcode =
		exg_opcode_named(&patch->records, measured->row->sample.opcode);
	struct exg_branch *branch;

	if (!opcode || !exg_has_class(measured->row))
		return;
	if ((branch = branch_for(&opcode->branches, expected->class, expected->trial.inst)))
		*EXG_PUSH(&branch->cases) = measured;
	opcode->is_fixed |= !branch;
}

/* Also pairs the writes of one defm, and takes the prefix from the model's first own write. */
static void find_statements(struct exg_patch *patch)
{
	EXG_EACH (instrw, &patch->records.instrws)
		instrw->statement = exg_def_of(patch, instrw->record);
	patch->prefix = "";
	EXG_EACH (each, &patch->records.all) {
		struct exg_rw *rw = *each;
		const char *write = strstr(rw->name, "Write");

		if (!(rw->statement = exg_def_of(patch, rw->record)).end)
			continue;
		if (!*patch->prefix && write && exg_td_is(rw->record, "SchedWriteRes"))
			patch->prefix = exg_textf(patch, "%.*s", (int)(write - rw->name), rw->name);
		for (struct exg_rw **other = patch->records.all.items; other < each; other++)
			if ((*other)->statement.end != rw->statement.end)
				continue;
			/* The name of a folded form is the longer. */
			else if (strlen(rw->name) > strlen((*other)->name))
				((*other)->folded = rw)->plain = *other;
			else
				(rw->folded = *other)->plain = rw;
	}
}

static void order_changes(struct exg_patch *patch)
{
	const struct exg_fit *fit = patch->request->fit;
	const size_t top = patch->request->top ? patch->request->top : SIZE_MAX;

	EXG_EACH (change, &fit->changes)
		if (change->goes_with_width)
			*EXG_PUSH(&patch->changes) = change;
	patch->made = patch->before_width = patch->changes.count;
	EXG_EACH (change, &fit->changes)
		if (!change->goes_with_width) {
			*EXG_PUSH(&patch->changes) = change;
			patch->made += (size_t)(change - fit->changes.items) < top;
		}
}

bool exg_plan_changes(struct exg_patch *patch, struct exg_error *error)
{
	const struct exg_td_location at = exg_td_locate(patch->records.td, patch->records.model);
	const struct exg_td_value *all, *cpu;
	const char *opening;

	patch->model_name = exg_pooled(patch->texts, exg_td_text(patch->records.model));
	patch->file_name = exg_pooled(patch->texts, basename(at.path));
	patch->file = exg_td_file_of(at.text);
	opening = exg_textf(patch, "let SchedModel = %s in {", patch->model_name);
	patch->block = exg_syntax_brackets(
		patch->file.code, exg_syntax_find(patch->file.code, patch->file.whole, opening),
		'{');
	if (!patch->block.end)
		return exg_fail(error, "%s has no '%s' block to add records to", at.path, opening);
	all = exg_td_records(patch->records.td, "Processor");
	for (size_t i = 0; (cpu = exg_td_item(all, i)); i++)
		if (exg_td_field(cpu, "SchedModel") == patch->records.model)
			exg_map_is_new(&patch->cpus, exg_td_text(exg_td_field(cpu, "Name")));
	find_statements(patch);
	EXG_EACH (opcode, &patch->records.opcodes)
		plan_opcode(patch, opcode);
	order_changes(patch);
	for (size_t i = 0; i < patch->changes.count; i++)
		EXG_EACH (fitted, &patch->changes.items[i]->opcodes) {
			const char *why = plan_change(patch, i, fitted);

			if (why && i < patch->made)
				*EXG_PUSH(&patch->omissions) = (struct exg_omission){
					i, exg_opcode_name(fitted->opcode), why};
		}
	EXG_EACH (measured, &patch->request->input->cases)
		add_case(patch, measured);
	return true;
}
