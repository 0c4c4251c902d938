#include "model/private.h"

unsigned exg_costs_differences(const struct exg_costs *a, const struct exg_costs *b)
{
	unsigned parts = 0;

	if (a->write_count != b->write_count ||
	    memcmp(a->latency, b->latency, sizeof a->latency) != 0)
		parts |= EXG_COST_LATENCY;
	if (memcmp(a->advance, b->advance, sizeof a->advance) != 0)
		parts |= EXG_COST_ADVANCES;
	if (a->uops != b->uops)
		parts |= EXG_COST_UOPS;
	if (memcmp(a->holds, b->holds, sizeof a->holds) != 0)
		parts |= EXG_COST_RESOURCES;
	return parts;
}

int exg_costs_latency(const struct exg_costs *costs, int write)
{
	int longest = 0;

	if (write >= 0 && write < (int)costs->write_count)
		return costs->latency[write];
	for (unsigned i = 0; i < costs->write_count; i++)
		if (costs->latency[i] > longest)
			longest = costs->latency[i];
	return longest;
}

void exg_costs_give_writes(struct exg_costs *costs, unsigned count)
{
	for (const int longest = exg_costs_latency(costs, EXG_NO_OPERAND);
	     costs->write_count < count;)
		costs->latency[costs->write_count++] = longest;
}

unsigned exg_costs_cycles_on(const struct exg_costs *costs, unsigned resource)
{
	for (unsigned i = 0; i < costs->hold_count; i++)
		if (costs->holds[i].resource == resource)
			return costs->holds[i].cycles;
	return 0;
}

bool exg_costs_hold(struct exg_costs *costs, unsigned resource, unsigned cycles)
{
	struct exg_hold *hold = costs->holds, *end = hold + costs->hold_count;

	while (hold < end && hold->resource < resource)
		hold++;
	if (hold < end && hold->resource == resource) {
		memmove(hold, hold + 1, (size_t)(--end - hold) * sizeof *hold);
		costs->holds[--costs->hold_count] = (struct exg_hold){0};
	}
	if (!cycles)
		return true;
	if (costs->hold_count == EXG_MAX_HOLDS)
		return false;
	memmove(hold + 1, hold, (size_t)(end - hold) * sizeof *hold);
	*hold = (struct exg_hold){resource, cycles};
	costs->hold_count++;
	return true;
}
