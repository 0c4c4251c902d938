/* bandwidth: three arrays of 64 MiB are streamed. Fix: blocks that stay cached. */
#include "../planted.h"

typedef double pair __attribute__((vector_size(16)));
enum { N = 4 << 20 };
static pair *a, *b, *c;

APART void triad(pair *to, const pair *x, const pair *y, long n)
{
	for (long i = 0; i < n; i++)
		to[i] = x[i] + y[i];
}

static void set_up(void)
{
	a = pages(N * sizeof *a, true);
	b = (pair *)pages(N * sizeof *b + 4096, true) + 40;
	c = (pair *)pages(N * sizeof *c + 4096, true) + 80;
}

static long work(void)
{
	const long n = fixed ? 400 : N;
	triad(a, b, c, n);
	return n;
}
