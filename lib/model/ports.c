#include "model/private.h"

/* A scheduler spreads work less evenly than the ideal. This still tells five ports from four. */
static const double slack_share = 0.15;

static void conclude(struct exg_ports_comparison *comparison, enum exg_ports_outcome outcome)
{
	if (outcome > comparison->outcome)
		comparison->outcome = outcome;
}

static void compare_counted(const struct exg_model *model, const struct exg_class *class,
                            const struct exg_port_readings *readings,
                            struct exg_ports_comparison *comparison)
{
	double pressure[EXG_MAX_UNITS], worst = 0;

	exg_class_pressure(model, class, pressure);
	EXG_EACH (counted, readings) {
		const double expected = exg_pressure_on(pressure, counted->units);
		const double excess = expected - counted->cycles;
		const bool charged_more = counted->evidence != EXG_COUNTS_CYCLES && excess > 0 &&
		                          counted->cycles > EXG_IDLE_PORT;

		if (counted->evidence == EXG_COUNTS_DISPATCHES && !class->demand_count)
			continue;
		comparison->distance_squared += excess * excess;
		conclude(comparison, EXG_PORTS_AGREE);
		if (charged_more ||
		    fabs(excess) <= EXG_IDLE_PORT + slack_share * fmax(expected, counted->cycles))
			continue;
		comparison->differing |= counted->units;
		if (fabs(excess) > fabs(worst))
			worst = excess;
	}
	if (worst != 0)
		conclude(comparison, worst > 0 ? EXG_PORTS_MODEL_HIGH : EXG_PORTS_MODEL_LOW);
}

struct demand_list {
	struct exg_demand items[EXG_MAX_PORT_KEYS];
	size_t count;
};

/* False when the demand may run inside the kind or outside it. */
static bool add_if_inside(struct demand_list *list, struct exg_demand demand, exg_units kind)
{
	if (demand.units & kind && list->count < EXG_MAX_PORT_KEYS)
		list->items[list->count++] = demand;
	return !(demand.units & kind) || !(demand.units & ~kind);
}

static exg_units as_inference_shows(const struct exg_port_readings *readings, exg_units units)
{
	for (size_t i = 0; i < readings->blurred_count; i++)
		if (readings->blurred[i].units == units)
			return readings->blurred[i].shown_as;
	return units;
}

/* The busiest unit sets the pace, so it decides which way the model is off. */
static enum exg_ports_outcome compare_pressures(const double *expected, const double *inferred,
                                                exg_units kind, exg_units *differing)
{
	double busiest_expected = 0, busiest_inferred = 0;
	bool held_longer = true;

	for (*differing = 0; kind;) {
		const unsigned unit = exg_units_take(&kind);

		if (fabs(expected[unit] - inferred[unit]) > EXG_IDLE_PORT)
			*differing |= exg_unit(unit);
		held_longer &= (expected[unit] > 0) == (inferred[unit] > 0) &&
		               expected[unit] >= inferred[unit];
		busiest_expected = fmax(busiest_expected, expected[unit]);
		busiest_inferred = fmax(busiest_inferred, inferred[unit]);
	}
	if (!*differing || held_longer)
		return *differing ? EXG_PORTS_HELD_LONGER : EXG_PORTS_AGREE;
	return busiest_expected > busiest_inferred ? EXG_PORTS_MODEL_HIGH : EXG_PORTS_MODEL_LOW;
}

static enum exg_ports_outcome compare_kind(const struct exg_model *model,
                                           const struct exg_class *class,
                                           const struct exg_port_readings *readings, exg_units kind,
                                           exg_units *differing)
{
	double inferred[EXG_MAX_UNITS], expected[EXG_MAX_UNITS];
	struct demand_list shown, modelled;
	enum exg_ports_outcome plain, blurred;
	exg_units ignored;

	shown.count = modelled.count = 0;
	EXG_EACH (reading, readings) {
		const struct exg_demand demand = {reading->units, reading->cycles, 0};

		if (!add_if_inside(&shown, demand, kind))
			return EXG_PORTS_NOT_COMPARED;
	}
	for (size_t i = 0; i < class->demand_count; i++)
		if (!add_if_inside(&modelled, class->demands[i], kind))
			return EXG_PORTS_NOT_COMPARED;
	exg_demands_pour(shown.items, shown.count, model->unit_copies, inferred);
	exg_demands_pour(modelled.items, modelled.count, model->unit_copies, expected);
	plain = compare_pressures(expected, inferred, kind, differing);
	if (plain == EXG_PORTS_AGREE)
		return plain;
	for (size_t i = 0; i < modelled.count; i++)
		modelled.items[i].units = as_inference_shows(readings, modelled.items[i].units);
	exg_demands_pour(modelled.items, modelled.count, model->unit_copies, expected);
	blurred = compare_pressures(expected, inferred, kind, &ignored);
	return blurred <= EXG_PORTS_HELD_LONGER ? blurred : plain;
}

static enum exg_ports_outcome compare_use(const struct exg_class *class, exg_units any_of)
{
	for (size_t i = 0; i < class->demand_count; i++)
		if (class->demands[i].units & any_of)
			return EXG_PORTS_AGREE;
	return EXG_PORTS_MODEL_LOW;
}

struct exg_ports_comparison exg_ports_compare(const struct exg_model *model,
                                              const struct exg_class *class,
                                              const struct exg_port_readings *readings)
{
	struct exg_ports_comparison comparison = {.unmapped = readings->unmapped,
	                                          .used = readings->used};

	if (!readings->inferred)
		compare_counted(model, class, readings, &comparison);
	for (size_t i = 0; readings->inferred && i < readings->kind_count; i++) {
		const struct exg_port_kind *kind = &readings->kinds[i];
		exg_units differing = kind->units;
		const enum exg_ports_outcome outcome =
			kind->any_of
				? compare_use(class, kind->any_of)
				: compare_kind(model, class, readings, kind->units, &differing);

		conclude(&comparison, outcome);
		if (outcome >= EXG_PORTS_MODEL_HIGH)
			comparison.differing |= differing;
	}
	return comparison;
}

void exg_ports_of_class(const struct exg_model *model, const struct exg_class *class,
                        struct exg_buffer *out)
{
	for (size_t i = 0; i < class->demand_count; i++) {
		if (i)
			exg_buffer_putc(out, ' ');
		exg_units_describe(model, class->demands[i].units, out);
		exg_buffer_printf(out, "=%g", class->demands[i].cycles);
	}
}
