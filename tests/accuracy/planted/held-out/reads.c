/* system-calls: a file is read 16 bytes at a time. Fix: 4 KiB. */
#include "../planted.h"

#include <fcntl.h>

static int fd;
static char buf[4096];

APART long sum(long n, long size)
{
	long s = 0;
	for (long i = 0; i < n; i += size) {
		if (read(fd, buf, size) < 0)
			break;
		for (long k = 0; k < size; k += 8)
			s += buf[k];
	}
	return s;
}

static void set_up(void)
{
	fd = open("/dev/zero", O_RDONLY);
}

static long work(void)
{
	KEEP(sum(65536, fixed ? 4096 : 16));
	return 65536 / 16;
}
