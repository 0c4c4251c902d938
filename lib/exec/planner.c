#include "exec/plan.h"

enum {
	/* Values on which the body faults sooner are used only if no others serve. */
	ENOUGH_PASSES = 24,
	/* A register that makes one pass touch more pages than this is a length, and no data. */
	TRIAL_PAGES = 64,
	RSP = 4,
};

static struct exg_defaults pointers(const struct exg_plan *plan, unsigned value_set)
{
	return (struct exg_defaults){.value_set = value_set,
	                             .flush_denormals = plan->request.setup->hand_written};
}

static bool plan_on_pointers(struct exg_plan *plan)
{
	if (exg_plan_try(plan, pointers(plan, 0), ENOUGH_PASSES))
		return true;
	if (!exg_plan_may_blame_defaults(plan))
		return false;
	struct exg_failure first = plan->failure;

	for (unsigned i = 1; i < 2 * EXG_VALUE_SETS; i++) {
		if (exg_plan_try(plan, pointers(plan, i % EXG_VALUE_SETS),
		                 i < EXG_VALUE_SETS ? ENOUGH_PASSES : EXG_LONG_FACTOR))
			return true;
		if (!exg_plan_may_blame_defaults(plan))
			break;
	}
	plan->failure = first;
	return false;
}

/* The general registers that the body uses, and that neither its setup nor its loop defines. */
static uint32_t undefined_registers(const struct exg_loop_request *request)
{
	const struct exg_own_counter *counter = request->counter;
	uint32_t registers = request->setup->uses & EXG_USES_GENERAL & ~(1u << RSP);

	for (unsigned i = 0; i < EXG_SLOT_VECTOR; i++)
		if (request->setup->given[i] ||
		    (counter && (i == counter->moving || (int)i == counter->bound)))
			registers &= ~(1u << i);
	return registers;
}

static bool survives(struct exg_plan *plan, const struct exg_loop *loop)
{
	double cycles;

	exg_image_load(exg_frame, plan->request.setup, plan->defaults);
	return exg_plan_run(plan, loop, &cycles);
}

/* Finds the first set of pointers on which two passes run. Then it finds where the body has data
 * and no addresses: there a large integer, which is no valid address, causes no fault. */
static bool find_data(struct exg_plan *plan)
{
	struct exg_loop twice = {.copies = 1, .iterations = 2};
	struct exg_defaults *defaults = &plan->defaults;
	uint32_t candidates =
		plan->request.data == EXG_DATA_RANDOM ? 0 : undefined_registers(&plan->request);
	bool runs = false;

	for (unsigned set = 0; set < EXG_VALUE_SETS && !runs; set++) {
		*defaults = pointers(plan, set);
		exg_plan_load(plan);
		runs = exg_plan_write(plan, &twice, 1) && survives(plan, &twice);
	}
	if (!runs)
		return false;
	exg_space_allow(TRIAL_PAGES);
	defaults->data = EXG_DATA_LARGE;
	for (; candidates; candidates &= candidates - 1) {
		uint32_t known = defaults->data_registers;

		defaults->data_registers |= candidates & -candidates;
		if (!survives(plan, &twice))
			defaults->data_registers = known;
	}
	defaults->data_memory = true;
	exg_plan_load(plan);
	exg_space_allow(TRIAL_PAGES);
	defaults->data_memory = exg_plan_write(plan, &twice, 1) && survives(plan, &twice);
	defaults->data = plan->request.data;
	return defaults->data_memory || defaults->data_registers;
}

static bool plan_on_data(struct exg_plan *plan)
{
	return find_data(plan) && exg_plan_try(plan, plan->defaults, ENOUGH_PASSES);
}

bool exg_plan_make(struct exg_plan *plan, const struct exg_loop_request *request)
{
	plan->request = *request;
	bool (*const try_plan)(struct exg_plan *) =
		request->data == EXG_DATA_POINTERS ? plan_on_pointers : plan_on_data;

	if (try_plan(plan))
		return true;
	plan->request.counter = NULL;
	return request->counter && try_plan(plan);
}
