#include "sim/pressure.h"

/* Real cores give a few dozen sets; this bounds the time that a made-up table can take. */
enum { MOST_SETS = 1024 };
/* Sets are equally busy within this factor, which only absorbs rounding. */
#define TIE (1 + 1e-9)

static int narrower_first(const void *left, const void *right)
{
	const struct exg_demand *a = left, *b = right;
	int wider = __builtin_popcountll(a->units) - __builtin_popcountll(b->units);

	return wider ? wider : (int)a->resource - (int)b->resource;
}

void exg_demands_sort(struct exg_demand *demands, size_t count)
{
	if (count > 1)
		qsort(demands, count, sizeof *demands, narrower_first);
}

unsigned exg_units_width(const unsigned copies[EXG_MAX_UNITS], exg_units units)
{
	unsigned width = 0;

	while (units)
		width += copies[exg_units_take(&units)];
	return width;
}

/* Returns the new count of sets. */
static size_t add_to_set(struct exg_demand *sets, size_t count, exg_units units, double cycles)
{
	for (size_t i = 0; i < count; i++)
		if (sets[i].units == units) {
			sets[i].cycles += cycles;
			return count;
		}
	if (units && count < MOST_SETS)
		sets[count++] = (struct exg_demand){.units = units, .cycles = cycles};
	return count;
}

/* However a core shares the work out, what fits only a set's units takes them that long. The sets
 * worth trying are the unions of those in use that overlap. Of equals, the narrower says more. */
struct exg_demand exg_busiest_units(const struct exg_demand *demands, size_t count,
                                    const unsigned copies[EXG_MAX_UNITS], exg_units full)
{
	struct exg_demand sets[MOST_SETS], busiest = {0};
	size_t in_use = 0;

	for (size_t i = 0; i < count; i++)
		if (demands[i].cycles > 0)
			in_use = add_to_set(sets, in_use, demands[i].units & ~full,
			                    demands[i].cycles);
	for (size_t i = 0, tried = in_use; i < tried; i++) {
		const exg_units units = sets[i].units;
		const unsigned width = exg_units_width(copies, units);
		double cycles = 0;

		for (size_t k = 0; k < in_use; k++)
			if (!(sets[k].units & ~units))
				cycles += sets[k].cycles / (width ? width : 1);
			else if (sets[k].units & units)
				tried = add_to_set(sets, tried, sets[k].units | units, 0);
		if (cycles > busiest.cycles * TIE ||
		    (cycles * TIE >= busiest.cycles && !(units & ~busiest.units)))
			busiest = (struct exg_demand){.units = units, .cycles = cycles};
	}
	return busiest;
}

/* The busiest set gets only the work that no other unit can do; the rest is then spread alike. */
void exg_demands_pour(const struct exg_demand *demands, size_t count,
                      const unsigned copies[EXG_MAX_UNITS], double pressure[EXG_MAX_UNITS])
{
	struct exg_demand busiest;
	exg_units full = 0;

	for (unsigned unit = 0; unit < EXG_MAX_UNITS; unit++)
		pressure[unit] = 0;
	while ((busiest = exg_busiest_units(demands, count, copies, full)).units)
		for (full |= busiest.units; busiest.units;) {
			const unsigned unit = exg_units_take(&busiest.units);

			pressure[unit] = busiest.cycles * copies[unit];
		}
}

double exg_pressure_on(const double pressure[EXG_MAX_UNITS], exg_units units)
{
	double sum = 0;

	while (units)
		sum += pressure[exg_units_take(&units)];
	return sum;
}
