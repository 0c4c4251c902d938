/* sharing: one thread polls the line in which another counts. Fix: a line each. */
#include "../planted.h"

#include <pthread.h>

static _Alignas(128) volatile long words[32];

APART void count(volatile long *done, long n)
{
	while (n--)
		__atomic_exchange_n(done, n, __ATOMIC_SEQ_CST);
}

static void *poll_flag(void *stop)
{
	while (!*(volatile long *)stop)
		__builtin_ia32_pause();
	return NULL;
}

static void set_up(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, poll_flag, (void *)(words + (fixed ? 16 : 2)));
}

static long work(void)
{
	count(words, 100000);
	return 100000;
}
