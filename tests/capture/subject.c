/* usage: subject NAME [ARGUMENT]
 * Programs for the tests of exg-capture. Most work for a tenth of a second. */

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
/* Each takes three cycles on every current CPU. */
#define MULTIPLY(value, times)                                                                     \
	__asm__ volatile(".rept " #times "; imul %0, %0; .endr" : "+r"(value))

static volatile uint64_t sink;
static volatile size_t sixteen = 16;
static _Thread_local uint64_t own_word = 5;
static const char *argument;

/* One loop that outlasts any sample: 6 cycles. */
APART static void endless(void)
{
	uint64_t value = 3;

	for (size_t i = 0, count = sixteen << 20; i < count; i++)
		MULTIPLY(value, 2);
	sink = value;
}

/* Its counter cannot be changed, since it is an operand: 13 cycles. */
APART static void countdown(void)
{
	uint64_t value = 3, left = 1 << 23;

	__asm__ volatile("1: .rept 4; imul %0, %0; .endr; add %1, %0; dec %1; jnz 1b"
	                 : "+r"(value), "+r"(left));
	sink = value;
}

/* Sixteen iterations at a time: 9 cycles. */
APART static void nest(void)
{
	uint64_t value = 3;

	for (size_t outer = 0; outer < 600000; outer++)
		for (size_t i = 0, count = sixteen; i < count; i++)
			MULTIPLY(value, 3);
	sink = value;
}

/* Each entry has a longer step, as in a sieve: 6 cycles. */
APART static void striding(void)
{
	uint64_t value = 3;

	for (size_t step = 1; step <= sixteen; step++)
		for (size_t i = 0, end = step << 22; i < end; i += step)
			MULTIPLY(value, 2);
	sink = value;
}

/* At first its count of hits rises in every iteration, just as its counter falls: 6 cycles. */
APART static void hits(void)
{
	uint64_t value = 3, count = 0;

	for (size_t round = 0; round < sixteen / 4; round++) {
		uint64_t pattern = round ? 0x1111111111111111 : UINT64_MAX, left = 1 << 25;

		__asm__ volatile(
			"1: imul %0, %0; imul %0, %0; rol %1; jnc 2f; inc %2; 2: dec %3; jnz 1b"
			: "+r"(value), "+r"(pattern), "+a"(count), "+r"(left));
	}
	sink = value + count;
}

/* Ends at a zero, long after any sample: 6 cycles. */
APART static void searching(void)
{
	static char text[3 << 20];
	uint64_t value = 3;

	memset(text, 'a', sizeof text - 1);
	for (size_t round = 0; round < sixteen / 4; round++)
		for (const char *next = text; *next; next++)
			MULTIPLY(value, 2);
	sink = value;
}

APART static uint64_t callee(uint64_t value)
{
	value += own_word;
	MULTIPLY(value, 4);
	return value;
}

/* 13 cycles, through a pointer and thread-local memory. */
APART static void calling(void)
{
	static uint64_t (*volatile pointer)(uint64_t) = callee;
	uint64_t value = own_word++;

	for (size_t i = 0; i < 40000000; i++)
		value = pointer(value);
	sink = value;
}

static void *in_thread(void *unused)
{
	calling();
	return unused;
}

static void threaded(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, in_thread, NULL) == 0)
		pthread_join(thread, NULL);
}

static volatile size_t progress;
static volatile int must_yield;

static void *watch(void *unused)
{
	for (size_t seen = 0; usleep(3000) == 0; seen = progress)
		must_yield |= progress == seen;
	return unused;
}

/* As in Go, a thread that mostly sleeps interrupts the loop when it seems stuck. */
APART static void watched(void)
{
	pthread_t thread;
	uint64_t value = 3;

	pthread_create(&thread, NULL, watch, NULL);
	for (progress = 0; progress < 30000000; progress++) {
		MULTIPLY(value, 5);
		if (must_yield)
			must_yield = usleep(1);
	}
	sink = value;
}

APART static void copy(uint8_t *to, const uint8_t *from, size_t count)
{
	for (size_t i = 0; i < count; i++)
		to[i] = from[i] + 1;
}

static void overlapping(void)
{
	static uint8_t bytes[4096];

	for (size_t i = 0; i < 6000; i++)
		copy(bytes + sixteen / 8, bytes, sizeof bytes - sixteen);
}

APART static void sift(const uint8_t *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (bytes[i] < 128)
			sink = i;
}

/* Each call of sift gets data that it has never seen, and is a short stretch between system calls.
 */
static void fresh_data(void)
{
	static uint8_t bytes[2048];

	for (size_t i = 0; i < 2500 && getrandom(bytes, sizeof bytes, 0) > 0; i++)
		sift(bytes, sizeof bytes);
}

static void two_loops(void)
{
	endless();
	endless();
	endless();
	nest();
}

static void in_library(void)
{
	static char text[1 << 16];
	const char *volatile start = memset(text, 'a', sizeof text - 1);

	for (size_t i = 0; i < 1000; i++)
		sink = strcspn(start, "bcdefghijklmnopqrstuvwxyz");
}

APART static uint64_t multiply(uint64_t value)
{
	MULTIPLY(value, 40);
	return value;
}

APART static uint64_t branch_out(unsigned depth)
{
	return multiply(depth ? branch_out(depth - 1) + branch_out(depth - 1) : 3);
}

/* A loop and a recursion call one function equally often. */
APART static void two_callers(void)
{
	uint64_t value = branch_out(20);

	for (size_t i = 0; i < 2 << 20; i++)
		value = multiply(value);
	sink = value;
}

APART static void system_calls(void)
{
	for (size_t i = 0; i < 150000; i++)
		sink = (uint64_t)syscall(SYS_getppid);
}

/* Fills the stack below its caller with its own return address. */
APART static void litter(void)
{
	void *volatile words[32];

	for (size_t i = 0; i < 32; i++)
		words[i] = __builtin_return_address(0);
	sink = (uintptr_t)words[0];
}

APART static void littering(void)
{
	litter();
	sink++;
}

APART static void cpu_clock_watching(void)
{
	littering();
	while (clock() < CLOCKS_PER_SEC / 10)
		sink++;
}

APART static void clock_watching(void)
{
	struct timespec now;

	for (size_t i = 0; i < 16000000; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

/* A ring with no counter: a load that hits the cache, and 45 cycles of multiplying by 1. */
APART static void ring(void)
{
	static uintptr_t nodes[1000];
	const uintptr_t *node = nodes, one = sixteen / 16;

	for (size_t i = 0; i < 1000; i++)
		nodes[i] = (uintptr_t)&nodes[(i * 21 + 7) % 1000];
	for (size_t round = 0; round < 6000; round++)
		do
			__asm__ volatile("mov (%0), %0; .rept 15; imul %1, %0; .endr"
			                 : "+r"(node)
			                 : "r"(one));
		while (node != nodes);
}

/* 9 cycles for each byte, with nothing but the file's position to tell one buffer from the next. */
APART static void reading(void)
{
	static uint8_t bytes[4096];
	const int file = open(argument, O_RDONLY);
	uint64_t value = 3;

	for (ssize_t size; (size = read(file, bytes, sizeof bytes)) > 0;)
		for (ssize_t i = 0; i < size; i++)
			MULTIPLY(value, 3);
	sink = value;
}

/* 3 cycles at first, and then 33 for most of the time. */
APART static void phases(void)
{
	uint64_t value = 3;

	for (size_t i = 0, fast = sixteen << 22; i < fast + fast / 4; i++) {
		MULTIPLY(value, 1);
		if (i >= fast)
			MULTIPLY(value, 10);
	}
	sink = value;
}

/* It runs only once, so that its faults can be counted. */
APART static void faulting(void)
{
	enum { BYTES = 128 << 20 };
	volatile uint8_t *bytes =
		mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)bytes, BYTES, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < BYTES; i += 4096)
		bytes[i] = 1;
	exit(0);
}

APART static uint64_t descend(unsigned depth)
{
	uint64_t value = depth ? descend(depth - 1) + descend(depth - 1) : 3;

	MULTIPLY(value, 8);
	return value;
}

static void recursion(void)
{
	sink = descend(21);
}

APART static void add_up(const volatile char *bytes)
{
	for (size_t round = 0; round < 4000000; round++)
		for (size_t i = 0; i < sixteen; i++)
			sink += (uint64_t)bytes[i];
}

/* The loop reads 16 bytes. The rest of the text lies beside them, on the stack and in a register.
 */
static void beside_secrets(void)
{
	char bytes[] = "what a loop sees, and the SECRET beside it";

	if (*argument) {
		char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		                  -1, 0);

		madvise(page, 4096, MADV_DONTDUMP);
		add_up(memcpy(page, bytes, sizeof bytes));
	} else {
		__asm__ volatile("movups %0, %%xmm7" : : "m"(*(char (*)[16])(bytes + 26)) : "xmm7");
		add_up(bytes);
	}
}

/* By the clock, since a count that lasts on one CPU is over on another before it is sampled. */
static void repeat(void (*work)(void))
{
	do
		work();
	while (clock() < CLOCKS_PER_SEC / 10);
}

/* Counts in a shared file, which a capture must not add to. */
APART static void shared_count(void)
{
	enum { COUNT = 20000000 };
	volatile uint64_t *count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED,
	                                open(argument, O_RDWR), 0);

	*count = 0;
	for (size_t i = 0; i < COUNT; i++)
		++*count;
	if (*count != COUNT)
		exit(9);
}

static void crashing(void)
{
	repeat(endless);
	raise(SIGSEGV);
}

static volatile sig_atomic_t signalled;

static void report_signal(int signal)
{
	signalled = signal == SIGINT ? write(STDOUT_FILENO, "got 2\n", 6) > 0
	                             : write(STDOUT_FILENO, "got 15\n", 7) > 0;
}

/* Writes its process ID to a file, and works until a signal comes. Then it waits for another. */
static void forever(void)
{
	FILE *file = fopen(argument, "w");

	signal(SIGINT, report_signal);
	signal(SIGTERM, report_signal);
	repeat(endless);
	if (!file || fprintf(file, "%d\n", (int)getpid()) < 0 || fclose(file) != 0)
		exit(9);
	while (!signalled)
		endless();
	usleep(100000);
}

int main(int argc, char *argv[])
{
#define ENTRY(name)                                                                                \
	{                                                                                          \
		#name, name                                                                        \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} programs[] = {
		ENTRY(endless),
		ENTRY(countdown),
		ENTRY(nest),
		ENTRY(threaded),
		ENTRY(overlapping),
		ENTRY(two_loops),
		ENTRY(in_library),
		ENTRY(system_calls),
		ENTRY(clock_watching),
		ENTRY(ring),
		ENTRY(reading),
		ENTRY(phases),
		ENTRY(faulting),
		ENTRY(recursion),
		ENTRY(beside_secrets),
		ENTRY(shared_count),
		ENTRY(crashing),
		ENTRY(forever),
		ENTRY(fresh_data),
		ENTRY(searching),
		ENTRY(striding),
		ENTRY(hits),
		ENTRY(watched),
		ENTRY(two_callers),
		ENTRY(cpu_clock_watching),
	};

	argument = argc > 2 ? argv[2] : "";
	for (size_t i = 0; argc > 1 && i < sizeof programs / sizeof *programs; i++)
		if (strcmp(argv[1], programs[i].name) == 0) {
			repeat(programs[i].run);
			return 0;
		}
	return 2;
}
