/* mispredictions: a switch on random opcodes. Fix: sorted opcodes. */
#include "../planted.h"

enum { N = 300000 };
static unsigned char code[N];

APART long run(long n)
{
	long a = 1, b = 2;
	for (long i = 0; i < n; i++)
		switch (code[i]) {
		case 0:
			a += 3;
			break;
		case 1:
			b ^= a;
			break;
		case 2:
			a -= b;
			break;
		case 3:
			b += 7;
			break;
		case 4:
			a ^= 99;
			break;
		case 5:
			b <<= 1;
			break;
		case 6:
			a = ~a;
			break;
		default:
			b--;
		}
	return a + b;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		code[i] = (unsigned char)(fixed ? i * 8 / N : random_bits() >> 20 & 7);
}

static long work(void)
{
	KEEP(run(N));
	return N;
}
