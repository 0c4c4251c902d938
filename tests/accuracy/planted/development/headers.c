/* tlb-misses: the headers of 6000 big objects are summed. Fix: pack the headers. */
#include "../planted.h"

enum { N = 6000, SIZE = 3 * 4096 + 64 };
static char *objects;
static const uint32_t *order;

APART long sum(long n, size_t size)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += *(long *)(objects + (size_t)order[i] * size);
	return s;
}

static void set_up(void)
{
	objects = pages((size_t)N * SIZE, false);
	order = shuffled(N);
}

static long work(void)
{
	KEEP(sum(N, fixed ? 64 : SIZE));
	return N;
}
