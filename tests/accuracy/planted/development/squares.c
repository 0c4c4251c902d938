/* ports: eight products are taken of each vector. Fix: two. */
#include "../planted.h"

#include <xmmintrin.h>

enum { N = 512 };
static __m128 values[N];

#define PRODUCT(x) __asm__ volatile("" : : "x"(_mm_mul_ps(values[i], _mm_set1_ps(x))))

APART void eight(long n)
{
	for (long i = 0; i < n; i++) {
		PRODUCT(3);
		PRODUCT(5);
		PRODUCT(6);
		PRODUCT(7);
		PRODUCT(9);
		PRODUCT(10);
		PRODUCT(11);
		PRODUCT(12);
	}
}

APART void two(long n)
{
	for (long i = 0; i < n; i++) {
		PRODUCT(3);
		PRODUCT(5);
	}
}

static void set_up(void)
{
}

static long work(void)
{
	KEEP(values);
	(fixed ? two : eight)(N);
	return N;
}
