/* aliasing: a byte is stored 4 KiB from the word that is read next. Fix: an offset. */
#include "../planted.h"

static char *buffer;

APART long poke(volatile char *flag, volatile long *word, long n)
{
	long s = 0;
	while (n--) {
		*flag = (char)s;
		s += *word;
	}
	return s;
}

static void set_up(void)
{
	buffer = pages(16384, false);
}

static long work(void)
{
	KEEP(poke(buffer + (fixed ? 4096 + 256 : 4096), (long *)buffer, 50000));
	return 50000;
}
