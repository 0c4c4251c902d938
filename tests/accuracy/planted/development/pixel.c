/* store-forwarding: four bytes are read back as a word. Fix: shifts. */
#include "../planted.h"

enum { N = 2048 };
static unsigned char red[N], green[N];
static volatile union {
	unsigned char part[4];
	uint32_t all;
} pixel;

APART uint32_t pack(long n)
{
	uint32_t s = 0;
	for (long i = 0; i < n; i++) {
		pixel.part[0] = red[i];
		pixel.part[1] = green[i];
		s ^= pixel.all;
	}
	return s;
}

APART uint32_t shift(long n)
{
	uint32_t s = 0;
	for (long i = 0; i < n; i++)
		s ^= red[i] | green[i] << 8;
	return s;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		red[i] = green[i] = (unsigned char)i;
}

static long work(void)
{
	KEEP((fixed ? shift : pack)(N));
	return N;
}
