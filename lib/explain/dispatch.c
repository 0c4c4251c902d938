#include "explain/dispatch.h"

#include <math.h>

/* NOPs faster than this many times LLVM's width are being fused, as on Zen 4 (12 for 6). A core
 * that borrows an older one's model is at most 8 for 6. */
#define FUSED_NOPS_FACTOR 1.5
/* In cycles. */
#define DEEPEST_PIPELINE 30

static const struct exg_cost_query throughput = {.mode = EXG_INVERSE_THROUGHPUT};

static void find_width(struct exg_work *work, const struct exg_prices *prices)
{
	const struct exg_cost_row *nop = exg_cost_of_opcode(prices, EXG_WIDTH_OPCODE, throughput);

	work->width = fmax(1, prices->model->raw.issue_width);
	work->width_basis = EXG_NOT_MEASURED;
	if (nop && nop->value > 0 &&
	    (1 / nop->value < FUSED_NOPS_FACTOR * work->width || !prices->model->raw.class_count)) {
		work->width = 1 / nop->value;
		work->width_basis = EXG_MEASURED;
	}
}

/* A figure that no pipeline could have shows that LLVM's window is not this core's. */
static void find_window(struct exg_work *work, const struct exg_prices *prices)
{
	work->window = fmax(1, prices->model->raw.window);
	work->turnaround =
		exg_turnaround_cycles(exg_cost_of_probe(prices, EXG_BROKEN_CHAIN), work->window);
	if (!(work->turnaround > 0 && work->turnaround < DEEPEST_PIPELINE))
		work->turnaround = 0;
}

static void find_branch_cycles(struct exg_work *work, const struct exg_prices *prices)
{
	const struct exg_cost_row *branch =
		exg_cost_of_opcode(prices, EXG_BRANCH_OPCODE, throughput);

	work->branch_cycles = branch ? branch->value : 1;
	work->branch_basis = branch ? EXG_MEASURED : EXG_NOT_MEASURED;
}

void exg_round_to_microcode(struct exg_work *work, size_t count)
{
	const double width = fmax(1, round(work->width));
	size_t last = count;
	double before = 0;

	while (last && !work->by_step[last - 1].microcoded)
		last--;
	for (size_t i = 0; last && i < count; i++) {
		struct exg_step_work *own = &work->by_step[(last + i) % count];

		if (!own->microcoded) {
			before += own->slots;
			continue;
		}
		own->slots = width * (ceil(own->slots / width) + ceil(before / width)) - before;
		before = 0;
	}
}

void exg_find_front_end(struct exg_work *work, const struct exg_prices *prices)
{
	find_width(work, prices);
	find_window(work, prices);
	find_branch_cycles(work, prices);
}

void exg_find_slots(struct exg_step_work *own, double width, const struct exg_prices *prices,
                    const struct exg_step *step)
{
	const struct exg_class *class = exg_model_class_of(prices->model, &step->inst);
	const struct exg_cost_row *uops =
		exg_cost_of_step(prices, step, (struct exg_cost_query){.mode = EXG_UOPS});
	const struct exg_cost_row *rate = exg_cost_of_step(prices, step, throughput);
	const struct exg_opcode_info *info = &step->info;
	/* Intel's models count a memory access apart from the operation whose slot it shares. */
	const double shared = info->may_load || info->may_store || info->call || info->returns;

	own->slots = class->modelled ? fmax(1, class->raw.uops - shared) : 1;
	own->slots_basis = EXG_NOT_MEASURED;
	own->microcoded = uops && uops->microcoded && rate;
	if (own->microcoded) {
		/* It keeps dispatch to itself, though for no longer than its throughput. */
		own->slots = fmin(uops->value, round(rate->value * width));
		own->slots_basis = EXG_MEASURED_TOGETHER;
	} else if (uops && (!uops->upper || uops->value <= own->slots)) {
		own->slots = uops->value;
		own->slots_basis = EXG_MEASURED;
	}
}
