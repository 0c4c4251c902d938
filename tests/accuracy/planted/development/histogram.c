/* memory-chain: all values fall into one bin. Fix: four histograms. */
#include "../planted.h"

enum { N = 8192 };
static unsigned char pixels[N];
static uint16_t bins[4][264];

APART void count(long n)
{
	for (long i = 0; i < n; i++)
		bins[0][pixels[i]]++;
}

APART void count4(long n)
{
	for (long i = 0; i < n; i++)
		bins[i & 3][pixels[i]]++;
}

static void set_up(void)
{
	KEEP(bins);
	memset(pixels, 200, N);
}

static long work(void)
{
	(fixed ? count4 : count)(N);
	return N;
}
