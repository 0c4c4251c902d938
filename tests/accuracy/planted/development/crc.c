/* chain: a checksum takes each byte through a small table. Fix: four streams. */
#include "../planted.h"

enum { N = 8192 };
static uint32_t table[256];
static uint8_t data[N];

#define STEP(crc, byte) ((crc) = table[((crc) ^ (byte)) & 255] ^ (crc) >> 8)

APART uint32_t one(long n)
{
	uint32_t a = 1;
	for (long i = 0; i < n; i++)
		STEP(a, data[i]);
	return a;
}

APART uint32_t four(long n)
{
	uint32_t a = 1, b = 2, c = 3, d = 4;
	for (long i = 0; i < n; i += 4) {
		STEP(a, data[i]);
		STEP(b, data[i + 1]);
		STEP(c, data[i + 2]);
		STEP(d, data[i + 3]);
	}
	return a ^ b ^ c ^ d;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++) {
		data[i] = (uint8_t)random_bits();
		table[i % 256] = (uint32_t)random_bits();
	}
}

static long work(void)
{
	KEEP((fixed ? four : one)(N));
	return N;
}
