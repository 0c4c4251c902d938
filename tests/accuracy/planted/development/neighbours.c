/* sharing: two threads count in one line. Fix: a line each. */
#include "../planted.h"

#include <pthread.h>

static _Alignas(128) long counts[32];

APART void count(long *mine, long n)
{
	while (n--)
		__atomic_fetch_add(mine, 1, __ATOMIC_RELAXED);
}

static void *other(void *mine)
{
	for (;;)
		count(mine, 100000);
	return NULL;
}

static void set_up(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, other, counts + (fixed ? 16 : 1));
}

static long work(void)
{
	count(counts, 100000);
	return 100000;
}
