/* system-calls: a log is flushed after each line. Fix: no flush. */
#include "../planted.h"

static FILE *log_file;

APART void report(long n)
{
	while (n--) {
		fputs("done\n", log_file);
		if (!fixed)
			fflush(log_file);
	}
}

static void set_up(void)
{
	log_file = fopen("/dev/null", "w");
}

static long work(void)
{
	report(1000);
	return 1000;
}
