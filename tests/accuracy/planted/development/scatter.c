/* ports: eight stores of a byte. Fix: one store of a word. */
#include "../planted.h"

enum { N = 1024 };
static volatile unsigned char out[8 * N];

APART void fill(long n, unsigned char v)
{
	for (volatile unsigned char *p = out; p < out + 8 * n; p += 8)
		p[0] = v, p[1] = v, p[2] = v, p[3] = v, p[4] = v, p[5] = v, p[6] = v, p[7] = v;
}

APART void fill_words(long n, unsigned char v)
{
	for (long i = 0; i < n; i++)
		((volatile uint64_t *)out)[i] = v * 0x0101010101010101u;
}

static void set_up(void)
{
}

static long work(void)
{
	(fixed ? fill_words : fill)(N, 7);
	return N;
}
