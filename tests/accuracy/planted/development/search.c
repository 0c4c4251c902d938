/* cache-misses: a binary search in 32 MiB. Fix: one in 16 KiB. */
#include "../planted.h"

static uint32_t *keys;
static long levels;

APART long find(uint32_t key, long n)
{
	const uint32_t *p = keys;
	while (n /= 2)
		p += p[n] <= key ? n : 0;
	return p - keys;
}

static void set_up(void)
{
	levels = fixed ? 12 : 23;
	keys = pages(sizeof *keys << levels, true);
	for (uint32_t i = 0; i < 1u << levels; i++)
		keys[i] = i;
}

static long work(void)
{
	for (int i = 0; i < 1000; i++)
		KEEP(find(random_bits() % (1u << levels), 1L << levels));
	return 1000 * levels;
}
