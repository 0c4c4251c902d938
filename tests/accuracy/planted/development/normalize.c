/* divider: each double is divided by the same number. Fix: its reciprocal. */
#include "../planted.h"

enum { N = 1000 };
static double in[N], out[N];

APART void divide(long n, double by)
{
	for (long i = 0; i < n; i++)
		out[i] = in[i] / by;
}

APART void multiply(long n, double by)
{
	const double r = 1 / by;
	for (long i = 0; i < n; i++)
		out[i] = in[i] * r;
}

static void set_up(void)
{
	KEEP(out);
	for (int i = 0; i < N; i++)
		in[i] = 1.1 * i + 3;
}

static long work(void)
{
	(fixed ? multiply : divide)(N, 3.7);
	return N;
}
