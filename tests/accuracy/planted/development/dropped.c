/* page-faults: pages are given back and touched again. Fix: keep them. */
#include "../planted.h"

enum { PAGES = 1024 };
static char *arena;

APART void touch(volatile char *p, long n)
{
	for (long i = 0; i < n; i++)
		p[i * 256] = 1;
}

static void set_up(void)
{
	arena = pages(PAGES * 4096, false);
}

static long work(void)
{
	if (!fixed)
		madvise(arena, PAGES * 4096, MADV_DONTNEED);
	touch(arena, PAGES * 16);
	return PAGES * 16;
}
