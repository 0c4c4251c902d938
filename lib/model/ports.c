#include "model/ports.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "model/port_names.h"

enum { MOST_KEYS = 64 };

/* A scheduler spreads work less evenly than the ideal. This still tells five ports from four. */
static const double slack_floor = 0.1, slack_share = 0.15;

/* Timing tells these apart, so a row that names one kind is no evidence on another. The first
 * list that the model has is taken. */
static const struct {
	const char *ports[3];
	/* Models set such a unit's rate by its cycles, so only whether it is used can be judged. */
	bool use_only;
} kinds[] = {
	{{"FP0+FP1+FP2+FP3"}, false},
	{{"ALU0+ALU1+ALU2+ALU3"}, false},
	{{"P0+P1+P5+P6+P11", "P0+P1+P5+P6", "P0+P1+P5"}, false},
	{{"P2+P3+P10", "P2+P3"}, false},
	{{"P4+P9", "P4"}, false},
	{{"FP4+FP5"}, true},
	{{"LD"}, true},
	{{"ST"}, true},
};

/* Sets that no stream of exg-run blocks by themselves, and the set that they show as. */
static const struct {
	const char *cpu, *ports, *shown_as; /* cpu is "" for all */
} blurred_sets[] = {
	{"znver2", "ALU0+ALU3", "ALU0+ALU1+ALU2+ALU3"},
	{"znver2", "ALU2", "ALU0+ALU1+ALU2+ALU3"},
	{"znver2", "FP0+FP2", "FP0+FP1+FP2+FP3"},
	{"znver2", "FP1+FP3", "FP0+FP1+FP3"},
	{"znver4", "FP0+FP3", "FP0+FP1+FP2+FP3"},
	{"znver4", "FP0", "FP0+FP1"},
	{"znver4", "FP3", "FP2+FP3"},
	{"", "ALU0", "ALU0+ALU3"},
	{"", "ALU3", "ALU0+ALU3"},
	{"", "ALU2", "ALU1+ALU2"},
	{"", "P6", "P0+P6"},
	{"", "P5+P11", "P1+P5+P11"},
	{"", "P0+P5+P6", "P0+P1+P5+P6"},
	{"", "P1+P6", "P0+P1+P5+P6"},
	{"", "P5+P6", "P0+P1+P5+P6"},
};

struct readings {
	struct exg_demand items[MOST_KEYS];
	enum exg_port_evidence evidence[MOST_KEYS];
	size_t count;
};

/* Returns false if it had to leave out a port that is at work. A counter of operations that
 * the model has no unit for is no loss to the other keys. */
static bool read_ports(const struct exg_model *model, const char *text, struct readings *readings)
{
	bool complete = true;

	readings->count = 0;
	for (size_t length; (length = strcspn(text += strspn(text, " "), " ")); text += length) {
		struct exg_demand *reading = &readings->items[readings->count];
		char pair[128], *equals;

		snprintf(pair, sizeof pair, "%.*s", (int)length, text);
		equals = strrchr(pair, '=');
		if (readings->count == MOST_KEYS || !equals ||
		    !exg_parse_double(equals + 1, &reading->cycles))
			return false;
		*equals = '\0';
		reading->resource = 0;
		reading->units =
			exg_units_of_key(model, pair, &readings->evidence[readings->count]);
		if (reading->units)
			readings->count++;
		else if (reading->cycles > slack_floor &&
		         readings->evidence[readings->count] == EXG_COUNTS_CYCLES)
			complete = false;
	}
	return complete;
}

static void conclude(struct exg_ports_comparison *comparison, enum exg_ports_outcome outcome)
{
	if (outcome > comparison->outcome)
		comparison->outcome = outcome;
}

static void compare_counted(const struct exg_model *model, const struct exg_class *class,
                            const struct readings *readings,
                            struct exg_ports_comparison *comparison)
{
	double pressure[EXG_MAX_UNITS], worst = 0;

	exg_class_pressure(model, class, pressure);
	for (size_t i = 0; i < readings->count; i++) {
		const double counted = readings->items[i].cycles;
		const double expected = exg_pressure_on(pressure, readings->items[i].units);
		const double excess = expected - counted;
		const bool charged_more = readings->evidence[i] != EXG_COUNTS_CYCLES &&
		                          excess > 0 && counted > slack_floor;

		if (readings->evidence[i] == EXG_COUNTS_DISPATCHES && !class->demand_count)
			continue;
		comparison->distance_squared += excess * excess;
		if (charged_more ||
		    fabs(excess) <= slack_floor + slack_share * fmax(expected, counted))
			conclude(comparison, EXG_PORTS_AGREE);
		else if (fabs(excess) > fabs(worst))
			worst = excess;
	}
	if (worst != 0)
		conclude(comparison, worst > 0 ? EXG_PORTS_MODEL_HIGH : EXG_PORTS_MODEL_LOW);
}

static exg_units as_inference_shows(const struct exg_model *model, const char *cpu, exg_units units)
{
	for (size_t i = 0; i < EXG_COUNT(blurred_sets); i++)
		if (exg_starts_with(cpu, blurred_sets[i].cpu) &&
		    exg_units_of_ports(model, blurred_sets[i].ports) == units)
			return exg_units_of_ports(model, blurred_sets[i].shown_as);
	return units;
}

/* The pressure of the demands on one kind of unit, as inference would show it if blurred_for
 * names a CPU. False when a demand may run inside the kind or outside it. */
static bool pour_kind(const struct exg_model *model, const struct exg_demand *demands, size_t count,
                      exg_units kind, const char *blurred_for, double *pressure)
{
	struct exg_demand inside[MOST_KEYS];
	size_t kept = 0;

	for (size_t i = 0; i < count && kept < MOST_KEYS; i++) {
		if (!(demands[i].units & kind))
			continue;
		if (demands[i].units & ~kind)
			return false;
		inside[kept] = demands[i];
		if (blurred_for)
			inside[kept].units =
				as_inference_shows(model, blurred_for, demands[i].units);
		kept++;
	}
	exg_demands_sort(inside, kept);
	exg_demands_pour(inside, kept, model->unit_copies, pressure);
	return true;
}

/* The busiest unit sets the pace, so it decides which way the model is off. */
static enum exg_ports_outcome compare_pressures(const double *expected, const double *inferred,
                                                exg_units kind)
{
	double busiest_expected = 0, busiest_inferred = 0;
	bool same = true, held_longer = true;

	while (kind) {
		const unsigned unit = exg_units_take(&kind);

		same &= fabs(expected[unit] - inferred[unit]) <= slack_floor;
		held_longer &= (expected[unit] > 0) == (inferred[unit] > 0) &&
		               expected[unit] >= inferred[unit];
		busiest_expected = fmax(busiest_expected, expected[unit]);
		busiest_inferred = fmax(busiest_inferred, inferred[unit]);
	}
	if (same || held_longer)
		return same ? EXG_PORTS_AGREE : EXG_PORTS_HELD_LONGER;
	return busiest_expected > busiest_inferred ? EXG_PORTS_MODEL_HIGH : EXG_PORTS_MODEL_LOW;
}

static enum exg_ports_outcome compare_kind(const struct exg_model *model,
                                           const struct exg_class *class, const char *cpu,
                                           const struct readings *readings, exg_units kind)
{
	double inferred[EXG_MAX_UNITS], expected[EXG_MAX_UNITS];
	enum exg_ports_outcome plain, blurred;

	if (!pour_kind(model, readings->items, readings->count, kind, NULL, inferred) ||
	    !pour_kind(model, class->demands, class->demand_count, kind, NULL, expected))
		return EXG_PORTS_NOT_COMPARED;
	plain = compare_pressures(expected, inferred, kind);
	if (plain == EXG_PORTS_AGREE)
		return plain;
	pour_kind(model, class->demands, class->demand_count, kind, cpu, expected);
	blurred = compare_pressures(expected, inferred, kind);
	return blurred <= EXG_PORTS_HELD_LONGER ? blurred : plain;
}

/* Zen's stores share the pipes of its loads, so a store may show as a load. */
static enum exg_ports_outcome compare_use(const struct exg_model *model,
                                          const struct exg_class *class, exg_units kind)
{
	if (kind == exg_units_of_ports(model, "LD"))
		kind |= exg_units_of_ports(model, "ST");
	for (size_t i = 0; i < class->demand_count; i++)
		if (class->demands[i].units & kind)
			return EXG_PORTS_AGREE;
	return EXG_PORTS_MODEL_LOW;
}

/* The note lists sets, or gives a cause that leaves every port in doubt. */
static exg_units doubted_units(const struct exg_model *model, const char *note)
{
	static const char lead[] = "ports not told apart:";
	const char *text = strstr(note, lead);
	exg_units doubted = 0;

	if (strstr(note, "breakers may add to the ports"))
		return ~doubted;
	if (!text)
		return 0;
	text += strlen(lead);
	for (size_t length; (length = strcspn(text += strspn(text, " ,"), " ,;")); text += length) {
		char *set = exg_strndup(text, length);
		const exg_units units = exg_units_of_ports(model, set);

		doubted |= units ? units : ~units;
		free(set);
	}
	return doubted;
}

static void compare_inferred(const struct exg_model *model, const struct exg_class *class,
                             const struct exg_sample *sample, const struct readings *readings,
                             struct exg_ports_comparison *comparison)
{
	const exg_units doubted = doubted_units(model, sample->note);

	for (size_t i = 0; i < EXG_COUNT(kinds); i++) {
		const char *const *ports = kinds[i].ports;
		exg_units kind = 0;

		for (size_t k = 0; k < EXG_COUNT(kinds[i].ports) && ports[k] && !kind; k++)
			kind = exg_units_of_ports(model, ports[k]);
		if (!(kind & comparison->used) || kind & doubted)
			continue;
		conclude(comparison, kinds[i].use_only ? compare_use(model, class, kind)
		                                       : compare_kind(model, class, sample->cpu,
		                                                      readings, kind));
	}
}

struct exg_ports_comparison exg_ports_compare(const struct exg_model *model,
                                              const struct exg_class *class,
                                              const struct exg_sample *sample)
{
	struct exg_ports_comparison comparison = {0};
	struct readings readings;

	comparison.unmapped = !read_ports(model, sample->ports, &readings);
	for (size_t i = 0; i < readings.count; i++)
		if (readings.items[i].cycles > slack_floor)
			comparison.used |= readings.items[i].units;
	if (!exg_equal(sample->method, "inferred"))
		compare_counted(model, class, &readings, &comparison);
	else if (!comparison.unmapped)
		compare_inferred(model, class, sample, &readings, &comparison);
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
