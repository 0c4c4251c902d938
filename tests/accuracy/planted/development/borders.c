/* split-accesses: words are stored across the borders of pages. Fix: align them. */
#include "../planted.h"

static _Alignas(4096) char buffer[6 * 4096];

APART void mark(char *at, long n)
{
	for (long i = 0; i < n; i++) {
		memcpy(at + (i & 3) * 4096, &i, sizeof i);
		KEEP(at);
	}
}

static void set_up(void)
{
}

static long work(void)
{
	mark(buffer + (fixed ? 4088 : 4092), 10000);
	return 10000;
}
