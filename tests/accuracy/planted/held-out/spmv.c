/* cache-misses: a sparse row reads a large vector. Fix: nearby columns. */
#include "../planted.h"

enum { N = 1 << 18, V = 1 << 24 };
static uint32_t col[N];
static float *x;

APART float row(long n)
{
	float s = 0;
	for (long i = 0; i < n; i++)
		s += x[col[i]];
	return s;
}

static void set_up(void)
{
	x = pages(V * 4, true);
	for (long i = 0; i < V; i++)
		x[i] = 1;
	for (long i = 0; i < N; i++)
		col[i] = fixed ? i : random_bits() % V;
}

static long work(void)
{
	KEEP(row(N));
	return N;
}
