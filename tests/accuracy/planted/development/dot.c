/* chain: one accumulator of doubles. Fix: four accumulators. */
#include "../planted.h"

enum { N = 1024 };
static double x[N], y[N];

APART double dot(long n)
{
	double s = 0;
	for (long i = 0; i < n; i++)
		s += x[i] * y[i];
	return s;
}

APART double dot4(long n)
{
	double a = 0, b = 0, c = 0, d = 0;
	for (long i = 0; i < n; i += 4) {
		a += x[i] * y[i];
		b += x[i + 1] * y[i + 1];
		c += x[i + 2] * y[i + 2];
		d += x[i + 3] * y[i + 3];
	}
	return a + b + c + d;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		x[i] = y[i] = i;
}

static long work(void)
{
	KEEP((long)(fixed ? dot4 : dot)(N));
	return N;
}
