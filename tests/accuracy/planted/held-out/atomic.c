/* sharing: two threads add to one atomic counter. Fix: one each. */
#include "../planted.h"

#include <pthread.h>

static _Alignas(128) long counts[32];

APART void count(long *c, long n)
{
	while (n--)
		__atomic_fetch_add(c, 1, __ATOMIC_RELAXED);
}

static void *other(void *c)
{
	for (;;)
		count(c, 100000);
	return NULL;
}

static void set_up(void)
{
	pthread_t t;
	pthread_create(&t, NULL, other, counts + (fixed ? 16 : 0));
	usleep(5000);
}

static long work(void)
{
	count(counts, 100000);
	return 100000;
}
