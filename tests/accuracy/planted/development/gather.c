/* cache-misses: values are gathered from 256 MiB by an index. Fix: from 16 KiB. */
#include "../planted.h"

enum { N = 1 << 21 };
static uint32_t *index_of;
static float *values;

APART float gather(long n)
{
	float s = 0;
	for (long i = 0; i < n; i++)
		s += values[index_of[i]];
	return s;
}

static void set_up(void)
{
	const size_t count = fixed ? 4096 : 64 << 20;
	values = pages(count * sizeof *values, true);
	index_of = malloc(N * sizeof *index_of);
	for (int i = 0; i < N; i++)
		index_of[i] = (uint32_t)(random_bits() % count);
}

static long work(void)
{
	KEEP((long)gather(N));
	return N;
}
