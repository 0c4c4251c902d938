/* vote.c: a class is edited when most of its opcodes, by their share of real code, want the same of
 * it. The others follow the edit, unless their own rows object: those are the exceptions. */
#include "fit/patch/plan.h"

/* The part of an opcode's uses that is guessed to take one of its variants other than the last. */
static const double variant_share = 0.1;
/* What is left of the vote of an opcode that the rows lack. */
static const double unmeasured_share = 0.5;
/* Of two edits that all the same opcodes would take, the one that they asked for wins. */
static const double exact_bonus = 1.01;
/* An edit that brings a row closer beats the costs that the fit had to leave it with. */
static const double welcome_bonus = 2;

static bool same(const struct exg_costs *a, const struct exg_costs *b)
{
	return !exg_costs_differences(a, b);
}

enum opinion { OBJECTS, CONSENTS, WELCOMES };

/* What the branch's rows say to the costs, in place of the reference. A row that disagrees already
 * can object only for the sake of its own change, since an override must not preserve a wrong cost.
 * Other opcodes' costs may rest on half of a round trip, so that must not move at all. */
static enum opinion opinion_of(const struct exg_patch_plan *plan, const struct exg_branch *branch,
                               const struct exg_costs *costs, const struct exg_costs *reference)
{
	const bool is_own = !same(reference, &branch->old);
	const struct exg_tolerance usual = {0};
	struct exg_model model = *plan->request->fit->model;
	enum opinion opinion = CONSENTS;

	model.raw.issue_width = plan->request->fit->issue_width;
	for (size_t i = 0; i < branch->cases.count && !same(costs, reference); i++) {
		const struct exg_judged *row = branch->cases.items[i]->row;
		const int excess = row->expected.helper_excess;
		const struct exg_retrial had =
			exg_judge_again(row, &model, reference, excess, &usual);
		const struct exg_retrial has = exg_judge_again(row, &model, costs, excess, &usual);
		const double gain =
			fabs(had.value - row->sample.value) - fabs(has.value - row->sample.value);

		if ((!i && !exg_fit_allows(plan->request->fit, row->sample.opcode_number,
		                           row->expected.class, costs)) ||
		    (had.verdict == EXG_MATCH && has.verdict != EXG_MATCH) ||
		    (row->expected.trial.helper && has.value != had.value) ||
		    (exg_disagrees(has.verdict) &&
		     (!exg_disagrees(had.verdict) || (is_own && gain < 0))))
			return OBJECTS;
		if (exg_disagrees(had.verdict) && gain > 0)
			opinion = WELCOMES;
	}
	return opinion;
}

/* The writes of one statement, which hold the costs that are being voted on. */
struct ballot {
	struct exg_patch_plan *plan;
	struct exg_rw *plain, *folded; /* the second may be NULL */
	double best_score;
	bool is_open; /* the writes' own costs have been scored */
};

static bool is_made_of(const struct exg_rw *rw, const struct exg_rw *write)
{
	for (size_t i = 0; i < rw->parts.count; i++)
		if (is_made_of(rw->parts.items[i], write))
			return true;
	return rw == write;
}

static bool uses(const struct exg_branch *branch, const struct exg_rw *write)
{
	for (unsigned i = 0; i < branch->old.write_count; i++)
		if (is_made_of(branch->writes[i], write))
			return true;
	return false;
}

/* Whether the write is just what the branch's change needs in its place, whatever else it needs. */
static bool asked_for(const struct exg_branch *branch, const struct exg_rw *write)
{
	for (unsigned i = 0; i < branch->old.write_count && i < branch->fitted.write_count; i++)
		if (branch->writes[i] == write) {
			const struct exg_costs needed =
				exg_branch_write_for(branch, &branch->fitted, i);

			return same(&needed, &write->costs);
		}
	return false;
}

/* The part of its weight that the branch gives to the write's costs. One without a change votes to
 * leave them, unless others suit its rows better. */
static double support(const struct exg_patch_plan *plan, const struct exg_branch *branch,
                      const struct exg_rw *write)
{
	const struct exg_costs result = exg_branch_costs(branch);

	if (asked_for(branch, write) || same(&result, &branch->fitted))
		return exact_bonus;
	if (same(&write->costs, &write->stock))
		return 0;
	switch (opinion_of(plan, branch, &result, &branch->fitted)) {
	case WELCOMES:
		return welcome_bonus;
	case CONSENTS:
		return branch->change != EXG_NO_CHANGE;
	default:
		return 0;
	}
}

/* An arm that is to cost what the last does will go, and so has no say. Nor has one that was split
 * off from a twin that stays as it is: it gets a new write. */
static double share_of(const struct exg_branches *branches, size_t number)
{
	const struct exg_branch *branch = &branches->items[number];
	const struct exg_branch *last = &branches->items[branches->count - 1];
	const struct exg_branch *twin =
		branch + (branch->when.negated ? -1 : branch->when.predicate != 0);

	if (branch->change != EXG_NO_CHANGE && twin->change == EXG_NO_CHANGE)
		return 0;
	if (branch == last)
		return 1;
	return same(&branch->fitted, &last->fitted) ? 0 : variant_share;
}

/* -INFINITY for a veto. Lowers *change to the first that the write's new costs serve. */
static double score(const struct exg_patch_plan *plan, const struct exg_rw *write, size_t *change)
{
	const bool moves = !same(&write->costs, &write->stock);
	/* A placeholder's opcodes have nothing in common but that nobody timed them. */
	const bool needs_all = write->stock.latency[0] == EXG_PLACEHOLDER_LATENCY;
	double sum = 0;

	for (size_t i = 0; i < write->users.count; i++) {
		const struct exg_planned_opcode *opcode = &plan->opcodes[write->users.items[i]];

		if (moves && opcode->is_fixed)
			return -INFINITY;
		for (size_t k = 0; k < opcode->branches.count; k++) {
			const struct exg_branch *branch = &opcode->branches.items[k];
			const double share = share_of(&opcode->branches, k);
			double given;

			if (!uses(branch, write))
				continue;
			given = support(plan, branch, write);
			if (moves && given == 0 &&
			    (needs_all || (branch->cases.count && !opcode->can_override)))
				return -INFINITY;
			if (moves && given * share > 0 && branch->change < *change)
				*change = branch->change;
			sum += given * share * opcode->weight *
			       (branch->cases.count ? 1 : unmeasured_share);
		}
	}
	return sum;
}

static void count_votes(struct ballot *ballot)
{
	size_t change = EXG_NO_CHANGE;
	double sum;

	if (!exg_can_edit(ballot->plan, ballot->plain))
		return;
	sum = score(ballot->plan, ballot->plain, &change);
	if (ballot->folded)
		sum += score(ballot->plan, ballot->folded, &change);
	if (ballot->is_open && (sum <= ballot->best_score || change == EXG_NO_CHANGE))
		return;
	ballot->best_score = sum;
	for (struct exg_rw *write = ballot->plain; write; write = write->folded) {
		write->edited = write->costs;
		write->change = change;
	}
}

/* Moves the costs by the way from `from` to `to`. False when that takes one below zero. */
static bool shift(struct exg_costs *costs, const struct exg_costs *from, const struct exg_costs *to)
{
	costs->latency[0] += to->latency[0] - from->latency[0];
	return costs->latency[0] >= 0 && exg_costs_add_work(costs, to, 1) &&
	       exg_costs_add_work(costs, from, -1);
}

/* A set of struct exg_costs. */
static void add_costs(struct exg_map *set, const struct exg_costs *costs)
{
	exg_map_add(set, costs, sizeof *costs);
}

static const struct exg_costs *costs_at(const struct exg_map *set, size_t number)
{
	return (const struct exg_costs *)set->items[number].bytes;
}

static struct exg_map wishes_for(const struct exg_patch_plan *plan, const struct exg_rw *write)
{
	struct exg_map wishes = {0};

	for (size_t i = 0; write && i < write->users.count; i++) {
		const struct exg_branches *branches =
			&plan->opcodes[write->users.items[i]].branches;

		for (const struct exg_branch *branch = branches->items;
		     branch < branches->items + branches->count; branch++)
			for (unsigned k = 0;
			     branch->change != EXG_NO_CHANGE && k < branch->fitted.write_count; k++)
				if (branch->writes[k] == write) {
					const struct exg_costs wish =
						exg_branch_write_for(branch, &branch->fitted, k);

					add_costs(&wishes, &wish);
				}
	}
	return wishes;
}

/* A Pair's folded write moves with its plain one, and by what else the multiclass takes. */
static void propose(struct ballot *ballot, const struct exg_costs *plain,
                    const struct exg_map *folded_wishes)
{
	struct exg_rw *folded = ballot->folded;

	ballot->plain->costs = *plain;
	if (folded)
		folded->costs = folded->stock;
	if (!folded || shift(&folded->costs, &ballot->plain->stock, plain))
		count_votes(ballot);
	ballot->is_open = true;
	for (size_t i = 0; folded && i < folded_wishes->count; i++) {
		folded->costs = *costs_at(folded_wishes, i);
		count_votes(ballot);
	}
}

static void vote_on(struct exg_patch_plan *plan, struct exg_rw *plain)
{
	struct ballot ballot = {.plan = plan, .plain = plain, .folded = plain->folded};
	struct exg_map wishes = wishes_for(plan, plain), folded = wishes_for(plan, plain->folded);

	for (size_t i = 0; ballot.folded && i < folded.count; i++) {
		struct exg_costs implied = plain->stock;

		if (shift(&implied, &ballot.folded->stock, costs_at(&folded, i)))
			add_costs(&wishes, &implied);
	}
	if (wishes.count || folded.count)
		propose(&ballot, &plain->stock, &folded);
	for (size_t i = 0; i < wishes.count; i++)
		propose(&ballot, costs_at(&wishes, i), &folded);
	for (struct exg_rw *write = plain; write; write = write->folded)
		write->costs = write->change == EXG_NO_CHANGE ? write->stock : write->edited;
	exg_map_free(&wishes);
	exg_map_free(&folded);
}

void exg_vote_on_classes(struct exg_patch_plan *plan)
{
	for (size_t i = 0; i < plan->records.all.count; i++) {
		struct exg_rw *rw = plan->records.all.items[i];

		if (!rw->plain && exg_can_edit(plan, rw))
			vote_on(plan, rw);
	}
}

static struct exg_costs costs_after(const struct exg_patch_plan *plan,
                                    const struct exg_branch *branch, size_t count)
{
	const struct exg_costs followed = exg_branch_costs(branch);
	const struct exg_costs *own = branch->change < count ? &branch->fitted : &branch->old;

	return !same(&followed, &branch->old) && opinion_of(plan, branch, &followed, own) != OBJECTS
	               ? followed
	               : *own;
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

		for (; costs->write_count < most; costs->write_count++)
			costs->latency[costs->write_count] =
				exg_costs_latency(costs, (int)costs->write_count);
	}
}

void exg_take_changes(struct exg_patch_plan *plan, size_t count)
{
	for (size_t i = 0; i < plan->records.all.count; i++) {
		struct exg_rw *rw = plan->records.all.items[i];

		rw->costs = rw->change < count ? rw->edited : rw->stock;
	}
	for (size_t i = 0; i < plan->records.opcodes.count; i++) {
		struct exg_branches *branches = &plan->opcodes[i].branches;

		for (size_t k = 0; k < branches->count; k++) {
			branches->items[k].before = branches->items[k].wanted;
			branches->items[k].wanted = costs_after(plan, &branches->items[k], count);
		}
		even_out_writes(branches);
	}
}
