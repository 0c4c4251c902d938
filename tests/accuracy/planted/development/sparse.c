/* tlb-misses: a list with one node in each of 4096 pages. Fix: pack the nodes. */
#include "../planted.h"

enum { N = 4096 };
static void **start;

APART void *chase(long n)
{
	void **p = start;
	while (n--)
		p = *p;
	return start = p;
}

static void **node(char *memory, size_t page)
{
	return (void **)(memory + (fixed ? page * 64 : page * 4096 + (page + page / 64) % 64 * 64));
}

static void set_up(void)
{
	const uint32_t *order = shuffled(N);
	char *memory = pages(N * 4096, false);
	for (int i = 0; i < N; i++)
		*node(memory, order[i]) = node(memory, order[(i + 1) % N]);
	start = node(memory, 0);
}

static long work(void)
{
	KEEP(chase(100000));
	return 100000;
}
