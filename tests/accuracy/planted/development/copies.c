/* calls: memcpy is called for each word. Fix: a size that the compiler knows. */
#include "../planted.h"

enum { N = 1024 };
static uint64_t from[N], to[N + 24];

APART void any(long n, size_t size)
{
	for (long i = 0; i < n; i++)
		memcpy(to + i, from + (i ^ 1), size);
}

APART void known(long n)
{
	for (long i = 0; i < n; i++)
		memcpy(to + i, from + (i ^ 1), 8);
}

static void set_up(void)
{
}

static long work(void)
{
	if (fixed)
		known(N);
	else
		any(N, 8);
	return N;
}
