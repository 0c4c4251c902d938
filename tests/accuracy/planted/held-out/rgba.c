/* store-forwarding: four floats are stored, and loaded as a vector. Fix: in registers. */
#include "../planted.h"

#include <xmmintrin.h>

enum { N = 1024 };
static float x[N];
static __m128 out[N];

APART void through(long n)
{
	volatile float t[4] __attribute__((aligned(16)));
	for (long i = 0; i < n; i++) {
		t[0] = x[i];
		t[1] = x[i];
		t[2] = 0;
		t[3] = 1;
		out[i] = *(volatile __m128 *)t;
	}
}

APART void direct(long n)
{
	for (long i = 0; i < n; i++)
		out[i] = _mm_set_ps(1, 0, x[i], x[i]);
}

static void set_up(void)
{
	KEEP(x);
	KEEP(out);
}

static long work(void)
{
	(fixed ? direct : through)(N);
	return N;
}
