/* memory-chain: a product is summed in the result matrix. Fix: a local sum. */
#include "../planted.h"

enum { N = 32 };
static double a[N * N], b[N * N], c[N * N];

APART void in_place(double *z, const double *x, const double *y, long n)
{
	for (long i = 0; i < N; i++)
		for (long j = 0; j < N; j++)
			for (long k = 0; k < n; k++)
				*(volatile double *)&z[i] += x[i * N + k] * y[j * N + k];
}

APART void local(double *z, const double *x, const double *y, long n)
{
	for (long i = 0; i < N; i++)
		for (long j = 0; j < N; j++) {
			double s = 0;
			for (long k = 0; k < n; k++)
				s += x[i * N + k] * y[j * N + k];
			z[i] += s;
		}
}

static void set_up(void)
{
	for (int i = 0; i < N * N; i++)
		a[i] = b[i] = i % 5;
}

static long work(void)
{
	(fixed ? local : in_place)(c, a, b, N);
	return (long)N * N * N;
}
