/* calls: a function pointer is called for each byte. Fix: inline it. */
#include "../planted.h"

enum { N = 4096 };
static unsigned char text[N];

APART int is_space(int c)
{
	return c == ' ';
}

APART long count_if(long n, int (*test)(int))
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += test(text[i]);
	return s;
}

APART long count_spaces(long n)
{
	long s = 0;
	for (long i = 0; i < n; i++)
		s += text[i] == ' ';
	return s;
}

static void set_up(void)
{
	for (int i = 0; i < N; i++)
		text[i] = (unsigned char)(32 + random_bits() % 8);
}

static long work(void)
{
	KEEP(fixed ? count_spaces(N) : count_if(N, is_space));
	return N;
}
