#include "fit/patch/plan.h"

bool exg_costs_add_work(struct exg_costs *to, const struct exg_costs *costs, int sign)
{
	long uops = (long)to->uops + sign * (long)costs->uops;

	if (uops < 0)
		return false;
	to->uops = (unsigned)uops;
	for (unsigned i = 0; i < costs->hold_count; i++) {
		const struct exg_hold *hold = &costs->holds[i];
		long cycles = exg_costs_cycles_on(to, hold->resource) + sign * (long)hold->cycles;

		if (cycles < 0 || !exg_costs_hold(to, hold->resource, (unsigned)cycles))
			return false;
	}
	return true;
}

struct exg_costs exg_rw_costs(const struct exg_rw *rw)
{
	struct exg_costs sum = {.write_count = rw != NULL};

	if (rw && rw->kind == EXG_RW_COSTS)
		return rw->costs;
	for (size_t i = 0; rw && i < rw->parts.count; i++) {
		struct exg_costs part = exg_rw_costs(rw->parts.items[i]);

		sum.latency[0] += part.latency[0];
		exg_costs_add_work(&sum, &part, 1);
	}
	return sum;
}

static bool has_plain_costs(const struct exg_rw *rw)
{
	EXG_EACH (part, &rw->parts)
		if (!has_plain_costs(*part))
			return false;
	return rw->kind == EXG_RW_COSTS || (rw->kind == EXG_RW_SEQUENCE && rw->parts.count);
}

static bool have_same_predicates(const struct exg_rw *a, const struct exg_rw *b)
{
	const struct exg_td_value *of_a = exg_td_field(a->record, "Variants");
	const struct exg_td_value *of_b = exg_td_field(b->record, "Variants");

	for (size_t i = 0; i < a->parts.count; i++)
		if (exg_td_field(exg_td_item(of_a, i), "Predicate") !=
		    exg_td_field(exg_td_item(of_b, i), "Predicate"))
			return false;
	return a->parts.count == b->parts.count;
}

struct exg_costs exg_branch_costs(const struct exg_branch *branch)
{
	struct exg_costs sum = {0};

	for (unsigned i = 0; i < EXG_MAX_READS && branch->reads[i]; i++)
		sum.advance[i] = branch->reads[i]->costs.advance[0];
	while (sum.write_count < EXG_MAX_WRITES && branch->writes[sum.write_count]) {
		const struct exg_costs write = exg_rw_costs(branch->writes[sum.write_count]);

		sum.latency[sum.write_count++] = write.latency[0];
		exg_costs_add_work(&sum, &write, 1);
	}
	return sum;
}

static bool follow(const struct exg_rws *list, const struct exg_rw *variant, size_t choice,
                   struct exg_branch *branch)
{
	unsigned reads = 0, writes = 0;

	for (size_t i = 0; i < list->count; i++) {
		struct exg_rw *rw = list->items[i];

		if (variant && rw->kind == EXG_RW_VARIANT && have_same_predicates(rw, variant))
			rw = rw->parts.items[choice];
		if (!has_plain_costs(rw) || reads == EXG_MAX_READS || writes == EXG_MAX_WRITES)
			return false;
		*(rw->is_read ? &branch->reads[reads++] : &branch->writes[writes++]) = rw;
	}
	branch->old = branch->fitted = branch->wanted = branch->before = exg_branch_costs(branch);
	branch->change = EXG_NO_CHANGE;
	return writes;
}

struct exg_branches exg_branches_of(const struct exg_rws *list)
{
	struct exg_branches branches = {0};

	for (size_t i = 0; i < list->count && !branches.variant; i++)
		if (list->items[i]->kind == EXG_RW_VARIANT)
			branches.variant = list->items[i];
	branches.count = branches.variant ? branches.variant->parts.count : 1;
	branches.capacity = branches.count + !branches.count;
	branches.items = exg_alloc(branches.capacity, sizeof *branches.items);
	for (size_t i = 0; i < branches.count; i++)
		if (!follow(list, branches.variant, i, &branches.items[i]))
			branches.count = 0;
	return branches;
}

/* The write that holds the most resources; the others mostly give a second result's latency. */
static unsigned main_write(const struct exg_branch *branch)
{
	unsigned best = 0;

	for (unsigned i = 1; i < branch->old.write_count; i++)
		if (exg_rw_costs(branch->writes[i]).hold_count >
		    exg_rw_costs(branch->writes[best]).hold_count)
			best = i;
	return best;
}

/* The main write takes the whole change in uops and resources. If that would leave it with less
 * than nothing, it takes over those of the other writes too. */
struct exg_costs exg_branch_write_for(const struct exg_branch *branch,
                                      const struct exg_costs *costs, unsigned position)
{
	const unsigned main = main_write(branch);
	struct exg_costs all = {0}, rest, own;
	bool others_stay = true;

	exg_costs_add_work(&all, costs, 1);
	rest = all;
	for (unsigned i = 0; i < costs->write_count && others_stay; i++) {
		own = exg_rw_costs(branch->writes[i]);
		others_stay = i == main || exg_costs_add_work(&rest, &own, -1);
	}
	if (position == main)
		own = others_stay ? rest : all;
	else
		own = exg_rw_costs(others_stay ? branch->writes[position] : NULL);
	own.write_count = 1;
	own.latency[0] = costs->latency[position];
	return own;
}
