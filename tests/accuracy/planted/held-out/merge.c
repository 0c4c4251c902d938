/* mispredictions: two sorted lists are merged with a branch. Fix: without. */
#include "../planted.h"

enum { N = 100000 };
static int a[N + 1], b[N + 1], o[2 * N];

APART void branchy(long n)
{
	long i = 0, j = 0;
	for (long k = 0; k < n; k++) {
		if (a[i] < b[j]) {
			o[k] = a[i++];
			KEEP(0);
		} else
			o[k] = b[j++];
	}
}

APART void plain(long n)
{
	long i = 0, j = 0;
	for (long k = 0; k < n; k++) {
		long t = a[i] < b[j];
		o[k] = t ? a[i] : b[j];
		i += t;
		j += 1 - t;
	}
}

static void set_up(void)
{
	for (int i = 1; i <= N; i++) {
		a[i] = a[i - 1] + (int)(random_bits() % 100);
		b[i] = b[i - 1] + (int)(random_bits() % 100);
	}
	KEEP(o);
}

static long work(void)
{
	(fixed ? plain : branchy)(N);
	return N;
}
