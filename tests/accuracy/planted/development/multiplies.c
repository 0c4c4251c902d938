/* ports: six independent multiplications. Fix: additions for five of them. */
#include "../planted.h"

enum { N = 2048 };
static uint64_t keys[N];

APART uint64_t mix(long n, uint64_t a, uint64_t b, uint64_t c)
{
	uint64_t s = 0;
	for (long i = 0; i < n; i++) {
		uint64_t k = keys[i], j = k >> 7;
		s += ((k * a) ^ (k * b)) + ((k * c) ^ (j * a)) + ((j * b) ^ (j * c));
	}
	return s;
}

APART uint64_t mix_once(long n, uint64_t a, uint64_t b, uint64_t c)
{
	uint64_t s = 0;
	for (long i = 0; i < n; i++) {
		uint64_t k = keys[i], j = k >> 7;
		s += ((k * a) ^ (k + b)) + ((k - c) ^ (j + a)) + ((j - b) ^ (j + c));
	}
	return s;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		keys[i] = random_bits();
}

static long work(void)
{
	KEEP((fixed ? mix_once : mix)(N, 12345, 777771, 99991));
	return N;
}
