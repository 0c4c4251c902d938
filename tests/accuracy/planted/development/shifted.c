/* aliasing: a load follows a store that lies 4 KiB away. Fix: another offset. */
#include "../planted.h"

enum { N = 512 };
static uint32_t *buffer;

APART void step(volatile uint32_t *to, volatile uint32_t *from, long n)
{
	for (long i = 0; i < n; i++)
		to[i + 1] = from[i] * 2654435761u;
}

static void set_up(void)
{
	buffer = pages(16384, false);
}

static long work(void)
{
	step(buffer + (fixed ? 1024 + 512 : 1024), buffer, N);
	return N;
}
