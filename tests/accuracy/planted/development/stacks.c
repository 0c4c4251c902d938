/* tlb-misses: a counter at the top of each of 10000 stacks is raised. Fix: an array. */
#include "../planted.h"

enum { COUNT = 10000 };
static long *counters[COUNT];

APART void raise_all(long n)
{
	for (long i = 0; i < n; i++)
		++*counters[i];
}

static void set_up(void)
{
	const size_t pitch = fixed ? 64 : 3 * 4096 + 64;
	char *memory = pages(COUNT * pitch, false);
	const uint32_t *order = shuffled(COUNT);
	for (size_t i = 0; i < COUNT; i++)
		counters[i] = (long *)(memory + order[i] * pitch);
}

static long work(void)
{
	raise_all(COUNT);
	return COUNT;
}
