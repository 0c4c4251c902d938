/* cache-misses: a table of 256 KiB gives the next state. Fix: 16 KiB. */
#include "../planted.h"

enum { N = 16384 };
static uint16_t table[8192][16];
static unsigned char input[N];
static unsigned state;

APART void scan(long n)
{
	unsigned s = state;
	for (long i = 0; i < n; i++)
		s = table[s][input[i]];
	state = (s + (unsigned)random_bits()) % 512;
}

static void set_up(void)
{
	for (int i = 0; i < 8192; i++)
		for (int k = 0; k < 16; k++)
			table[i][k] = (uint16_t)(random_bits() % (fixed ? 512 : 8192));
	for (int i = 0; i < N; i++)
		input[i] = random_bits() >> 9 & 15;
}

static long work(void)
{
	scan(N);
	return N;
}
