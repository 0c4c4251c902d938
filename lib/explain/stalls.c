#include "explain/stalls.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "explain/timeline.h"

/* Many cores are slow with denormals in these, though not in a sum. */
#define MULTIPLIERS "*MUL* *DIV* *SQRT* VF*MADD* VF*MSUB* *DPP*"
/* Cycles. A probe that is faster than this shows no stall, only its instructions' own cost. */
#define LEAST_STALL 2.0

static struct exg_stall one_misprediction(const struct exg_prices *prices,
                                          const struct exg_work *work)
{
	const double cycles = exg_misprediction_cycles(exg_cost_of_probe(prices, EXG_RANDOM_BRANCH),
	                                               work->branch_cycles);

	if (cycles > LEAST_STALL)
		return (struct exg_stall){1, cycles, EXG_MEASURED};
	return (struct exg_stall){1, prices->model->raw.mispredict_penalty, EXG_NOT_MEASURED};
}

/* 0 when it was not measured: LLVM has no figure. */
static double one_denormal(const struct exg_prices *prices, const struct exg_step *step)
{
	const double cycles = exg_cost_of_probe(
		prices, exg_step_is(step, MULTIPLIERS) ? EXG_DENORMAL_PRODUCT : EXG_DENORMAL_SUM);

	return cycles > LEAST_STALL ? cycles : 0;
}

static void add_stall(struct exg_stall *sum, double times, double each, enum exg_basis basis)
{
	if (times * each > 0)
		*sum = (struct exg_stall){sum->times + times, sum->cycles + times * each, basis};
}

struct exg_stalls exg_find_stalls(const struct exg_prices *prices, const struct exg_pass *pass,
                                  const struct exg_graph *graph, const struct exg_work *work)
{
	struct exg_stalls stalls = {
		.by_step = exg_alloc(pass->habits.count, sizeof(struct exg_stall))};
	struct exg_moments *moments = exg_timeline(pass, graph, work, 1);
	const struct exg_stall penalty = one_misprediction(prices, work);

	for (size_t i = 0; i < pass->habits.count; i++) {
		const struct exg_habit *habit = &pass->habits.items[i];
		const struct exg_step *step = &pass->items[i];
		/* The core follows the wrong path until it has the branch's condition. */
		const double waiting = i < pass->count && step->info.conditional_branch
		                               ? fmax(0, moments[i].flags_done - moments[i].started)
		                               : 0;
		const double denormal = habit->denormals > 0 ? one_denormal(prices, step) : 0;

		add_stall(&stalls.by_step[i], habit->misses, waiting + penalty.cycles,
		          penalty.basis);
		add_stall(&stalls.mispredictions, habit->misses, waiting + penalty.cycles,
		          penalty.basis);
		add_stall(&stalls.by_step[i], habit->denormals, denormal, EXG_MEASURED);
		add_stall(&stalls.denormals, habit->denormals, denormal, EXG_MEASURED);
	}
	free(moments);
	return stalls;
}
