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
/* Each of the first overrides that some costs would need loses them this share of all the votes. So
 * a divided class gets the costs with fewer exceptions, and 70 % of the votes always win. */
static const double override_price = 0.2, most_overrides_priced = 3;

enum opinion { OBJECTS, CONSENTS, MATCHES, WELCOMES };

/* What the branch's rows say to the costs, in place of the reference. A row that disagrees already
 * can object only for the sake of its own change, since an override must not preserve a wrong cost.
 * Other opcodes' costs may rest on half of a round trip, so that must not move at all. */
static enum opinion opinion_of(const struct exg_patch *patch, const struct exg_branch *branch,
                               const struct exg_costs *costs, const struct exg_costs *reference)
{
	const bool is_own = !exg_same_costs(reference, &branch->old);
	const struct exg_tolerance usual = {0};
	struct exg_model model = *patch->request->fit->model;
	enum opinion opinion = CONSENTS;

	model.raw.issue_width = patch->request->fit->issue_width;
	for (size_t i = 0; i < branch->cases.count && !exg_same_costs(costs, reference); i++) {
		const struct exg_case *measured = branch->cases.items[i];
		const struct exg_judged *row = measured->row;
		const int excess = row->expected.helper_excess;
		const struct exg_retrial had =
			exg_judge_again(row, &model, reference, excess, &usual);
		const struct exg_retrial has = exg_judge_again(row, &model, costs, excess, &usual);
		const double gain =
			fabs(had.value - row->sample.value) - fabs(has.value - row->sample.value);

		if ((!i && !exg_fit_allows(measured, costs)) ||
		    (had.verdict == EXG_MATCH && has.verdict != EXG_MATCH) ||
		    (row->expected.trial.plain_crossing && has.value != had.value) ||
		    (exg_disagrees(has.verdict) && !measured->fitted.doubted &&
		     (!exg_disagrees(had.verdict) || (is_own && gain < 0))))
			return OBJECTS;
		if (exg_disagrees(had.verdict) && gain > 0)
			opinion = WELCOMES;
		if (has.value != had.value && has.verdict == EXG_MATCH && opinion == CONSENTS)
			opinion = MATCHES;
	}
	return opinion;
}

/* What the branch is to cost after that many changes, with its writes as they are now. */
static struct exg_costs costs_after(const struct exg_patch *patch, const struct exg_branch *branch,
                                    size_t count)
{
	const struct exg_costs followed = exg_branch_costs(branch);
	const struct exg_costs *own = branch->change < count ? &branch->fitted : &branch->old;

	if (exg_same_costs(&followed, &branch->old) ||
	    opinion_of(patch, branch, &followed, own) == OBJECTS)
		return *own;
	return followed;
}

static bool is_made_of(const struct exg_rw *rw, const struct exg_rw *write)
{
	EXG_EACH (part, &rw->parts)
		if (is_made_of(*part, write))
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

/* What the write would have to cost for the branch's change. False if it is none of its own. */
static bool find_wish(const struct exg_branch *branch, const struct exg_rw *write,
                      struct exg_costs *wish)
{
	for (unsigned i = 0; i < branch->fitted.write_count; i++)
		if (branch->writes[i] == write) {
			*wish = exg_branch_write_for(branch, &branch->fitted, i);
			return true;
		}
	return false;
}

static bool is_moved(const struct exg_rw *write)
{
	return write && !exg_same_costs(&write->costs, &write->stock);
}

/* The part of its weight that the branch gives to the write's costs. One without a change votes to
 * leave them, unless its rows match the new ones too, or it is a memory form that goes along with
 * its register form. */
static double support(const struct exg_patch *patch, const struct exg_branch *branch,
                      const struct exg_rw *write)
{
	const struct exg_costs result = exg_branch_costs(branch);
	struct exg_costs wish;

	if ((find_wish(branch, write, &wish) && exg_same_costs(&wish, &write->costs)) ||
	    exg_same_costs(&result, &branch->fitted))
		return exact_bonus;
	switch (is_moved(write) ? opinion_of(patch, branch, &result, &branch->fitted) : OBJECTS) {
	case WELCOMES:
		return welcome_bonus;
	case MATCHES:
		return exact_bonus;
	case CONSENTS:
		return branch->change != EXG_NO_CHANGE || is_moved(write->plain);
	default:
		return 0;
	}
}

/* An arm that is to cost what the last does will go, and so has no say. Nor has one that was split
 * off from a twin that stays as it is: it gets a new write. */
static double weight_of(const struct exg_td_opcode *opcode, const struct exg_branch *branch)
{
	const struct exg_branch *last = &opcode->branches.items[opcode->branches.count - 1];
	const struct exg_branch *twin =
		branch + (branch->when.negated ? -1 : branch->when.predicate != 0);

	if ((branch->change != EXG_NO_CHANGE && twin->change == EXG_NO_CHANGE) ||
	    (branch != last && exg_same_costs(&branch->fitted, &last->fitted)))
		return 0;
	return opcode->weight * (branch == last ? 1 : variant_share) *
	       (branch->cases.count ? 1 : unmeasured_share);
}

/* The votes on the costs that a statement's writes hold now. */
struct ballot {
	double in_favour, all;
	bool is_vetoed;
	struct exg_map overrides; /* the costs that the exceptions would need */
	size_t change;            /* the first that the new costs serve */
};

static void count_votes(const struct exg_patch *patch, const struct exg_rw *write,
                        struct ballot *ballot)
{
	/* A placeholder's opcodes have nothing in common but that nobody timed them. */
	const bool needs_all = write->stock.latency[0] == EXG_PLACEHOLDER_LATENCY;

	EXG_EACH (user, &write->users) {
		const struct exg_td_opcode *opcode = *user;

		ballot->is_vetoed |= is_moved(write) && opcode->is_fixed;
		EXG_EACH (branch, &opcode->branches) {
			if (!uses(branch, write) || ballot->is_vetoed)
				continue;
			const struct exg_costs followed = exg_branch_costs(branch);
			const struct exg_costs needed = costs_after(patch, branch, patch->made);
			const double given = support(patch, branch, write);
			const double weight = weight_of(opcode, branch);

			ballot->is_vetoed =
				is_moved(write) && given == 0 &&
				(needs_all || (branch->cases.count && !opcode->can_override));
			ballot->in_favour += given * weight;
			ballot->all += weight;
			if (is_moved(write) && given * weight > 0 &&
			    branch->change < ballot->change)
				ballot->change = branch->change;
			if (!exg_same_costs(&followed, &needed))
				exg_map_add(&ballot->overrides, &needed, sizeof needed);
		}
	}
}

/* Makes the costs that the writes hold their edit, if they beat the best score. The first to be put
 * to the vote must be the stock costs. */
static void put_to_vote(const struct exg_patch *patch, struct exg_rw *plain, double *best)
{
	struct ballot ballot = {.is_vetoed = !exg_can_edit(patch, plain), .change = EXG_NO_CHANGE};
	double score;

	for (const struct exg_rw *write = plain; write; write = write->folded)
		count_votes(patch, write, &ballot);
	score = ballot.in_favour -
	        override_price * ballot.all *
	                fmin((double)ballot.overrides.count, most_overrides_priced);
	exg_map_free(&ballot.overrides);
	if (ballot.is_vetoed || score <= *best || (ballot.change == EXG_NO_CHANGE && !isinf(*best)))
		return;
	*best = score;
	for (struct exg_rw *write = plain; write; write = write->folded) {
		write->edited = write->costs;
		write->change = ballot.change;
	}
}

/* Moves the costs by the way from `from` to `to`. False when that takes one below zero. */
static bool shift(struct exg_costs *costs, const struct exg_costs *from, const struct exg_costs *to)
{
	costs->latency[0] += to->latency[0] - from->latency[0];
	return costs->latency[0] >= 0 && exg_costs_add_work(costs, to, 1) &&
	       exg_costs_add_work(costs, from, -1);
}

/* The set's keys are struct exg_costs. */
static void add_wishes(const struct exg_rw *write, struct exg_map *wishes)
{
	struct exg_costs wish;

	EXG_EACH (user, &write->users)
		EXG_EACH (branch, &(*user)->branches)
			if (branch->change != EXG_NO_CHANGE && find_wish(branch, write, &wish))
				exg_map_add(wishes, &wish, sizeof wish);
}

/* A Pair's folded write moves with its plain one, and by what else the multiclass takes. */
static void vote_on(const struct exg_patch *patch, struct exg_rw *plain)
{
	struct exg_rw *folded = plain->folded;
	EXG_SCOPED(map) wishes = {0};
	EXG_SCOPED(map) folded_wishes = {0};
	double best = -INFINITY;

	exg_map_add(&wishes, &plain->stock, sizeof plain->stock);
	add_wishes(plain, &wishes);
	if (folded)
		add_wishes(folded, &folded_wishes);
	for (size_t i = 0; folded && i < folded_wishes.count; i++) {
		struct exg_costs implied = plain->stock;

		if (shift(&implied, &folded->stock, (void *)folded_wishes.items[i].bytes))
			exg_map_add(&wishes, &implied, sizeof implied);
	}
	for (size_t i = 0; i < wishes.count && wishes.count + folded_wishes.count > 1; i++) {
		memcpy(&plain->costs, wishes.items[i].bytes, sizeof plain->costs);
		if (folded)
			folded->costs = folded->stock;
		if (!folded || shift(&folded->costs, &plain->stock, &plain->costs))
			put_to_vote(patch, plain, &best);
		for (size_t k = 0; folded && k < folded_wishes.count; k++) {
			memcpy(&folded->costs, folded_wishes.items[k].bytes, sizeof folded->costs);
			put_to_vote(patch, plain, &best);
		}
	}
	for (struct exg_rw *write = plain; write; write = write->folded)
		write->costs = write->change == EXG_NO_CHANGE ? write->stock : write->edited;
}

void exg_vote_on_classes(struct exg_patch *patch)
{
	EXG_EACH (rw, &patch->records.all)
		if (!(*rw)->plain && exg_can_edit(patch, *rw))
			vote_on(patch, *rw);
}

void exg_take_changes(struct exg_patch *patch, size_t count)
{
	EXG_EACH (rw, &patch->records.all)
		(*rw)->costs = (*rw)->change < count ? (*rw)->edited : (*rw)->stock;
	EXG_EACH (opcode, &patch->records.opcodes) {
		unsigned writes = 0;

		EXG_EACH (branch, &opcode->branches) {
			branch->before = branch->wanted;
			branch->wanted = costs_after(patch, branch, count);
			writes = MAX(writes, branch->wanted.write_count);
		}
		/* All branches share one InstRW, and so the number of writes. */
		EXG_EACH (branch, &opcode->branches)
			exg_costs_give_writes(&branch->wanted, writes);
	}
}
