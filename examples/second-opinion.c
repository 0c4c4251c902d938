/* Times a few instructions with none of exg's code: other operands, another loop, another clock.
 * Prints a table for exg-report. A cycle is the time of one link in a chain of additions. */
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { PASSES = 200, COPIES = 64, TRIES = 400 };

/* rsi points at it. The first two words are zero, which is also the null segment selector. */
static _Alignas(64) uint64_t memory[8] = {0, 0, 0x0000000200000003};

/* rdx holds the stack pointer that every pass starts with, below the red zone and 64 copies of
 * the flags. */
#define EXPERIMENT(name, setup, body)                                                              \
	static void name(void)                                                                     \
	{                                                                                          \
		__asm__ volatile(                                                                  \
			"lea -128(%%rsp), %%rsp; .rept %c2; pushfq; .endr; mov %%rsp, %%rdx;"      \
			"xor %%eax, %%eax; mov %1, %%ecx;" setup "; 1: .rept %c2;" body            \
			"; .endr; mov %%rdx, %%rsp; dec %%ecx; jnz 1b;"                            \
			"lea 128+8*%c2(%%rsp), %%rsp"                                              \
			:                                                                          \
			: "S"(memory), "i"(PASSES), "i"(COPIES)                                    \
			: "rax", "rcx", "rdx", "xmm0", "cc", "memory");                            \
	}

EXPERIMENT(additions, "", "add %%rdx, %%rax")
EXPERIMENT(imul, "", "imul %%rdx, %%rax")
EXPERIMENT(pause, "", "pause")
EXPERIMENT(segment_from_32, "", "mov %%eax, %%es")
EXPERIMENT(segment_from_64, "", "rex64 mov %%eax, %%es")
EXPERIMENT(segment_from_memory, "", "mov (%%rsi), %%es")
EXPERIMENT(fnstsw, "", "fnstsw %%ax")
EXPERIMENT(popf64, "", "popfq")
/* Three of every four words that this pops are zero, which are valid flags. */
EXPERIMENT(popf16, "", "popfw")
/* The half of xmm0 that passes through is not zero, since a CPU may track that it is. */
EXPERIMENT(cvtpi2ps, "pcmpeqd %%xmm0, %%xmm0", "cvtpi2ps 16(%%rsi), %%xmm0")
EXPERIMENT(xchg8, "", "xchg %%al, 8(%%rsi)")
EXPERIMENT(xchg16, "", "xchg %%ax, 8(%%rsi)")
EXPERIMENT(xchg32, "", "xchg %%eax, 8(%%rsi)")

static const struct {
	const char *opcode, *mode_and_config;
	void (*run)(void);
} experiments[] = {
	{"IMUL64rr", "latency\tsrc1->dst", imul},
	{"PAUSE", "inverse_throughput\t", pause},
	{"MOV32sr", "inverse_throughput\t", segment_from_32},
	{"MOV16sm", "inverse_throughput\t", segment_from_memory},
	{"MOV64sr", "inverse_throughput\t", segment_from_64},
	{"FNSTSW16r", "inverse_throughput\t", fnstsw},
	{"POPF64", "inverse_throughput\t", popf64},
	{"POPF16", "inverse_throughput\t", popf16},
	{"MMX_CVTPI2PSrm", "latency\tsrc1->dst", cvtpi2ps},
	{"XCHG8rm", "inverse_throughput\t", xchg8},
	{"XCHG16rm", "inverse_throughput\t", xchg16},
	{"XCHG32rm", "inverse_throughput\t", xchg32},
};

static void keep_shortest(void (*run)(void), double *shortest)
{
	struct timespec start, end;
	double taken;

	clock_gettime(CLOCK_MONOTONIC, &start);
	run();
	clock_gettime(CLOCK_MONOTONIC, &end);
	taken = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
	if (*shortest == 0 || taken < *shortest)
		*shortest = taken;
}

/* The tries of each experiment are spread over the whole run, so that some meet a quiet core. */
int main(void)
{
	enum { COUNT = sizeof experiments / sizeof experiments[0] };
	double subject[COUNT] = {0}, reference[COUNT] = {0};

	for (int try = 0; try < TRIES; try++)
		for (size_t i = 0; i < COUNT; i++) {
			keep_shortest(additions, &reference[i]);
			keep_shortest(experiments[i].run, &subject[i]);
		}
	puts("opcode\tmode\tconfig\tvalue");
	for (size_t i = 0; i < COUNT; i++)
		printf("%s\t%s\t%.2f\n", experiments[i].opcode, experiments[i].mode_and_config,
		       subject[i] / reference[i]);
	return 0;
}
