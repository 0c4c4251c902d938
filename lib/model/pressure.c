#include "model/pressure.h"

#include <math.h>
#include <stdlib.h>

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

/* Levels all the units, then leaves out those that stood above that level, until none does. */
static void pour(struct exg_demand demand, const unsigned *copies, double *pressure)
{
	exg_units filled = demand.units, above = 0;
	double level;

	do {
		double cycles = demand.cycles, width = 0;

		filled &= ~above;
		above = 0;
		for (exg_units rest = filled; rest;) {
			unsigned unit = exg_units_take(&rest);

			cycles += pressure[unit];
			width += copies[unit];
		}
		level = cycles / fmax(width, 1);
		for (exg_units rest = filled; rest;) {
			unsigned unit = exg_units_take(&rest);

			if (pressure[unit] > level * copies[unit])
				above |= exg_unit(unit);
		}
	} while (above);
	while (filled) {
		unsigned unit = exg_units_take(&filled);

		pressure[unit] = level * copies[unit];
	}
}

void exg_demands_pour(const struct exg_demand *demands, size_t count,
                      const unsigned copies[EXG_MAX_UNITS], double pressure[EXG_MAX_UNITS])
{
	for (unsigned unit = 0; unit < EXG_MAX_UNITS; unit++)
		pressure[unit] = 0;
	for (size_t i = 0; i < count; i++)
		pour(demands[i], copies, pressure);
}

double exg_pressure_on(const double pressure[EXG_MAX_UNITS], exg_units units)
{
	double sum = 0;

	while (units)
		sum += pressure[exg_units_take(&units)];
	return sum;
}
