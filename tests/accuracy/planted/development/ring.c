/* cache-conflicts: a ring of 32 nodes, 8 KiB apart. Fix: a line further apart. */
#include "../planted.h"

static void **start;

APART void *go_round(long n)
{
	void **p = start;
	while (n--)
		p = *p;
	return p;
}

static void set_up(void)
{
	const size_t gap = fixed ? 8192 + 64 : 8192;
	const uint32_t *order = shuffled(32);
	char *memory = pages(32 * gap, false);
	for (int i = 0; i < 32; i++)
		*(void **)(memory + order[i] * gap) = memory + order[(i + 1) % 32] * gap;
	start = (void **)memory;
}

static long work(void)
{
	KEEP(go_round(100000));
	return 100000;
}
