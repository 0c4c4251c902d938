/* cache-misses: a permutation of 4 MiB is followed. Fix: one of 16 KiB. */
#include "../planted.h"

static uint32_t *next, at;

APART void follow(long n)
{
	uint32_t i = at;
	while (n--)
		i = next[i];
	at = i;
}

static void set_up(void)
{
	const size_t n = fixed ? 4096 : 1 << 20;
	const uint32_t *order = shuffled(n);
	next = pages(n * sizeof *next, true);
	for (size_t i = 0; i < n; i++)
		next[order[i]] = order[(i + 1) % n];
}

static long work(void)
{
	follow(100000);
	return 100000;
}
