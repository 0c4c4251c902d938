/* system-calls: each byte is written by itself. Fix: a buffer. */
#include "../planted.h"

#include <fcntl.h>

enum { N = 4096 };
static int sink;
static char text[N];

APART void write_each(long n)
{
	for (long i = 0; i < n; i++)
		KEEP(write(sink, text + i, 1));
}

static void set_up(void)
{
	sink = open("/dev/null", O_WRONLY);
}

static long work(void)
{
	if (fixed)
		KEEP(write(sink, text, N));
	else
		write_each(N);
	return N;
}
