/* system-calls: the parent's id is asked for each item. Fix: ask once. */
#include "../planted.h"

enum { N = 4096 };
static long stamps[N];

APART void stamp(long n)
{
	for (long i = 0; i < n; i++)
		stamps[i] = i + getppid();
}

APART void stamp_once(long n)
{
	const long id = getppid();
	for (long i = 0; i < n; i++)
		stamps[i] = i + id;
}

static void set_up(void)
{
	KEEP(stamps);
}

static long work(void)
{
	(fixed ? stamp_once : stamp)(N);
	return N;
}
