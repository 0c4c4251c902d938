/* cache-conflicts: a column of a matrix whose rows take 4 KiB. Fix: padding. */
#include "../planted.h"

enum { ROWS = 256 };
static int *matrix;

APART long column_sums(long width)
{
	long s = 0;
	for (long x = 0; x < 64; x++)
		for (long y = 0; y < ROWS; y++)
			s += matrix[y * width + x];
	return s;
}

static void set_up(void)
{
	matrix = pages(ROWS * 1040 * sizeof *matrix, true);
}

static long work(void)
{
	KEEP(column_sums(fixed ? 1040 : 1024));
	return 64 * ROWS;
}
