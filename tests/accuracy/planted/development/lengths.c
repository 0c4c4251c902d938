/* divider: a square root for each distance. Fix: compare the squares. */
#include "../planted.h"

#include <emmintrin.h>

enum { N = 1024 };
static double x[N], y[N];

APART long rooted(long n, double r)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set_sd(x[i] * x[i] + y[i] * y[i]))) < r;
	return s;
}

APART long squared(long n, double r)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += x[i] * x[i] + y[i] * y[i] < r * r;
	return s;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++) {
		x[i] = (double)(random_bits() % 999) / 7;
		y[i] = (double)(random_bits() % 999) / 3;
	}
}

static long work(void)
{
	KEEP((fixed ? squared : rooted)(N, 150));
	return N;
}
