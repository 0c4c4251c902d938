/* chain: each random number waits for the last. Fix: four generators. */
#include "../planted.h"

enum { N = 2048 };
static uint32_t out[N];

#define NEXT(x) ((x) = ((x) ^ (x) >> 29) * 0xbf58476d1ce4e5b9u + 1)

APART void one(uint64_t a, long n)
{
	for (long i = 0; i < n; i++)
		out[i] = (uint32_t)NEXT(a);
}

APART void four(uint64_t a, long n)
{
	uint64_t b = a + 1, c = a + 2, d = a + 3;
	for (long i = 0; i < n; i += 4) {
		out[i] = (uint32_t)NEXT(a);
		out[i + 1] = (uint32_t)NEXT(b);
		out[i + 2] = (uint32_t)NEXT(c);
		out[i + 3] = (uint32_t)NEXT(d);
	}
}

static void set_up(void)
{
}

static long work(void)
{
	(fixed ? four : one)(7, N);
	KEEP(out);
	return N;
}
