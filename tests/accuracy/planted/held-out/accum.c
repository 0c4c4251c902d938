/* memory-chain: a sum is kept through a pointer that may alias. Fix: a local. */
#include "../planted.h"

enum { N = 4096 };
static float v[N], total;

APART void slow(float *out, const float *in, long n)
{
	for (long i = 0; i < n; i++) {
		*out += in[i];
		KEEP(0);
	}
}

APART void quick(float *out, const float *in, long n)
{
	float s = 0;
	for (long i = 0; i < n; i++)
		s += in[i];
	*out = s;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		v[i] = 1;
}

static long work(void)
{
	total = 0;
	(fixed ? quick : slow)(&total, v, N);
	return N;
}
