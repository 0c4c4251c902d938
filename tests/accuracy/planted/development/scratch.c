/* page-faults: a big buffer is allocated for each round. Fix: keep it. */
#include "../planted.h"

enum { N = 5 << 20 };
static long *kept;

APART void fill(long *p, long n)
{
	for (long i = 0; i < n; i++)
		p[i] = i ^ 5;
}

static void set_up(void)
{
	kept = malloc(N * sizeof *kept);
	if (fixed)
		fill(kept, N);
}

static long work(void)
{
	long *p = fixed ? kept : malloc(N * sizeof *p);
	fill(p, N);
	if (!fixed)
		free(p);
	return N;
}
