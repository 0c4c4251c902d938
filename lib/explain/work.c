#include "explain/work.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "explain/delay.h"
#include "explain/dispatch.h"
#include "model/port_names.h"
#include "table/row.h"

/* A throughput this many times what its ports and slots allow shows another limit. Wide
 * instructions fall short of their ports by up to 15 % through uneven scheduling alone. */
#define UNEXPLAINED_FACTOR 1.25
/* Settled timings lie within this factor of the truth. */
#define TIMING_SCATTER 1.03
/* Cycles. Below this, an upper bound on a throughput may be its snippet's overhead. */
#define LEAST_TRUSTED_UPPER 4.0
/* Counted ports whose loads are within this share of each other take turns at one uop. */
#define EVEN_SHARE 0.7

static const struct exg_cost_query throughput_query = {.mode = EXG_INVERSE_THROUGHPUT};
static const struct exg_cost_query uops_query = {.mode = EXG_UOPS};

static void add_use(struct exg_work *work, exg_units set, double cycles, enum exg_basis basis)
{
	if (set && cycles > 0)
		*EXG_PUSH(&work->uses) = (struct exg_port_work){set, cycles, basis};
}

static void add_throughput(struct exg_work *work, const char *name, double cycles)
{
	const exg_units unit = exg_port_set_named(&work->ports, name, strlen(name));

	work->ports.throughputs |= unit;
	add_use(work, unit, cycles, EXG_MEASURED);
}

static void add_inferred(struct exg_work *work, const char *cell)
{
	struct exg_pair_text pair;
	double cycles;

	while (exg_pairs_next(&cell, &pair))
		if (exg_pair_number(&pair, &cycles))
			add_use(work, exg_port_set_named(&work->ports, pair.key, pair.key_length),
			        cycles, EXG_MEASURED);
}

/* Counters give each port's load, not which ports could have stood in for each other. Ports with
 * even loads are taken as one set if the model has a set that holds them all. False for counters
 * that are not those of ports. */
static bool add_counted(struct exg_work *work, const char *cell, const struct exg_class *class)
{
	const size_t first = work->uses.count;
	struct exg_pair_text pair;
	double cycles;

	while (exg_pairs_next(&cell, &pair)) {
		if (*pair.key != 'P' || !exg_pair_number(&pair, &cycles)) {
			work->uses.count = first;
			return false;
		}

		exg_units set = exg_port_set_named(&work->ports, pair.key, pair.key_length);
		const double load = cycles / fmax(1, exg_port_set_width(&work->ports, set));

		for (size_t i = first; set && i < work->uses.count; i++) {
			struct exg_port_work *use = &work->uses.items[i];
			const double other =
				use->cycles / exg_port_set_width(&work->ports, use->set);
			bool together = !class->modelled;

			for (size_t k = 0; k < class->demand_count; k++)
				together |= !((use->set | set) & ~class->demands[k].units);
			if (together && fmin(load, other) >= EVEN_SHARE * fmax(load, other)) {
				use->set |= set;
				use->cycles += cycles;
				set = 0;
			}
		}
		add_use(work, set, cycles, EXG_MEASURED);
	}
	return true;
}

/* Returns whether they are all known. */
static bool add_measured_ports(struct exg_work *work, const struct exg_cost_row *uops,
                               const struct exg_class *class)
{
	if (!uops || (uops->counted && !add_counted(work, uops->ports, class)))
		return false;
	if (!uops->counted)
		add_inferred(work, uops->ports);
	return !uops->ports_in_doubt;
}

/* Makes the step's ports agree with its measured throughput: never slower, and if they would be
 * faster, its divider or else a unit of its own is busy for that long. */
static void fit_to_throughput(struct exg_work *work, size_t first, const struct exg_step *step,
                              size_t number, const struct exg_cost_row *throughput)
{
	const struct exg_port_work_list own = {work->uses.items + first, work->uses.count - first,
	                                       0};
	const double least = throughput->upper && throughput->value < LEAST_TRUSTED_UPPER
	                             ? throughput->floor
	                             : throughput->value;
	struct exg_port_work busiest;

	for (size_t round = 0;; round++) {
		busiest = exg_busiest_ports(&work->ports, &own, 0);
		if (round == own.count || busiest.cycles <= throughput->value * TIMING_SCATTER)
			break;
		for (size_t i = 0; i < own.count; i++)
			if (!(own.items[i].set & ~busiest.set))
				own.items[i].cycles *= throughput->value / busiest.cycles;
	}
	for (size_t i = 0; i < own.count; i++) {
		exg_units set = own.items[i].set;

		if (least > 0 && exg_ends_with(work->ports.names[exg_units_take(&set)], "DIV")) {
			own.items[i].cycles = least;
			own.items[i].basis = EXG_MEASURED;
			return;
		}
	}
	if (step->info.branch ||
	    least <= UNEXPLAINED_FACTOR *
	                     fmax(busiest.cycles, work->by_step[number].slots / work->width))
		return;
	add_throughput(work, step->info.name, least);
}

const char *exg_plain_vector_load(const struct exg_step *step)
{
	struct exg_accesses reads, writes;
	bool vector = false;

	exg_find_accesses(step, &reads, &writes);
	for (unsigned i = 0; i < writes.count; i++)
		vector |= exg_access_is_vector(&writes.items[i]);
	if (!vector || !step->info.may_load)
		return NULL;
	if (step->access_bytes == 64)
		return "VMOVUPSZrm";
	return step->access_bytes == 32 ? "VMOVUPSYrm" : "MOVUPSrm";
}

/* On Zen and Golden Cove only some of the load ports serve vectors, and no row says which. */
static void add_vector_load(struct exg_work *work, const struct exg_prices *prices,
                            const struct exg_step *step)
{
	const char *opcode = exg_plain_vector_load(step);
	const struct exg_cost_row *vector =
		opcode ? exg_cost_of_opcode(prices, opcode, throughput_query) : NULL;
	const struct exg_cost_row *scalar =
		exg_cost_of_opcode(prices, EXG_RELOAD_OPCODE, throughput_query);

	if (vector && scalar && vector->value > UNEXPLAINED_FACTOR * scalar->value)
		add_throughput(work, "vector loads", vector->value);
}

static void add_step(struct exg_work *work, const struct exg_prices *prices,
                     const struct exg_step *step, size_t number)
{
	const struct exg_class *class = exg_model_class_of(prices->model, &step->inst);
	const struct exg_cost_row *uops = exg_cost_of_step(prices, step, uops_query);
	const struct exg_cost_row *throughput = exg_cost_of_step(prices, step, throughput_query);
	const size_t first = work->uses.count;
	const bool measured = add_measured_ports(work, uops, class);
	const bool uses_units = class->modelled && !exg_step_is_eliminated(prices, step);
	exg_units named = 0;

	exg_find_slots(&work->by_step[number], work->width, prices, step);
	for (size_t i = first; i < work->uses.count; i++)
		named |= work->uses.items[i].set;
	/* The model alone knows of the units that are not ports. */
	for (size_t i = 0; uses_units && i < class->demand_count; i++) {
		const struct exg_demand *demand = &class->demands[i];

		if (!(demand->units & named) &&
		    (!measured || (throughput && !exg_are_ports(&work->ports, demand->units))))
			add_use(work, demand->units, demand->cycles, EXG_NOT_MEASURED);
	}
	add_vector_load(work, prices, step);
	if (throughput)
		fit_to_throughput(work, first, step, number, throughput);
}

/* An access that spans two cache lines is made twice. */
static void add_second_access(struct exg_work *work, const struct exg_prices *prices,
                              const struct exg_step *step, size_t first, double share)
{
	const struct exg_cost_row *load = exg_cost_of_opcode(prices, EXG_RELOAD_OPCODE, uops_query);
	const size_t end = work->uses.count;

	if (!step->info.may_load || exg_step_is(step, "*MOV[AU]P* *MOVDQ* MOV[136]?rm")) {
		for (size_t i = first; i < end; i++)
			work->uses.items[i].cycles *= 1 + share;
	} else if (load && !load->counted) {
		add_inferred(work, load->ports);
		for (size_t i = end; i < work->uses.count; i++)
			work->uses.items[i].cycles *= share;
	}
}

/* The step's arithmetic, which has the widest choice of ports, is done by the branch. */
static void fuse(struct exg_work *work, size_t step)
{
	struct exg_port_work *widest = NULL;

	work->by_step[step].fused = true;
	work->by_step[step].slots = fmax(0, work->by_step[step].slots - 1);
	for (size_t i = work->by_step[step].first_use; i < work->uses.count; i++)
		if (!widest || exg_port_set_width(&work->ports, work->uses.items[i].set) >
		                       exg_port_set_width(&work->ports, widest->set))
			widest = &work->uses.items[i];
	if (widest)
		*widest = work->uses.items[--work->uses.count];
}

void exg_work_find(struct exg_work *work, const struct exg_prices *prices,
                   const struct exg_pass *pass)
{
	*work = (struct exg_work){.by_step = exg_alloc(pass->habits.count, sizeof *work->by_step)};
	work->uses.items = exg_grow(NULL, &work->uses.capacity, 1, sizeof *work->uses.items);
	exg_port_list_start(&work->ports, prices->model);
	exg_find_front_end(work, prices);
	work->fetch = exg_fetch_of(pass, prices->cpu);
	for (size_t i = 0; i < pass->habits.count; i++) {
		const size_t first = work->by_step[i].first_use = work->uses.count;

		add_step(work, prices, &pass->items[i], i);
		if (i + 1 != pass->count && i + 1 < pass->habits.count &&
		    exg_steps_fuse(&pass->items[i], &pass->items[i + 1]))
			fuse(work, i);
		if (pass->habits.items[i].splits > 0)
			add_second_access(work, prices, &pass->items[i], first,
			                  pass->habits.items[i].splits);
		work->by_step[i].use_count = work->uses.count - first;
		for (size_t use = first; use < work->uses.count; use++)
			work->uses.items[use].cycles *= pass->habits.items[i].runs;
	}
	exg_round_to_microcode(work, pass->count);
	for (size_t i = 0; i < pass->habits.count; i++) {
		work->slots += work->by_step[i].slots * pass->habits.items[i].runs;
		work->fetch_pieces += exg_fetch_pieces(work->fetch, pass, i);
		work->taken_branches += pass->habits.items[i].taken;
	}
}

void exg_work_free(struct exg_work *work)
{
	free(work->by_step);
	free(work->uses.items);
}
