/* bandwidth: the mass of each particle of 128 bytes is summed. Fix: an array of masses. */
#include "../planted.h"

enum { N = 2 << 20 };
static long *masses;

APART long sum(long pitch, long n)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += masses[i * pitch];
	return s;
}

static void set_up(void)
{
	masses = pages((size_t)N * 128, true);
}

static long work(void)
{
	KEEP(sum(fixed ? 1 : 16, N));
	return N;
}
