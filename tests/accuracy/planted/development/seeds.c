/* sharing: the random states of two threads are neighbours. Fix: a line each. */
#include "../planted.h"

#include <pthread.h>

static _Alignas(128) volatile uint32_t states[64];
static _Thread_local uint32_t drawn[256];

APART void draw(volatile uint32_t *state, long n)
{
	for (long i = 0; i < n; i++) {
		*state += 0x9e3779b9;
		drawn[i & 255] ^= *state;
	}
}

static void *other(void *state)
{
	for (;;)
		draw(state, 100000);
	return NULL;
}

static void set_up(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, other, (void *)(states + (fixed ? 32 : 1)));
}

static long work(void)
{
	draw(states, 100000);
	KEEP(drawn);
	return 100000;
}
