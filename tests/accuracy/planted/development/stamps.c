/* system-calls: the thread's CPU time is read for each item. Fix: for each thousand. */
#include "../planted.h"

APART long handle(long n, long every)
{
	struct timespec now = {0};
	long s = 0;
	for (long i = 0; i < n; i++) {
		if (!(i & every))
			clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
		s += now.tv_nsec;
	}
	return s;
}

static void set_up(void)
{
}

static long work(void)
{
	KEEP(handle(1024, fixed ? 1023 : 0));
	return 1024;
}
