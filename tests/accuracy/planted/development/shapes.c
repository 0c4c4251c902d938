/* mispredictions: each object calls one of four methods, at random. Fix: group the objects. */
#include "../planted.h"

enum { N = 100000 };
static long (*methods[N])(long);

#define METHOD(name, result)                                                                       \
	APART long name(long side)                                                                 \
	{                                                                                          \
		return result;                                                                     \
	}
METHOD(point, 0 * side)
METHOD(line, side)
METHOD(triangle, 3 * side)
METHOD(square, 4 * side)

APART long perimeters(long n)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += methods[i](i);
	return s;
}

static void set_up(void)
{
	long (*const kinds[])(long) = {point, line, triangle, square};
	for (int i = 0; i < N; i++)
		methods[i] = kinds[fixed ? 4 * i / N : random_bits() >> 20 & 3];
}

static long work(void)
{
	KEEP(perimeters(N));
	return N;
}
