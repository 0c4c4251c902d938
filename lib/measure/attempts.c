#include "measure/attempts.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

/* Relative to the value. */
#define AGREEMENT 0.015
#define WIDEST_AGREEMENT 0.03
#define WIDEST_SPREAD 0.3
/* In the value's unit: what the last printed digits of a value near 0 are worth. */
#define SMALLEST_GAP 0.004
#define SMALLEST_DOUBT 0.1

enum { FEWEST_AFTER_DISSENT = 6 };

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

static struct group agreeing_with(const struct group *all, size_t member)
{
	struct group group = {0};

	for (size_t i = 0; i < all->count; i++)
		if (agree(all->members[member], all->members[i]))
			join(&group, all->members[i]);
	return group;
}

/* Two attempts that settled, or any three. */
static bool is_confirmed(const struct group *group)
{
	size_t settled = 0;

	for (size_t i = 0; i < group->count; i++)
		settled += group->members[i]->outcome == EXG_OUTCOME_OK;
	return settled >= 2 || group->count >= 3;
}

static double median(const struct group *group)
{
	return (group->members[(group->count - 1) / 2]->value +
	        group->members[group->count / 2]->value) /
	       2;
}

/* The median, with a spread that reaches every member. */
static struct exg_result merge(const struct group *group)
{
	struct exg_result merged = *group->members[group->count / 2];

	merged.outcome = EXG_OUTCOME_OK;
	merged.value = median(group);
	merged.spread = fmax(group->members[(group->count - 1) / 2]->spread, merged.spread);
	for (size_t i = 0; i < group->count; i++) {
		merged.spread = fmax(merged.spread, fabs(group->members[i]->value - merged.value));
		merged.upper &= group->members[i]->upper;
	}
	return merged;
}

static void refuse_as_unsettled(struct exg_result *merged, const struct group *all)
{
	double low = all->members[0]->value, high = all->members[all->count - 1]->value;

	if (high - low > SMALLEST_GAP)
		exg_result_fail(merged, EXG_OUTCOME_UNSETTLED,
		                "unsettled: attempts gave %.3g to %.3g", low, high);
	else
		exg_result_fail(merged, EXG_OUTCOME_UNSETTLED, "unsettled: %s",
		                merged->inferred ? "attempts gave different ports"
		                                 : "the samples did not agree");
}

/* An inference is right or wrong, so most attempts must give the same. Slots are whole, so the
 * value is one of theirs. */
static bool decide_by_vote(const struct group *all, struct exg_result *decision)
{
	for (size_t i = 0; i < all->count; i++) {
		struct group group = agreeing_with(all, i);

		if (is_confirmed(&group) && all->count - group.count <= (group.count - 1) / 2) {
			*decision = merge(&group);
			decision->value = group.members[(group.count - 1) / 2]->value;
			return true;
		}
	}
	return false;
}

/* Some code has several speeds, by the luck of the cache ways and ports that it gets. Bad luck only
 * adds time, so the value is the lowest one confirmed; the spread reaches three attempts in four.
 */
static bool decide_by_lowest(const struct group *all, bool last_chance, struct exg_result *decision)
{
	for (size_t i = 0; i < all->count && (i == 0 || last_chance); i++) {
		struct group group = agreeing_with(all, i);

		if (!is_confirmed(&group))
			continue;
		if (!last_chance &&
		    (all->count < all->members[0]->fewest_attempts ||
		     (group.count < all->count && all->count < FEWEST_AFTER_DISSENT)))
			return false;
		struct exg_result merged = merge(&group);

		merged.spread = fmax(merged.spread,
		                     all->members[(all->count - 1) * 3 / 4]->value - merged.value);
		if (merged.spread > fmax(WIDEST_SPREAD * merged.value, SMALLEST_DOUBT)) {
			if (!last_chance)
				return false;
			refuse_as_unsettled(&merged, all);
		}
		*decision = merged;
		return true;
	}
	return false;
}

static struct exg_result give_up(const struct group *all, const struct exg_result *shared)
{
	struct exg_result merged = all->count ? merge(all) : *shared;

	if (all->count == EXG_MOST_ATTEMPTS)
		refuse_as_unsettled(&merged, all);
	else
		exg_result_fail(&merged, EXG_OUTCOME_SHARED,
		                "shared: another thread kept using the core");
	return merged;
}

/* Another thread only adds time, so the lowest disturbed attempt is the one to keep.
 * An inference errs both ways, and there it is the last. */
static void keep(struct exg_attempts *attempts, const struct exg_result *result)
{
	bool shared = result->outcome == EXG_OUTCOME_SHARED;

	attempts->history.shared += shared;
	attempts->history.undisturbed += !shared;
	attempts->history.padded |= result->padded;
	attempts->history.exact |= !shared && !result->upper;
	for (size_t i = 0; shared && i < attempts->count; i++)
		if (attempts->items[i].outcome == EXG_OUTCOME_SHARED) {
			if (result->inferred || result->value < attempts->items[i].value ||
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
	bool last_chance = all.count == EXG_MOST_ATTEMPTS ||
	                   attempts->history.shared == EXG_MOST_SHARED_ATTEMPTS;

	if (result->inferred ? decide_by_vote(&all, result)
	                     : decide_by_lowest(&all, last_chance, result))
		return true;
	if (last_chance)
		*result = give_up(&all, shared);
	return last_chance;
}

void exg_attempts_free(struct exg_attempts *attempts)
{
	free(attempts->items);
	*attempts = (struct exg_attempts){0};
}
