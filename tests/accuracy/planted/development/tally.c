/* cache-misses: random counters in 128 MiB are raised. Fix: in 16 KiB. */
#include "../planted.h"

static uint32_t *counters;
static uint64_t seed = 1;

APART void tally(long n, uint64_t mask)
{
	uint64_t x = seed;
	while (n--) {
		x += 0x9e3779b97f4a7c15;
		counters[(x ^ x >> 31) * 0xbf58476d1ce4e5b9 >> 35 & mask]++;
	}
	seed = x;
}

static void set_up(void)
{
	counters = pages(128 << 20, true);
}

static long work(void)
{
	tally(200000, fixed ? 4095 : (32 << 20) - 1);
	return 200000;
}
