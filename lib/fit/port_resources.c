/* port_resources.c: the resources that a row's ports call for. */
#include "fit/private.h"

/* Counted ports whose cycles are this close share their uops. */
static const double same_level = 0.2;

static exg_units units_of(const struct exg_model *model, const struct exg_hold *hold)
{
	return model->resources[hold->resource].units;
}

static bool straddles(exg_units units, exg_units kind)
{
	return units & kind && units & ~kind;
}

static void add_cycles(struct exg_costs *costs, unsigned resource, double cycles)
{
	if (resource && cycles >= 0.5)
		exg_costs_hold(
			costs, resource,
			(unsigned)fmin(EXG_MOST_CYCLES,
		                       exg_costs_cycles_on(costs, resource) + round(cycles)));
}

static void drop_holds_inside(const struct exg_model *model, exg_units units,
                              struct exg_costs *costs)
{
	for (unsigned i = costs->hold_count; i-- > 0;)
		if (!(units_of(model, &costs->holds[i]) & ~units))
			exg_costs_hold(costs, costs->holds[i].resource, 0);
}

/* Of the resources that have all of `least` and nothing outside `most`. */
static unsigned resource_between(const struct exg_model *model, exg_units least, exg_units most,
                                 bool widest)
{
	unsigned best = 0;
	int best_width = 0;

	for (unsigned i = 1; i < model->raw.resource_count; i++) {
		const exg_units units = model->resources[i].units;
		const int width = __builtin_popcountll(units);

		if (least & ~units || units & ~most ||
		    (best && (widest ? width <= best_width : width >= best_width)))
			continue;
		best = i;
		best_width = width;
	}
	return best;
}

static void add_inferred(const struct exg_model *model, const struct exg_port_readings *readings,
                         exg_units kind, struct exg_costs *costs)
{
	EXG_EACH (reading, readings)
		if (reading->units & kind)
			add_cycles(costs, resource_between(model, reading->units, kind, false),
			           reading->cycles);
}

static double level_of(const struct exg_port_reading *reading)
{
	return reading->cycles / __builtin_popcountll(reading->units);
}

/* A scheduler fills the least busy ports first. So the uops of the busiest ports can go nowhere
 * else, and those of the next busiest may also go to these. */
static void add_counted(const struct exg_model *model, const struct exg_port_readings *readings,
                        exg_units kind, struct exg_costs *costs)
{
	const struct exg_port_reading *end = readings->items + readings->count;
	double carried = 0;

	for (exg_units done = 0, level = 1; level; done |= level) {
		double top = 0;

		level = 0;
		for (const struct exg_port_reading *port = readings->items; port < end; port++)
			if (port->units & kind & ~done)
				top = fmax(top, level_of(port));
		for (const struct exg_port_reading *port = readings->items; port < end; port++)
			if (port->units & kind & ~done && port->cycles > EXG_IDLE_PORT &&
			    level_of(port) >= top - same_level) {
				level |= port->units;
				carried += port->cycles;
			}
		if (level) {
			const unsigned resource =
				resource_between(model, level, level | done, true);

			add_cycles(costs,
			           resource ? resource
			                    : resource_between(model, level, kind, false),
			           carried);
			carried -= round(carried);
		}
	}
}

static bool is_self_contained(const struct exg_model *model,
                              const struct exg_port_readings *readings,
                              const struct exg_costs *costs, exg_units kind)
{
	EXG_EACH (reading, readings)
		if (straddles(reading->units, kind))
			return false;
	for (unsigned i = 0; i < costs->hold_count; i++)
		if (straddles(units_of(model, &costs->holds[i]), kind))
			return false;
	return true;
}

static void ensure_use(const struct exg_model *model, const struct exg_port_kind *kind,
                       struct exg_costs *costs)
{
	for (unsigned i = 0; i < costs->hold_count; i++) {
		const unsigned super = model->resources[costs->holds[i].resource].raw.super;

		if ((units_of(model, &costs->holds[i]) | model->resources[super].units) &
		    kind->any_of)
			return;
	}
	add_cycles(costs, exg_resource_of_units(model, kind->units), 1);
}

void exg_hold_measured_ports(const struct exg_model *model,
                             const struct exg_port_readings *readings, struct exg_costs *costs)
{
	exg_units counted = 0;

	for (size_t i = 0; i < readings->count && !readings->inferred; i++)
		counted |= readings->items[i].units;
	drop_holds_inside(model, counted & ~readings->used, costs);
	for (size_t i = 0; i < readings->kind_count; i++) {
		const struct exg_port_kind *kind = &readings->kinds[i];

		if (kind->any_of) {
			ensure_use(model, kind, costs);
		} else if (is_self_contained(model, readings, costs, kind->units)) {
			drop_holds_inside(model, kind->units, costs);
			(readings->inferred ? add_inferred : add_counted)(model, readings,
			                                                  kind->units, costs);
		}
	}
}

static exg_units added_units(const struct exg_model *model)
{
	exg_units units = 0;

	for (unsigned i = model->llvm_resource_count; i < model->raw.resource_count; i++)
		units |= model->resources[i].units;
	return units;
}

void exg_fit_ports(struct exg_model *model, const struct exg_case *cases, size_t count)
{
	EXG_SCOPED(map) sets = {0};

	for (const struct exg_case *item = cases; item < cases + count; item++) {
		const char *rest = item->row->sample.ports;

		if (item->row->sample.inferred && exg_is_evidence(model, item->row))
			for (struct exg_pair_text pair; exg_pairs_next(&rest, &pair);)
				exg_map_add(&sets, pair.key, pair.key_length);
	}
	EXG_EACH (set, &sets)
		if (!exg_units_of_ports(model, set->bytes))
			exg_model_add_ports(model, set->bytes);
	EXG_EACH (set, &sets)
		if (exg_units_of_ports(model, set->bytes) & added_units(model))
			exg_model_add_ports(model, set->bytes);
}
