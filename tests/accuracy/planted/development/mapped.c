/* page-faults: a fresh mapping is written for each message. Fix: keep one. */
#include "../planted.h"

enum { BYTES = 1 << 20 };

APART void compose(char *to, long n)
{
	for (long i = 0; i < n; i += 32)
		to[i] = (char)i;
}

static void set_up(void)
{
}

static long work(void)
{
	static char *buffer;
	if (!buffer)
		buffer = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		              0);
	compose(buffer, BYTES);
	if (!fixed) {
		munmap(buffer, BYTES);
		buffer = NULL;
	}
	return BYTES / 32;
}
