/* pressure.h: how cycles that may run on any of several units are best spread over them.
 *
 * Two cycles on P0 and three on P0+P1 leave 2.5 on each, and P0+P1 is the busiest set. */
#ifndef EXG_SIM_PRESSURE_H
#define EXG_SIM_PRESSURE_H

#include "base/base.h"

enum { EXG_MAX_UNITS = 64 };

/* A set of a core's units: ports, dividers and the like. A model's are numbered in the order of its
 * resources. A unit may have several copies. */
typedef uint64_t exg_units;

static inline exg_units exg_unit(unsigned number)
{
	return (exg_units)1 << number;
}

/* Removes the first unit from a set that is not empty, and returns its number. */
static inline unsigned exg_units_take(exg_units *units)
{
	unsigned first = (unsigned)__builtin_ctzll(*units);

	*units &= ~exg_unit(first);
	return first;
}

/* Cycles of work that any unit of the set can do. */
struct exg_demand {
	exg_units units;
	double cycles;
	unsigned resource; /* 0 when the set is not one of the model's */
};

/* Puts sets of fewer units first, and equally wide ones in the order of their resources. */
void exg_demands_sort(struct exg_demand *demands, size_t count);
unsigned exg_units_width(const unsigned copies[EXG_MAX_UNITS], exg_units units);
/* The set with the most work for each unit that no other unit can do, and the time that this work
 * takes it; 0 cycles if there is none. The units in `full` take no work. */
struct exg_demand exg_busiest_units(const struct exg_demand *demands, size_t count,
                                    const unsigned copies[EXG_MAX_UNITS], exg_units full);
/* Gives the cycles on each unit, all copies together, when the load is as even as it can be. */
void exg_demands_pour(const struct exg_demand *demands, size_t count,
                      const unsigned copies[EXG_MAX_UNITS], double pressure[EXG_MAX_UNITS]);
double exg_pressure_on(const double pressure[EXG_MAX_UNITS], exg_units units);

#endif
