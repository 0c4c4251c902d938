/* denormals: a recurrence settles on a tiny double. Fix: flush to zero. */
#include "../planted.h"

#include <xmmintrin.h>

APART double settle(long n, double y, double x)
{
	while (n--)
		y = y * 0.5 + x;
	return y;
}

static void set_up(void)
{
	if (fixed)
		_mm_setcsr(_mm_getcsr() | 0x8040);
}

static long work(void)
{
	KEEP((long)settle(10000, 1e-310, 1e-310));
	return 10000;
}
