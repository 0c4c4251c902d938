/* divider: a remainder by a variable. Fix: a mask. */
#include "../planted.h"

enum { N = 2048 };
static uint64_t keys[N];

APART uint64_t buckets(long n, uint64_t size)
{
	uint64_t s = 0;
	for (long i = 0; i < n; i++)
		s += keys[i] % size;
	return s;
}

APART uint64_t masked(long n, uint64_t size)
{
	uint64_t s = 0;
	for (long i = 0; i < n; i++)
		s += keys[i] & (size - 1);
	return s;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		keys[i] = random_bits();
}

static long work(void)
{
	KEEP((fixed ? masked : buckets)(N, 1024));
	return N;
}
