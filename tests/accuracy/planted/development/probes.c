/* dispatch: 48 probes that are switched off lie in the loop. Fix: none. */
#include "../planted.h"

enum { N = 2048 };
static long values[N];

APART long probed(long n)
{
	long s = 0;
	for (long i = 0; i < n; i++) {
		s += values[i];
		__asm__ volatile(".rept 48; nopl 0(%rax,%rax); .endr");
	}
	return s;
}

APART long plain(long n)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += values[i];
	return s;
}

static void set_up(void)
{
}

static long work(void)
{
	KEEP(values);
	KEEP((fixed ? plain : probed)(N));
	return N;
}
