/* cache-misses: a shuffled list of 128 MiB. Fix: one of 16 KiB. */
#include "../planted.h"

struct node {
	struct node *next;
	long value, rest[6];
};
static struct node *at;

APART long walk(long n)
{
	long s = 0;
	struct node *p = at;
	while (n--) {
		s += p->value;
		p = p->next;
	}
	at = p;
	return s;
}

static void set_up(void)
{
	const size_t n = fixed ? 256 : 2 << 20;
	const uint32_t *order = shuffled(n);
	at = pages(n * sizeof *at, false);
	for (size_t i = 0; i < n; i++)
		at[order[i]].next = at + order[(i + 1) % n];
}

static long work(void)
{
	KEEP(walk(50000));
	return 50000;
}
