/* calls: toupper is called for each character. Fix: a table. */
#include "../planted.h"

#include <ctype.h>

enum { N = 4096 };
static unsigned char t[N], tab[256];

APART void own(long n)
{
	for (long i = 0; i < n; i++)
		t[i] = tab[t[i]];
}
static int (*volatile keep)(int) = toupper;

APART void far(long n)
{
	int (*f)(int) = keep;
	for (long i = 0; i < n; i++)
		t[i] = (unsigned char)f(t[i]);
}

static void set_up(void)
{
	KEEP(tab);
	memset(t, 65, N);
}

static long work(void)
{
	(fixed ? own : far)(N);
	return N;
}
