/* divider: a square root for each element. Fix: compare squares. */
#include "../planted.h"

#include <emmintrin.h>

enum { N = 1024 };
static double v[N];

APART long near(long n, double r)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set1_pd(v[i]))) < r;
	return s;
}

APART long sq(long n, double r)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += v[i] < r * r;
	return s;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		v[i] = (double)(random_bits() % 1000) + 0.3;
}

static long work(void)
{
	KEEP((fixed ? sq : near)(N, 20));
	return N;
}
