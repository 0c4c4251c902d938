/* calls: a tiny function is called for each element. Fix: inline it. */
#include "../planted.h"

enum { N = 2048 };
static int values[N];

APART int value_at(long i)
{
	return values[i];
}

APART int doubled(long i)
{
	int v = value_at(i);
	KEEP(0);
	return 2 * v;
}

APART long sum(long n)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += doubled(i);
	return s;
}

APART long inlined(long n)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += 2 * values[i];
	return s;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		values[i] = i;
}

static long work(void)
{
	KEEP((fixed ? inlined : sum)(N));
	return N;
}
