/* cache-misses: keys are looked up in a tree of scattered nodes. Fix: a small tree. */
#include "../planted.h"

struct node {
	struct node *kid[2];
	long pad[6];
};
static struct node *root;

APART long down(long n)
{
	long s = 0;
	struct node *p = root;
	uint64_t r = random_bits();
	for (long i = 0; i < n; i++) {
		r = r * 6364136223846793005u + 1;
		p = p->kid[r >> 63];
		s += i;
	}
	root = p;
	return s;
}

static void set_up(void)
{
	size_t n = fixed ? 256 : 1 << 21;
	struct node *a = pages(n * sizeof *a, true);
	uint32_t *o = shuffled(n), *q = shuffled(n);
	for (size_t i = 0; i < n; i++) {
		a[i].kid[0] = a + o[i];
		a[i].kid[1] = a + q[i];
	}
	root = a;
}

static long work(void)
{
	KEEP(down(10000));
	return 10000;
}
