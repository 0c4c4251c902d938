/* denormals: a filter's state has decayed to almost nothing. Fix: flush to zero. */
#include "../planted.h"

#include <xmmintrin.h>

enum { N = 1024 };
static float in[N], out[N];

APART void scale(long n, float gain)
{
	for (long i = 0; i < n; i++)
		out[i] = in[i] * gain * gain * gain;
}

static void set_up(void)
{
	KEEP(out);
	for (int i = 0; i < N; i++)
		in[i] = 1e-39f;
	if (fixed)
		_mm_setcsr(_mm_getcsr() | 0x8040);
}

static long work(void)
{
	scale(N, 0.9f);
	return N;
}
