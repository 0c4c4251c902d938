/* calls: a comparison is called through a pointer. Fix: inlined. */
#include "../planted.h"

enum { N = 2048 };
static int v[N];

APART int less(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

APART long by(long n, int (*f)(const void *, const void *))
{
	long s = 0;
	for (long i = 1; i < n; i++)
		s += f(v + i - 1, v + i) > 0;
	return s;
}

APART long direct(long n)
{
	long s = 0;
	for (long i = 1; i < n; i++)
		s += v[i - 1] - v[i] > 0;
	return s;
}

static void set_up(void)
{
	KEEP(v);
}

static long work(void)
{
	KEEP(fixed ? direct(N) : by(N, less));
	return N - 1;
}
