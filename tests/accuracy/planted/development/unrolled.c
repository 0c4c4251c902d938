/* fetch: 240 KiB of unrolled code. Fix: a loop of a hundredth of it. */
#include "../planted.h"

#define BODY(times)                                                                                \
	__asm__ volatile(                                                                          \
		".rept " #times                                                                    \
		"; movabs $0x1122334455667788, %%r8; movabs $0x1122334455667788, %%r9; .endr"      \
		:                                                                                  \
		:                                                                                  \
		: "r8", "r9")

APART void huge(long n)
{
	while (n--)
		BODY(12000);
}

APART void rolled(long n)
{
	for (n *= 100; n--;)
		BODY(120);
}

static void set_up(void)
{
}

static long work(void)
{
	(fixed ? rolled : huge)(200);
	return 200;
}
