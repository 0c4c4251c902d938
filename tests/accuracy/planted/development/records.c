/* split-accesses: each record's field straddles two lines. Fix: align them. */
#include "../planted.h"

enum { N = 256 };
static _Alignas(64) char records[64 * N + 128];

APART void stamp(char *p, long n)
{
	for (long i = 0; i < n; i++, p += 64) {
		memcpy(p, &i, sizeof i);
		KEEP(0);
	}
}

static void set_up(void)
{
}

static long work(void)
{
	stamp(records + (fixed ? 56 : 60), N);
	return N;
}
