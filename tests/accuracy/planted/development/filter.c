/* mispredictions: half of the random values are kept. Fix: no branch. */
#include "../planted.h"

enum { N = 200000 };
static int in[N], out[N];

APART long keep(long n)
{
	long k = 0;
	for (long i = 0; i < n; i++)
		if (in[i] > 0)
			out[k++] = in[i];
	return k;
}

APART long keep_all(long n)
{
	long k = 0;
	for (long i = 0; i < n; i++)
		out[k] = in[i], k += in[i] > 0;
	return k;
}

static void set_up(void)
{
	KEEP(out);
	for (int i = 0; i < N; i++)
		in[i] = (int)random_bits();
}

static long work(void)
{
	KEEP((fixed ? keep_all : keep)(N));
	return N;
}
