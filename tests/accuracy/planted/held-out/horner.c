/* chain: a polynomial by Horner, one point at a time. Fix: four points. */
#include "../planted.h"

enum { N = 512 };
static double c[N];

APART double one(long n, double x)
{
	double s = 0;
	for (long i = 0; i < n; i++)
		s = s * x + c[i];
	return s;
}

APART double four(long n, double x)
{
	double a = 0, b = 0, e = 0, f = 0;
	for (long i = 0; i < n; i += 4) {
		a = a * x + c[i];
		KEEP(0);
		b = b * x + c[i + 1];
		e = e * x + c[i + 2];
		f = f * x + c[i + 3];
	}
	return a + b + e + f;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		c[i] = 1.0 / (i + 1);
}

static long work(void)
{
	KEEP((fixed ? four : one)(N, 0.5));
	return N;
}
