/* cache-misses: an open-addressed table is probed. Fix: a small one. */
#include "../planted.h"

static uint64_t *slots, mask;

APART uint64_t find(long n)
{
	uint64_t s = 0;
	for (long i = 0; i < n; i++) {
		uint64_t h = random_bits() & mask;
		while (!slots[h])
			h = (h + 1) & mask;
		s += slots[h];
	}
	return s;
}

static void set_up(void)
{
	mask = (fixed ? 1 << 10 : 1 << 25) - 1;
	slots = pages((mask + 1) * 8, true);
}

static long work(void)
{
	KEEP(find(20000));
	return 20000;
}
