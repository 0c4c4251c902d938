/* chain: each byte's multiplication waits for the last. Fix: four hashes at once. */
#include "../planted.h"

static unsigned char text[8192];

APART uint64_t hash(const unsigned char *p, long n)
{
	uint64_t h = 14695981039346656037u;
	for (long i = 0; i < n; i++)
		h = (h ^ p[i]) * 1099511628211u;
	return h;
}

APART uint64_t hash4(const unsigned char *p, long n)
{
	uint64_t a = 1, b = 2, c = 3, d = 4;
	for (long i = 0; i < n; i += 4) {
		a = (a ^ p[i]) * 1099511628211u;
		b = (b ^ p[i + 1]) * 1099511628211u;
		c = (c ^ p[i + 2]) * 1099511628211u;
		d = (d ^ p[i + 3]) * 1099511628211u;
	}
	return a ^ b ^ c ^ d;
}

static void set_up(void)
{
	for (size_t i = 0; i < sizeof text; i++)
		text[i] = (unsigned char)random_bits();
}

static long work(void)
{
	KEEP((fixed ? hash4 : hash)(text, sizeof text));
	return sizeof text;
}
