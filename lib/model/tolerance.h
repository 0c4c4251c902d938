/* tolerance.h: how far apart two values may be and still agree. */
#ifndef EXG_MODEL_TOLERANCE_H
#define EXG_MODEL_TOLERANCE_H

#include "base/mode.h"

/* Zeroed, it is the default: relative, with a floor, plus the measurement's spread. */
struct exg_tolerance {
	bool absolute; /* epsilon alone decides */
	double epsilon;
};

bool exg_values_agree(const struct exg_tolerance *tolerance, enum exg_mode mode, double a, double b,
                      double spread);
/* How many times the larger is the smaller, where a value near zero counts as a small one. */
double exg_values_factor(enum exg_mode mode, double a, double b);

#endif
