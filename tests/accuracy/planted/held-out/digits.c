/* divider: digits in a base that is a variable. Fix: a constant. */
#include "../planted.h"

enum { N = 1024 };
static uint64_t v[N];

APART uint64_t any(long n, uint64_t b)
{
	uint64_t s = 0;
	for (long i = 0; i < n; i++)
		s += v[i] % b;
	return s;
}

APART uint64_t ten(long n)
{
	uint64_t s = 0;
	for (long i = 0; i < n; i++)
		s += v[i] % 10;
	return s;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		v[i] = random_bits();
}

static long work(void)
{
	KEEP(fixed ? ten(N) : any(N, 10));
	return N;
}
