/* store-forwarding: a bit writer reloads a word that overlaps its last store. Fix: whole words. */
#include "../planted.h"

enum { N = 2048 };
static uint8_t out[8 * N + 8];

APART void put(long pitch, long n)
{
	for (long i = 0; i < n; i++) {
		uint64_t word;
		memcpy(&word, out + i * pitch, 8);
		word |= (uint64_t)i;
		memcpy(out + i * pitch, &word, 8);
	}
}

static void set_up(void)
{
}

static long work(void)
{
	put(fixed ? 8 : 3, N);
	return N;
}
