/* mispredictions: a switch on random characters. Fix: sorted ones. */
#include "../planted.h"

enum { N = 1 << 17 };
static unsigned char t[N];

APART long scan(long n)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		switch (t[i]) {
		case 0:
			s += 3;
			KEEP(s);
			break;
		case 1:
			s ^= i;
			KEEP(s);
			break;
		case 2:
			s *= 3;
			KEEP(s);
			break;
		case 3:
			s -= i;
			KEEP(s);
			break;
		case 4:
			s >>= 1;
			KEEP(s);
			break;
		case 5:
			s += i * 2;
			KEEP(s);
			break;
		default:
			s++;
		}
	return s;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		t[i] = fixed ? i * 7L / N : random_bits() % 7;
}

static long work(void)
{
	KEEP(scan(N));
	return N;
}
