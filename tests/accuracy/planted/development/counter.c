/* split-accesses: a packed counter straddles two pages. Fix: align it. */
#include "../planted.h"

static char *buffer;

APART void publish(char *p, long n)
{
	for (long i = 0; i < n; i++) {
		memcpy(p, &i, sizeof i);
		KEEP(0);
	}
}

static void set_up(void)
{
	buffer = pages(8192, false);
}

static long work(void)
{
	publish(buffer + (fixed ? 4088 : 4093), 50000);
	return 50000;
}
