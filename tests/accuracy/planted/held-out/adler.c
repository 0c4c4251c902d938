/* chain: a checksum of two sums modulo a constant. Fix: reduce at the end. */
#include "../planted.h"

enum { N = 4096 };
static unsigned char t[N];

APART unsigned each(long n)
{
	unsigned a = 1, b = 0;
	for (long i = 0; i < n; i++) {
		a = (a + t[i]) % 65521;
		b = (b + a) % 65521;
	}
	return a | b << 16;
}

APART unsigned once(long n)
{
	unsigned a = 1, b = 0;
	for (long i = 0; i < n; i++) {
		a += t[i];
		b += a;
	}
	return a % 65521 | b % 65521 << 16;
}

static void set_up(void)
{
	memset(t, 77, N);
}

static long work(void)
{
	KEEP(t);
	KEEP((fixed ? once : each)(N));
	return N;
}
