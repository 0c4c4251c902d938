/* mispredictions: characters are told apart by a row of tests. Fix: a table. */
#include "../planted.h"

enum { N = 1 << 17 };
static uint8_t text[N], weights[256];

APART long tested(long n)
{
	long letters = 0, digits = 0, others = 0;
	for (long i = 0; i < n; i++)
		if (text[i] >= 'a') {
			KEEP(++letters);
		} else if (text[i] >= '0') {
			digits += text[i];
			KEEP(digits);
		} else {
			others ^= i;
		}
	return letters + digits + others;
}

APART long looked_up(long n)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += weights[text[i]];
	return s;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		text[i] = "a1 "[random_bits() % 3];
}

static long work(void)
{
	KEEP(weights);
	KEEP((fixed ? looked_up : tested)(N));
	return N;
}
