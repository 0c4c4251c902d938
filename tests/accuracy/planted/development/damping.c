/* denormals: velocities are damped until almost nothing is left. Fix: flush to zero. */
#include "../planted.h"

#include <xmmintrin.h>

enum { N = 1024 };
static double velocities[N];

APART void damp(long n, double factor)
{
	for (long i = 0; i < n; i++)
		velocities[i] = velocities[i] * factor + 1e-312;
}

static void set_up(void)
{
	if (fixed)
		_mm_setcsr(_mm_getcsr() | 0x8040);
}

static long work(void)
{
	damp(N, 0.9);
	KEEP(velocities);
	return N;
}
