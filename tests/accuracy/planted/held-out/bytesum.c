/* dispatch: bytes are compared one at a time. Fix: sixteen. */
#include "../planted.h"

#include <emmintrin.h>

enum { N = 8192 };
static unsigned char a[N], b[N];

APART long one(long n)
{
	long s = 0;
	for (long i = 0; i < n; i++) {
		s += abs(a[i] - b[i]);
		KEEP(0);
	}
	return s;
}

APART long many(long n)
{
	__m128i s = _mm_setzero_si128();
	for (long i = 0; i < n; i += 16)
		s = _mm_add_epi64(s, _mm_sad_epu8(_mm_loadu_si128((void *)(a + i)),
		                                  _mm_loadu_si128((void *)(b + i))));
	return _mm_cvtsi128_si64(s);
}

static void set_up(void)
{
	KEEP(a);
	KEEP(b);
}

static long work(void)
{
	KEEP((fixed ? many : one)(N));
	return N;
}
