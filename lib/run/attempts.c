#include "run/attempts.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

/* Relative to the value. */
#define AGREEMENT 0.015
#define WIDEST_AGREEMENT 0.03
#define WIDEST_SPREAD 0.1
/* In the value's unit: what the last printed digits of a value near 0 are worth. */
#define SMALLEST_GAP 0.004

struct group {
	size_t count;
	const struct exg_result *members[EXG_MOST_ATTEMPTS]; /* by ascending value */
};

static void join(struct group *group, const struct exg_result *result)
{
	size_t at = group->count++;

	for (; at > 0 && group->members[at - 1]->value > result->value; at--)
		group->members[at] = group->members[at - 1];
	group->members[at] = result;
}

/* The spread of an attempt that did not settle is no excuse. */
static bool agree(const struct exg_result *a, const struct exg_result *b)
{
	double larger = fmax(a->value, b->value);
	bool settled = a->outcome == EXG_OUTCOME_OK && b->outcome == EXG_OUTCOME_OK;
	double allowed = settled ? fmax(a->spread + b->spread, AGREEMENT * larger)
	                         : WIDEST_AGREEMENT * larger;

	return fabs(a->value - b->value) <= fmax(allowed, SMALLEST_GAP) &&
	       (!a->inferred || exg_equal(a->ports, b->ports));
}

static struct group largest_agreement(const struct group *all)
{
	struct group best = {0};

	for (size_t i = 0; i < all->count; i++) {
		struct group group = {0};

		for (size_t k = 0; k < all->count; k++)
			if (agree(all->members[i], all->members[k]))
				join(&group, all->members[k]);
		if (group.count > best.count)
			best = group;
	}
	return best;
}

/* The median, with a spread that reaches every member. */
static struct exg_result merge(const struct group *group, enum exg_outcome outcome)
{
	const struct exg_result *low = group->members[(group->count - 1) / 2];
	struct exg_result merged = *group->members[group->count / 2];

	merged.outcome = outcome;
	merged.value = (low->value + merged.value) / 2;
	merged.spread = fmax(low->spread, merged.spread);
	for (size_t i = 0; i < group->count; i++) {
		merged.spread = fmax(merged.spread, fabs(group->members[i]->value - merged.value));
		merged.upper &= group->members[i]->upper;
	}
	return merged;
}

static bool is_confirmed(const struct group *all, const struct group *agreeing)
{
	if (all->count == 2 && agreeing->count == 2)
		return all->members[0]->outcome == EXG_OUTCOME_OK &&
		       all->members[1]->outcome == EXG_OUTCOME_OK;
	return agreeing->count >= 3 && agreeing->count + 1 >= all->count;
}

static struct exg_result give_up(const struct group *all, const struct exg_result *shared)
{
	struct exg_result merged;

	if (all->count < EXG_MOST_ATTEMPTS) {
		merged = all->count ? merge(all, EXG_OUTCOME_SHARED) : *shared;
		exg_result_fail(&merged, EXG_OUTCOME_SHARED,
		                "shared: another thread kept using the core");
		return merged;
	}
	/* Some code runs at one of several nearby speeds, by the luck of its start. */
	merged = merge(all, EXG_OUTCOME_OK);
	if (merged.inferred || merged.spread > WIDEST_SPREAD * merged.value)
		exg_result_fail(&merged, EXG_OUTCOME_UNSETTLED,
		                "unsettled: attempts gave %.3g to %.3g", all->members[0]->value,
		                all->members[all->count - 1]->value);
	return merged;
}

/* Another thread only adds time, so the lowest disturbed attempt is the one to keep. */
static void keep(struct exg_attempts *attempts, const struct exg_result *result)
{
	bool shared = result->outcome == EXG_OUTCOME_SHARED;

	attempts->history.shared += shared;
	attempts->history.exact |= !shared && !result->upper;
	for (size_t i = 0; shared && i < attempts->count; i++)
		if (attempts->items[i].outcome == EXG_OUTCOME_SHARED) {
			if (result->value < attempts->items[i].value ||
			    isnan(attempts->items[i].value))
				attempts->items[i] = *result;
			return;
		}
	attempts->items = exg_realloc(attempts->items, attempts->count + 1, sizeof *result);
	attempts->items[attempts->count++] = *result;
}

bool exg_attempts_add(struct exg_attempts *attempts, struct exg_result *result)
{
	const struct exg_result *shared = result;
	struct group all = {0};

	if (result->outcome > EXG_OUTCOME_SHARED)
		return true;
	keep(attempts, result);
	for (size_t i = 0; i < attempts->count; i++)
		if (attempts->items[i].outcome == EXG_OUTCOME_SHARED)
			shared = &attempts->items[i];
		else
			join(&all, &attempts->items[i]);
	struct group agreeing = largest_agreement(&all);

	if (is_confirmed(&all, &agreeing))
		*result = merge(&agreeing, EXG_OUTCOME_OK);
	else if (all.count == EXG_MOST_ATTEMPTS ||
	         attempts->history.shared == EXG_MOST_SHARED_ATTEMPTS)
		*result = give_up(&all, shared);
	else
		return false;
	return true;
}

void exg_attempts_free(struct exg_attempts *attempts)
{
	free(attempts->items);
	*attempts = (struct exg_attempts){0};
}
