/* split-accesses: vectors are stored across cache lines. Fix: aligned. */
#include "../planted.h"

#include <xmmintrin.h>

enum { N = 128 };
static _Alignas(64) char buf[N * 64 + 64];

APART void put(char *p, long n)
{
	for (long i = 0; i < n; i++)
		_mm_storeu_ps((float *)(p + i * 64), _mm_set1_ps(1));
}

static void set_up(void)
{
}

static long work(void)
{
	put(buf + (fixed ? 0 : 56), N);
	return N;
}
