/* dispatch: the loop is mostly NOPs. Fix: none of them. */
#include "../planted.h"

APART void padded(long n)
{
	while (n--)
		__asm__ volatile(".rept 46; nopl (%rax); .endr");
}

APART void plain(long n)
{
	while (n--)
		__asm__ volatile("");
}

static void set_up(void)
{
}

static long work(void)
{
	(fixed ? plain : padded)(100000);
	return 100000;
}
