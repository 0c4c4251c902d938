/* fetch: eight taken jumps. Fix: straight code. */
#include "../planted.h"

APART void hop(long n)
{
	while (n--)
		__asm__ volatile(".rept 8; jmp 1f; .skip 30, 0xcc; 1: nop; .endr");
}

APART void straight(long n)
{
	while (n--)
		__asm__ volatile(".rept 8; nop; .endr");
}

static void set_up(void)
{
}

static long work(void)
{
	(fixed ? straight : hop)(100000);
	return 100000;
}
