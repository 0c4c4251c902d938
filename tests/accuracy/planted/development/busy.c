/* dispatch: work for every kind of port at once. Fix: half of it. */
#include "../planted.h"

APART void all(long n)
{
	while (n--)
		__asm__ volatile(".rept 2; add $1, %%r8; add $1, %%r9; pxor %%xmm1, %%xmm2; por "
		                 "%%xmm1, %%xmm3; mov %%r8, %%r10; mov %%r9, %%r11; mov (%%rsp), "
		                 "%%rax; movaps %%xmm2, %%xmm4; xor %%ecx, %%ecx; mov 8(%%rsp), "
		                 "%%rdx; movaps %%xmm3, %%xmm5; xor %%esi, %%esi; .endr"
		                 :
		                 :
		                 : "r8", "r9", "r10", "r11", "rax", "rcx", "rdx", "rsi", "xmm2",
		                   "xmm3", "xmm4", "xmm5");
}

APART void half(long n)
{
	while (n--)
		__asm__ volatile("add $2, %%r8; add $2, %%r9; pxor %%xmm1, %%xmm2; por %%xmm1, "
		                 "%%xmm3; mov (%%rsp), %%rax; mov 8(%%rsp), %%rdx"
		                 :
		                 :
		                 : "r8", "r9", "rax", "rdx", "xmm2", "xmm3");
}

static void set_up(void)
{
}

static long work(void)
{
	(fixed ? half : all)(100000);
	return 100000;
}
