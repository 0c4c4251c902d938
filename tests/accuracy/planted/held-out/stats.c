/* system-calls: a path is looked up for each item. Fix: once. */
#include "../planted.h"

#include <sys/stat.h>

APART long check(long n, long every)
{
	long s = 0;
	struct stat st = {0};
	for (long i = 0; i < n; i++) {
		if (!(i & every))
			stat("/", &st);
		s += st.st_size;
	}
	return s;
}

static void set_up(void)
{
}

static long work(void)
{
	KEEP(check(256, fixed ? 255 : 0));
	return 256;
}
