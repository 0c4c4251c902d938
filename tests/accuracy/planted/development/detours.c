/* fetch: the hot path leaves for four cold blocks, and comes back. Fix: lay it out straight. */
#include "../planted.h"

enum { N = 2048 };
static int flags[N];

#define TEST(bit, likely)                                                                          \
	if (__builtin_expect(flags[i] & (bit), likely)) {                                          \
		s += (bit);                                                                        \
		KEEP(s);                                                                           \
	}
#define LOOP(likely)                                                                               \
	long s = 0;                                                                                \
	for (long i = 0; i < n; i++) {                                                             \
		TEST(1, (likely) * 1)                                                              \
		TEST(2, (likely) * 2) TEST(4, (likely) * 4) TEST(8, (likely) * 8)                  \
	}                                                                                          \
	return s

APART long jumping(long n)
{
	LOOP(0);
}

APART long straight(long n)
{
	LOOP(1);
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		flags[i] = 15;
}

static long work(void)
{
	KEEP((fixed ? straight : jumping)(N));
	return N;
}
