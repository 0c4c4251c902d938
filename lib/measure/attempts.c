#include "measure/row.h"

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

/* Only attempts whose samples agreed may differ by their spreads. */
static bool agree(const struct exg_result *a, const struct exg_result *b)
{
	double larger = fmax(a->value, b->value);
	bool settled = a->outcome == EXG_OUTCOME_OK && b->outcome == EXG_OUTCOME_OK;
	double allowed = settled ? fmax(a->spread + b->spread, EXG_AGREEMENT * larger)
	                         : EXG_LOOSE_AGREEMENT * larger;

	/* An inference that did not settle is incomplete. A count is exact, but a loose bound is a
	 * time, and has its spread. */
	if (a->inferred)
		return settled && exg_equal(a->ports, b->ports) &&
		       fabs(a->value - b->value) <=
		               (a->upper && b->upper ? fmin(a->spread, b->spread) : 0);
	return fabs(a->value - b->value) <= fmax(allowed, EXG_SMALLEST_GAP);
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

/* The median, with a spread that reaches every member. */
static struct exg_result merge(const struct group *group)
{
	const struct exg_result *low = group->members[(group->count - 1) / 2];
	struct exg_result merged = *group->members[group->count / 2];

	merged.outcome = EXG_OUTCOME_OK;
	merged.value = merged.inferred ? low->value : (low->value + merged.value) / 2;
	merged.spread = fmax(low->spread, merged.spread);
	for (size_t i = 0; i < group->count; i++) {
		merged.spread = fmax(merged.spread, fabs(group->members[i]->value - merged.value));
		merged.unpadded = fmax(merged.unpadded, group->members[i]->unpadded);
		merged.upper &= group->members[i]->upper;
	}
	/* A count that any attempt found exactly has none of the others' doubt. */
	if (merged.inferred && !merged.upper &&
	    low->value == group->members[group->count - 1]->value)
		merged.spread = 0;
	return merged;
}

static void refuse_as_unsettled(struct exg_result *merged, const struct group *all)
{
	double low = all->members[0]->value, high = all->members[all->count - 1]->value;

	if (merged->inferred && *merged->reason)
		merged->outcome = EXG_OUTCOME_UNSETTLED;
	else if (high - low > EXG_SMALLEST_GAP)
		exg_result_fail(merged, EXG_OUTCOME_UNSETTLED,
		                "unsettled: attempts gave %.*f to %.*f", exg_decimals_for(low), low,
		                exg_decimals_for(low), high);
	else
		exg_result_fail(merged, EXG_OUTCOME_UNSETTLED, "unsettled: %s",
		                merged->inferred ? "attempts gave different ports"
		                                 : "the samples did not agree");
}

/* A stall only adds slots, so an upper bound does not contradict a lower count that is confirmed.
 */
static struct group without_looser_bounds(const struct group *all)
{
	struct group kept = {0};
	double confirmed = INFINITY;

	for (size_t i = 0; i < all->count; i++) {
		const struct group group = agreeing_with(all, i);

		if (is_confirmed(&group))
			confirmed = fmin(confirmed, group.members[group.count - 1]->value);
		if (!all->members[i]->upper || all->members[i]->value <= confirmed)
			join(&kept, all->members[i]);
	}
	return kept;
}

/* An inference is right or wrong, so one answer must lead clearly; in the end, two to one will do.
 */
static bool decide_by_vote(const struct group *attempts, bool last_chance,
                           struct exg_result *decision)
{
	const struct group relevant = without_looser_bounds(attempts), *all = &relevant;
	size_t votes = 0;
	bool borderline = false;

	for (size_t i = 0; i < all->count; i++) {
		votes += all->members[i]->outcome == EXG_OUTCOME_OK;
		borderline |= all->members[i]->borderline;
	}
	for (size_t i = 0; i < all->count; i++) {
		struct group group = agreeing_with(all, i);
		size_t against = votes - group.count;
		size_t lead = borderline || against ? EXG_DOUBTFUL_LEAD : EXG_PLAIN_LEAD;

		if (group.count >= against + lead ||
		    (last_chance && is_confirmed(&group) && group.count >= 2 * against)) {
			*decision = merge(&group);
			if (decision->upper)
				decision->spread =
					fmax(decision->spread,
				             attempts->members[attempts->count - 1]->value -
				                     decision->value);
			return true;
		}
	}
	return false;
}

/* The slowest speed that is more than one attempt's bad luck. */
static double slowest_speed(const struct group *all)
{
	size_t usual = (all->count - 1) * 3 / 4, i = all->count - 1;

	while (i > usual && agreeing_with(all, i).count < 2)
		i--;
	return all->members[i]->value;
}

/* Some code has several speeds, by the luck of the cache ways and ports that it gets. Bad luck only
 * adds time, so the value is the lowest one confirmed, and the spread reaches the others. */
static bool decide_by_lowest(const struct group *all, unsigned fewest, bool last_chance,
                             struct exg_result *decision)
{
	for (size_t i = 0; i < all->count && (i == 0 || last_chance); i++) {
		struct group group = agreeing_with(all, i);

		if (!is_confirmed(&group))
			continue;
		if (!last_chance &&
		    all->count < (group.count < all->count ? EXG_DOUBTFUL_ATTEMPTS : fewest))
			return false;
		struct exg_result merged = merge(&group);

		double slowest = slowest_speed(all);

		merged.spread = fmax(merged.spread, slowest - merged.value);
		if (merged.spread > fmax(EXG_WIDEST_SPREAD * merged.value, EXG_LATENCY_SLACK)) {
			if (!last_chance)
				return false;
			refuse_as_unsettled(&merged, all);
		} else if (slowest > group.members[group.count - 1]->value &&
		           exg_result_add_speed(&merged, slowest)) {
			exg_result_note(&merged, "two speeds: %.2f in some attempts", slowest);
		}
		*decision = merged;
		return true;
	}
	return false;
}

static struct exg_result give_up(const struct group *all, const struct exg_result *spoilt)
{
	struct exg_result merged = all->count ? merge(all) : *spoilt;

	if (all->count == EXG_MOST_ATTEMPTS)
		refuse_as_unsettled(&merged, all);
	else if (spoilt->outcome == EXG_OUTCOME_VOID)
		exg_result_fail(&merged, EXG_OUTCOME_ERROR,
		                "counters: every sample was void; try --method clock");
	else
		exg_result_fail(&merged, EXG_OUTCOME_SHARED, "%s",
		                *spoilt->reason ? spoilt->reason
		                                : "shared: another thread kept using the core");
	return merged;
}

/* Another thread only adds time, so the lowest value is the one to keep. An inference errs both
 * ways, and there it is the last. */
static void keep_spoilt(struct exg_attempts *attempts, const struct exg_result *result)
{
	const struct exg_result *best = &attempts->best_spoilt;

	if (attempts->spoilt++ == 0 || result->outcome < best->outcome ||
	    (result->outcome == best->outcome && (result->inferred || result->value < best->value)))
		attempts->best_spoilt = *result;
}

bool exg_attempts_add(struct exg_attempts *attempts, struct exg_attempt_rules rules,
                      struct exg_result *result)
{
	struct group all = {0};

	if (result->outcome > EXG_OUTCOME_VOID)
		return true;
	if (!isfinite(result->value) || !isfinite(result->spread))
		result->outcome = EXG_OUTCOME_VOID;
	if (result->outcome >= EXG_OUTCOME_SHARED)
		keep_spoilt(attempts, result);
	else
		attempts->items[attempts->count++] = *result;
	EXG_EACH (attempt, attempts)
		join(&all, attempt);
	bool last_chance =
		all.count == EXG_MOST_ATTEMPTS ||
		(result->outcome >= EXG_OUTCOME_SHARED && attempts->spoilt >= rules.most_spoilt);

	if (result->inferred ? decide_by_vote(&all, last_chance, result)
	                     : decide_by_lowest(&all, rules.fewest, last_chance, result))
		return true;
	if (last_chance)
		*result = give_up(&all, &attempts->best_spoilt);
	return last_chance;
}
