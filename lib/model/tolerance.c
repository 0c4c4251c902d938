#include "model/verdict.h"

/* The shares leave room over what measurements are good to: 3 % for a latency, 7 % for a
 * throughput. The last row is for values of no known mode. */
static const struct {
	double share, floor, smallest;
} by_mode[EXG_MODE_COUNT + 1] = {
	[EXG_LATENCY] = {0.05, 0.15, 0.5},
	[EXG_INVERSE_THROUGHPUT] = {0.10, 0.03, 0.1},
	[EXG_UOPS] = {0.05, 0.25, 0.5},
	[EXG_MODE_COUNT] = {0.10, 0.03, 0.1},
};

/* Keeps 1.1 within 0.1 of 1, which in binary it is not. */
static const double rounding = 1e-9;

bool exg_values_agree(const struct exg_tolerance *tolerance, enum exg_mode mode, double a, double b,
                      double spread)
{
	double allowed = tolerance->epsilon;

	if (!tolerance->absolute)
		allowed =
			fmax(by_mode[mode].floor, by_mode[mode].share * fmax(a, b)) + fabs(spread);
	return fabs(a - b) <= allowed + rounding;
}

double exg_values_factor(enum exg_mode mode, double a, double b)
{
	a = fmax(a, by_mode[mode].smallest);
	b = fmax(b, by_mode[mode].smallest);
	return fmax(a / b, b / a);
}
