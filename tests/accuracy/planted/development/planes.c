/* cache-conflicts: twenty planes, 64 KiB apart, are added up. Fix: padding. */
#include "../planted.h"

enum { N = 256, PLANES = 20 };
static int *planes;

APART long add(long pitch, long n)
{
	long s = 0;
	for (long i = 0; i < n; i++) {
#pragma GCC unroll 20
		for (long p = 0; p < PLANES; p++)
			s += planes[p * pitch + i];
	}
	return s;
}

static void set_up(void)
{
	planes = pages(2 << 20, true);
}

static long work(void)
{
	KEEP(add(fixed ? 16384 + 272 : 16384, N));
	return N;
}
