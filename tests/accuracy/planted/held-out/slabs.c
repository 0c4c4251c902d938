/* tlb-misses: one word is read from each of many pages. Fix: packed. */
#include "../planted.h"

enum { N = 6000 };
static char *base;
static uint32_t *order;
static long pitch;

APART long visit(long n)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += *(long *)(base + order[i] * pitch);
	return s;
}

static void set_up(void)
{
	pitch = fixed ? 64 : 4096 + 64;
	base = pages(N * pitch, false);
	order = shuffled(N);
}

static long work(void)
{
	KEEP(visit(N));
	return N;
}
