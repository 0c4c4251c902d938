/* page-faults: a large buffer is allocated for each request. Fix: keep it. */
#include "../planted.h"

enum { N = 40 << 20 };
static char *kept;

APART void fill(char *p, long n)
{
	for (long i = 0; i < n; i += 64)
		p[i] = (char)i;
}

static void set_up(void)
{
	kept = malloc(N);
	memset(kept, 1, N);
}

static long work(void)
{
	char *p = fixed ? kept : malloc(N);
	fill(p, N);
	KEEP(p);
	if (!fixed)
		free(p);
	return N / 64;
}
