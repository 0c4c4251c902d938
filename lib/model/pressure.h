/* pressure.h: how cycles that may run on any of several units spread over them. */
#ifndef EXG_MODEL_PRESSURE_H
#define EXG_MODEL_PRESSURE_H

#include <stddef.h>
#include <stdint.h>

enum { EXG_MAX_UNITS = 64 };

/* A set of a model's units, which are numbered in the order of its resources. */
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

struct exg_demand {
	exg_units units;
	double cycles;
	unsigned resource; /* 0 when the set is not one of the model's */
};

/* Puts sets of fewer units first, and equally wide ones in the order of their resources. */
void exg_demands_sort(struct exg_demand *demands, size_t count);
/* Pours each demand in turn over its units like water, which fills the least busy first.
 * A unit with two copies takes twice as much to rise as far. No cycle is lost. */
void exg_demands_pour(const struct exg_demand *demands, size_t count,
                      const unsigned copies[EXG_MAX_UNITS], double pressure[EXG_MAX_UNITS]);
double exg_pressure_on(const double pressure[EXG_MAX_UNITS], exg_units units);

#endif
