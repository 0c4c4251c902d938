/* bandwidth: two large arrays are added, pass after pass. Fix: small ones. */
#include "../planted.h"

static long count;
static double *a, *b;

APART void add(double *restrict x, const double *restrict y, long n)
{
	for (long i = 0; i < n; i++)
		x[i] += y[i];
}

static void set_up(void)
{
	count = fixed ? 1024 : 1 << 24;
	a = pages(count * 8, true);
	b = pages(count * 8, true);
}

static long work(void)
{
	add(a, b, count);
	return count;
}
