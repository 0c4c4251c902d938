/* Times instructions with none of exg's code: other operands, another loop, another clock.
 * Prints a table for exg-report. A cycle is the time of one link in a chain of additions.
 *
 * To time others than those below, list them in a file and compile with -DLIST='"file"'. */
#define _POSIX_C_SOURCE 200809L
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* X(number, opcode, mode and config, instructions under test in the body, setup, body) */
#define THROUGHPUT "inverse_throughput\t"
#ifdef LIST
#include LIST
#else
#define EXPERIMENTS(X)                                                                             \
	X(1, "IMUL64rr", "latency\tsrc1->dst", 1, "", "imul %rbx, %rax")                           \
	X(2, "PAUSE", THROUGHPUT, 1, "", "pause")                                                  \
	X(3, "MOV32sr", THROUGHPUT, 1, "", "mov %edx, %es")                                        \
	X(4, "MOV16sm", THROUGHPUT, 1, "movl $0, (%rsi)", "mov (%rsi), %es")                       \
	X(5, "MOV64sr", THROUGHPUT, 1, "", "rex64 mov %edx, %es")                                  \
	X(6, "FNSTSW16r", THROUGHPUT, 1, "", "fnstsw %ax")                                         \
	X(7, "POPF64", THROUGHPUT, 1, "", "popfq")                                                 \
	X(8, "POPF16", THROUGHPUT, 1, "", "popfw")                                                 \
	X(9, "MMX_CVTPI2PSrm", "latency\tsrc1->dst", 1, "", "cvtpi2ps (%rsi), %xmm0")              \
	X(10, "XCHG8rm", THROUGHPUT, 1, "", "xchg %al, 8(%rsi)")                                   \
	X(11, "XCHG16rm", THROUGHPUT, 1, "", "xchg %ax, 8(%rsi)")                                  \
	X(12, "XCHG32rm", THROUGHPUT, 1, "", "xchg %eax, 8(%rsi)")
#endif

#define PASS_LENGTH 96 /* instructions under test in a pass; each body's count divides it */
#define QUOTED(text) #text
#define TEXT(macro) QUOTED(macro)

/* void run_N(uint64_t passes, void *memory). rsi points at the memory, whose floats are all 1, as
 * are those of the xmm registers; xmm7 is zero, for an index. rdx is 0 and the other general
 * registers are small. Every pass starts at the same stack pointer, below copies of the flags. */
#define FUNCTION(number, opcode, mode, count, setup, body)                                         \
	void run_##number(uint64_t, void *);                                                       \
	__asm__(".text; run_" #number ":"                                                          \
	        ".irp r, rbx, rbp, r12, r13, r14, r15; push %\\r; .endr\n"                         \
	        ".rept " TEXT(                                                                     \
			PASS_LENGTH) "; pushfq; .endr\n"                                           \
	                             "mov %rsp, %r14; mov %rdi, %r15; lea 2048(%rsi), %rdi; xor "  \
	                             "%edx, %edx\n"                                                \
	                             ".irp r, rax, rbx, rcx, rbp, r8, r9, r10, r11, r12, r13; "    \
	                             "mov $3, %\\r; .endr\n"                                       \
	                             ".irp n, 0,1,2,3,4,5,6,8,9,10,11,12,13,14,15; movaps "        \
	                             "(%rsi), %xmm\\n; .endr\n"                                    \
	                             "pxor %xmm7, %xmm7\n" setup "\n.p2align 6; 1:"                \
	                             ".rept " TEXT(                                                \
					     PASS_LENGTH) "/" #count "\n" body "\n.endr\n"         \
	                                                  "mov %r14, %rsp; dec %r15; jnz 1b\n"     \
	                                                  "cld; add $8*" TEXT(                     \
								  PASS_LENGTH) ", %rsp\n"          \
	                                                                       ".irp r, r15, "     \
	                                                                       "r14, r13, r12, "   \
	                                                                       "rbp, rbx; pop "    \
	                                                                       "%\\r; .endr; "     \
	                                                                       "ret");
#define ROW(number, opcode, mode, count, setup, body) {opcode, mode, run_##number},

FUNCTION(additions, "", "", 1, "", "add %rbx, %rax")
FUNCTION(nops, "", "", 1, "", "nopl (%rax); nopl (%rax)")
EXPERIMENTS(FUNCTION)

typedef void function(uint64_t passes, void *memory);

static const struct {
	const char *opcode, *mode_and_config;
	function *run;
} experiments[] = {EXPERIMENTS(ROW)};

enum {
	COUNT = sizeof experiments / sizeof experiments[0],
	ROUNDS = 5,
	FEWEST_TURNS = 20,
	NARROWEST_CORE = 4, /* instructions a cycle */
	MOST_SECONDS = 20 + COUNT / 20,
	TRIES = 4,
	LEAST_NANOSECONDS = 10000,
	ADDITION_PASSES = 256,
	NOP_PASSES = 512,
};

/* Another thread on the core slows the NOPs by far more than this. */
#define QUIET 1.04

struct round {
	double cycles, nop_cycles;
};

static _Alignas(4096) float memory[2048];
static sigjmp_buf escape;

static double nanoseconds(function *run, uint64_t passes)
{
	struct timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	run(passes, memory);
	__asm__ volatile("emms");
	if (__builtin_cpu_supports("avx"))
		__asm__ volatile("vzeroupper");
	clock_gettime(CLOCK_MONOTONIC, &end);
	return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}

static void keep_shortest(function *run, uint64_t passes, double shortest[2])
{
	for (unsigned i = 0; i < 2; i++) {
		double taken = nanoseconds(run, passes << i);

		if (shortest[i] == 0 || taken < shortest[i])
			shortest[i] = taken;
	}
}

/* The difference between a run and one twice as long leaves out the clock and the setup. Wide
 * vectors slow the core's clock, so the additions are timed in between. */
static struct round one_round(function *run)
{
	double tested[2] = {0}, additions[2] = {0}, slowest_nops = 0;
	uint64_t passes = 1;

	for (size_t i = 0; i < sizeof memory / sizeof *memory; i++)
		memory[i] = 1;
	/* Twice, since one run may be long for an interrupt. */
	while (nanoseconds(run, passes) < LEAST_NANOSECONDS ||
	       nanoseconds(run, passes) < LEAST_NANOSECONDS)
		passes *= 2;
	for (int try = 0; try < TRIES; try++) {
		keep_shortest(run, passes, tested);
		keep_shortest(run_additions, ADDITION_PASSES, additions);

		double nops = nanoseconds(run_nops, NOP_PASSES);

		slowest_nops = nops > slowest_nops ? nops : slowest_nops;
	}

	double cycle = (additions[1] - additions[0]) / ADDITION_PASSES;

	return (struct round){(tested[1] - tested[0]) / (double)passes / cycle,
	                      slowest_nops / NOP_PASSES / cycle};
}

static void give_up(int signal)
{
	siglongjmp(escape, signal);
}

static int by_cycles(const void *a, const void *b)
{
	double first = ((const struct round *)a)->cycles,
	       second = ((const struct round *)b)->cycles;

	return (first > second) - (first < second);
}

static int by_nop_cycles(const void *a, const void *b)
{
	double first = ((const struct round *)a)->nop_cycles;
	double second = ((const struct round *)b)->nop_cycles;

	return (first > second) - (first < second);
}

static struct {
	struct round quietest[ROUNDS + 1]; /* the last is room for a newcomer */
	size_t count;
	int faulted;
} results[COUNT];

static void add_round(size_t i)
{
	if (sigsetjmp(escape, 1)) {
		results[i].faulted = 1;
		return;
	}

	struct round round = one_round(experiments[i].run);

	if (round.cycles <= 0 || round.nop_cycles <= 0)
		return;
	results[i].quietest[results[i].count] = round;
	qsort(results[i].quietest, results[i].count + 1, sizeof round, by_nop_cycles);
	results[i].count += results[i].count < ROUNDS;
}

static int needs_more(size_t i)
{
	return !results[i].faulted &&
	       (results[i].count < ROUNDS ||
	        results[i].quietest[ROUNDS - 1].nop_cycles >
	                QUIET * results[i].quietest[0].nop_cycles ||
	        results[i].quietest[ROUNDS - 1].nop_cycles > QUIET * 2 / NARROWEST_CORE);
}

/* A value is the median of an experiment's quietest rounds. One that faults is left out. */
int main(void)
{
	const struct sigaction action = {.sa_handler = give_up};
	const time_t end = time(NULL) + MOST_SECONDS;

	sigaction(SIGILL, &action, NULL);
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGFPE, &action, NULL);
	for (int turn = 0, unfinished = 1; unfinished && time(NULL) < end; turn++) {
		unfinished = 0;
		for (size_t i = 0; i < COUNT; i++) {
			if (needs_more(i) || (turn < FEWEST_TURNS && !results[i].faulted)) {
				add_round(i);
				unfinished = 1;
			}
		}
	}
	puts("opcode\tmode\tconfig\tvalue\tstatus");
	for (size_t i = 0; i < COUNT; i++) {
		const char *status = needs_more(i) ? "noisy" : "ok";

		qsort(results[i].quietest, results[i].count, sizeof(struct round), by_cycles);
		if (!results[i].faulted)
			printf("%s\t%s\t%.3f\t%s\n", experiments[i].opcode,
			       experiments[i].mode_and_config,
			       results[i].quietest[results[i].count / 2].cycles, status);
	}
	return 0;
}
