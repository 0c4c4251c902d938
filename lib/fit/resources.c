/* resources.c: the ports say which resources, and the throughput for how long. The search tries
 * each measured route with each way of reaching each measured throughput. */
#include "fit/private.h"

#include "isa/instruction.h"

/* The search tries at most this many counts of uops, sets of ports and throughputs. */
enum { MOST_TRIED = 4 };

/* The price of each edit, where a disagreement costs 1. They only rank equally good fits. */
static const double edit_price = 0.02, cycle_price = 0.01;

struct numbers_tried {
	double items[MOST_TRIED];
	size_t count;
};

struct resource_search {
	const struct exg_fitter *fitter;
	const struct exg_model *model;
	const struct exg_fit_form *form;
	struct numbers_tried uops, throughputs;
	double bound; /* on the throughput, where that is all that is known; else INFINITY */
	const struct exg_port_readings *routes[MOST_TRIED];
	size_t route_count;
	bool ports_seen, ports_known; /* some are at work; and not in doubt */
	bool portless;
	struct exg_costs best;
	double best_penalty;
};

static void add_number(struct numbers_tried *numbers, double value)
{
	EXG_EACH (number, numbers)
		if (fabs(*number - value) <= 0.03 * value)
			return;
	if (numbers->count < MOST_TRIED && value >= 0 && value <= EXG_MOST_CYCLES)
		numbers->items[numbers->count++] = value;
}

static void add_route(struct resource_search *search, const struct exg_sample *sample)
{
	const struct exg_port_readings *ports =
		exg_ports_read(search->fitter->ports, search->model, sample);

	search->ports_seen |= ports->used || ports->unmapped;
	search->ports_known |= ports->kind_count > 0;
	search->portless |= sample->inferred ? !*sample->note : *sample->ports;
	for (size_t i = 0; i < search->route_count; i++)
		if (search->routes[i] == ports)
			return;
	if (search->route_count < MOST_TRIED)
		search->routes[search->route_count++] = ports;
}

static void take_evidence(struct resource_search *search, const struct exg_fit_evidence *evidence)
{
	const struct exg_sample *sample = &evidence->row->sample;
	const bool exact = exg_evidence_is_exact(search->fitter, evidence);

	if (sample->mode == EXG_INVERSE_THROUGHPUT && exact)
		add_number(&search->throughputs, sample->value);
	else if (sample->mode == EXG_INVERSE_THROUGHPUT && evidence->row->verdict == EXG_HIGH)
		search->bound = fmin(search->bound, sample->value);
	if (sample->mode == EXG_UOPS && exact)
		add_number(&search->uops, fmax(1, round(sample->value)));
	if (sample->mode == EXG_UOPS && !sample->upper)
		add_route(search, sample);
}

static unsigned copies_of(const struct exg_model *model, unsigned resource)
{
	return model->resources[resource].raw.copies;
}

static bool is_divider(const struct exg_model *model, unsigned resource)
{
	return strstr(model->resources[resource].raw.name, "Divider");
}

static double price_of(const struct resource_search *search, const struct exg_costs *costs)
{
	const struct exg_costs *old = &search->form->class->costs;
	double price = costs->uops != old->uops ? edit_price : 0;

	for (unsigned i = 0; i < old->hold_count; i++)
		price += exg_costs_cycles_on(costs, old->holds[i].resource) ? 0 : edit_price;
	for (unsigned i = 0; i < costs->hold_count; i++) {
		const struct exg_hold *hold = &costs->holds[i];
		const double before = exg_costs_cycles_on(old, hold->resource);

		if (hold->cycles != before && !is_divider(search->model, hold->resource))
			price += edit_price +
			         cycle_price * fabs(log2(hold->cycles / fmax(before, 1)));
	}
	return price;
}

static void consider(struct resource_search *search, struct exg_costs costs)
{
	EXG_EACH (uop, &search->uops) {
		double penalty;

		costs.uops = (unsigned)*uop;
		penalty = price_of(search, &costs);
		if (penalty >= search->best_penalty || (!costs.uops && costs.hold_count))
			continue;
		penalty += exg_form_penalty(search->fitter, search->form, EXG_OCCUPANCY, &costs);
		if (penalty < search->best_penalty - 1e-9) {
			search->best = costs;
			search->best_penalty = penalty;
		}
	}
}

/* The longest of the holds that LLVM charges to the resource. */
static struct exg_hold *longest_hold_on(const struct exg_model *model, struct exg_costs *costs,
                                        unsigned resource)
{
	struct exg_hold *longest = NULL;

	for (struct exg_hold *hold = costs->holds; hold < costs->holds + costs->hold_count; hold++)
		if (exg_resource_encloses(model, resource, hold->resource) &&
		    (!longest || hold->cycles > longest->cycles))
			longest = hold;
	return longest;
}

/* Shortens holds until no resource is busier than the throughput allows, or all are one cycle. */
static struct exg_costs shortened(const struct exg_model *model, struct exg_costs costs,
                                  double throughput, double rounding)
{
	for (unsigned resource = 1; resource < model->raw.resource_count; resource++) {
		const unsigned allowed = (unsigned)fmax(
			1, floor(throughput * copies_of(model, resource) + rounding));
		struct exg_hold *hold;
		unsigned cycles;

		while ((cycles = exg_cycles_charged(model, &costs, resource)) > allowed &&
		       (hold = longest_hold_on(model, &costs, resource)) && hold->cycles > 1)
			hold->cycles -= (unsigned)fmin(cycles - allowed, ceil(hold->cycles / 4.0));
	}
	return costs;
}

/* A hold that is too narrow for the throughput goes, if the ports were measured and it is no load
 * or store. Without ports, it may move to a set of the right width around it. */
static void try_move(struct resource_search *search, struct exg_costs rest, struct exg_hold hold,
                     double throughput)
{
	const struct exg_model *model = search->model;
	const double cycles = (double)hold.cycles / copies_of(model, hold.resource);

	if (cycles < throughput || exg_values_agree(&search->fitter->tolerance,
	                                            EXG_INVERSE_THROUGHPUT, cycles, throughput, 0))
		return;
	exg_costs_hold(&rest, hold.resource, 0);
	if (search->ports_known && rest.hold_count && !exg_form_trial(search->form)->accesses)
		consider(search, rest);
	if (search->ports_known || search->portless || search->form->costs.uops > 2)
		return;
	for (unsigned to = 1; to < model->raw.resource_count; to++) {
		struct exg_costs costs = rest;

		if (exg_resource_encloses(model, to, hold.resource) &&
		    to == exg_first_alike(model, to) &&
		    copies_of(model, to) == (unsigned)round(hold.cycles / throughput) &&
		    exg_costs_hold(&costs, to, exg_costs_cycles_on(&rest, to) + hold.cycles))
			consider(search, costs);
	}
}

static void try_longer(struct resource_search *search, struct exg_costs costs, unsigned hold,
                       double throughput)
{
	const unsigned resource = costs.holds[hold].resource;
	const double wanted = round(throughput * copies_of(search->model, resource));
	const unsigned cycles = exg_cycles_charged(search->model, &costs, resource);

	if (wanted > cycles && wanted <= EXG_MOST_CYCLES &&
	    (is_divider(search->model, resource) ||
	     exg_mixes_cover(search->model, search->form, resource))) {
		costs.holds[hold].cycles += (unsigned)wanted - cycles;
		consider(search, costs);
	}
}

/* Throughputs are often half a cycle off a whole one, and noise must not choose the side. */
static void try_throughputs(struct resource_search *search, const struct exg_costs *route)
{
	consider(search, *route);
	/* No hold is shorter than a cycle, so a bound that needs such holds leaves no choice. */
	if (isfinite(search->bound)) {
		const struct exg_costs shortest = shortened(search->model, *route, 0, 0);
		const struct exg_costs longest =
			shortened(search->model, *route, search->bound, 0.1);

		if (exg_same_costs(&shortest, &longest))
			consider(search, shortest);
	}
	EXG_EACH (throughput, &search->throughputs) {
		const struct exg_costs nearest = shortened(search->model, *route, *throughput, 0.6);

		if (!exg_same_costs(&nearest, route))
			consider(search, nearest);
		for (unsigned i = 0; i < nearest.hold_count; i++)
			try_longer(search, nearest, i, *throughput);
		for (unsigned i = 0; i < nearest.hold_count; i++)
			try_move(search, nearest, nearest.holds[i], *throughput);
	}
}

/* Whether a hold is longer than the uops can account for, and so stands for a hidden unit. */
static bool has_hidden_unit(const struct exg_costs *costs)
{
	for (unsigned i = 0; i < costs->hold_count; i++)
		if (costs->holds[i].cycles > costs->uops + 1)
			return true;
	return false;
}

static void try_route(struct resource_search *search, const struct exg_port_readings *ports)
{
	const struct exg_class *class = search->form->class;
	struct exg_costs route = search->form->costs;

	exg_hold_measured_ports(search->model, ports, &route);
	if (exg_same_costs(&route, &search->form->costs))
		return;
	/* Without a throughput, nothing says how long such a unit would hold the new ports. */
	if (search->throughputs.count || !has_hidden_unit(&class->costs) ||
	    exg_class_is_placeholder(class) ||
	    exg_costs_throughput(search->model, &route) >= class->throughput)
		try_throughputs(search, &route);
}

void exg_fit_resources(const struct exg_fitter *fitter, struct exg_fit_form *form)
{
	const struct exg_opcode_info *info = &exg_opcode_get(form->opcode)->info;
	const double before = exg_form_penalty(fitter, form, EXG_OCCUPANCY, &form->costs);
	/* What the renamer does by itself takes no time and no port. */
	const bool became_eliminated =
		form->class->latency > 0 && form->costs.latency[0] == 0 && !info->may_load;
	struct resource_search search = {fitter,
	                                 fitter->model,
	                                 form,
	                                 .bound = INFINITY,
	                                 .best = form->costs,
	                                 .best_penalty = before};
	struct exg_costs portless = form->costs;

	if (before < EXG_WORTH_A_CHANGE && !became_eliminated)
		return;
	add_number(&search.uops, form->costs.uops);
	EXG_EACH (evidence, &form->evidence)
		if (exg_evidence_leads(form, evidence))
			take_evidence(&search, evidence);
	while (portless.hold_count)
		exg_costs_hold(&portless, portless.holds[0].resource, 0);
	if (became_eliminated && !search.ports_seen &&
	    exg_form_penalty(fitter, form, EXG_OCCUPANCY, &portless) < EXG_WORTH_A_CHANGE) {
		form->costs = portless;
		return;
	}
	if ((search.portless &= !search.ports_seen))
		consider(&search, portless);
	if (fitter->renamer && !form->costs.hold_count && !search.ports_seen &&
	    exg_costs_hold(&portless, fitter->renamer, portless.uops))
		consider(&search, portless);
	try_throughputs(&search, &form->costs);
	for (size_t i = 0; i < search.route_count; i++)
		try_route(&search, search.routes[i]);
	if (exg_form_penalty(fitter, form, EXG_OCCUPANCY, &search.best) <=
	    before - EXG_WORTH_A_CHANGE)
		form->costs = search.best;
	/* No chain can time what has no result. If it needs no port either, it is like a NOP. */
	if (search.portless && !form->costs.hold_count && exg_class_is_placeholder(form->class) &&
	    !info->def_count && !info->implicit_def_count)
		memset(form->costs.latency, 0, sizeof form->costs.latency);
}
