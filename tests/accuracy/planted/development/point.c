/* store-forwarding: a struct is filled by fields and copied whole. Fix: by fields. */
#include "../planted.h"

enum { N = 512 };
struct point {
	long x, y;
};
static struct point points[N], scratch;

APART void copy_whole(long n)
{
	for (long i = 0; i < n; i++) {
		scratch.x = i;
		KEEP(0);
		scratch.y = n - i;
		KEEP(0);
		points[i] = scratch;
	}
}

APART void copy_fields(long n)
{
	for (long i = 0; i < n; i++) {
		points[i].x = i;
		KEEP(0);
		points[i].y = n - i;
	}
}

static void set_up(void)
{
	KEEP(points);
}

static long work(void)
{
	(fixed ? copy_fields : copy_whole)(N);
	return N;
}
