/* memory-chain: a sum is kept behind a pointer. Fix: a local sum. */
#include "../planted.h"

enum { N = 2048 };
static float samples[N];
static volatile float total;

APART void add_up(long n)
{
	for (long i = 0; i < n; i++)
		total += samples[i];
}

APART void add_locally(long n)
{
	float sum = total;
	for (long i = 0; i < n; i++)
		sum += samples[i];
	total = sum;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		samples[i] = i % 2 ? 1 : -1;
}

static long work(void)
{
	(fixed ? add_locally : add_up)(N);
	return N;
}
