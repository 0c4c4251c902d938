/* cache-conflicts: a matrix of 1024 floats a row is transposed. Fix: padded rows. */
#include "../planted.h"

enum { N = 256 };
static float *a, *b;
static long pitch;

APART void flip(long n, long p)
{
	for (long i = 0; i < n; i++)
		for (long j = 0; j < n; j++)
			b[j * p + i] = a[i * p + j];
}

static void set_up(void)
{
	pitch = fixed ? 1040 : 1024;
	a = pages(N * pitch * 4, true);
	b = pages(N * pitch * 4, true);
}

static long work(void)
{
	flip(N, pitch);
	return N * N;
}
