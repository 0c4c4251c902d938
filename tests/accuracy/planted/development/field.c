/* bandwidth: one field of each record in 192 MiB. Fix: records that stay cached. */
#include "../planted.h"

struct record {
	long price, rest[7];
};
enum { N = 3 << 20 };
static struct record *records;

APART long total(long n)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += records[i].price;
	return s;
}

static void set_up(void)
{
	records = pages(N * sizeof *records, false);
}

static long work(void)
{
	const long n = fixed ? 256 : N;
	KEEP(total(n));
	return n;
}
