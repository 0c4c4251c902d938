/* planted.h: the frame of a program with one planted cause of slowness, and a fix for it.
 *
 * A program defines set_up and work, and names its cause in its first line. Run with `slow` or
 * `fixed`, and the seconds to work for, it prints the nanoseconds that an iteration took by its own
 * clock. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline, noipa))
#define KEEP(value) __asm__ volatile("" : : "g"(value) : "memory")

static bool fixed;

static void set_up(void);
/* Returns the iterations that the slow version's hot loop makes for this work. */
static long work(void);

static inline uint64_t random_bits(void)
{
	static uint64_t state = 0x9e3779b97f4a7c15;

	state ^= state << 13;
	state ^= state >> 7;
	return state ^= state << 17;
}

static inline uint32_t *shuffled(size_t count)
{
	uint32_t *order = malloc(count * sizeof *order);

	for (size_t i = 0; i < count; i++) {
		const size_t other = random_bits() % (i + 1);

		order[i] = other == i ? 0 : order[other];
		order[other] = (uint32_t)i;
	}
	return order;
}

/* Memory that is filled with ones, on huge pages or on small ones. */
static inline void *pages(size_t bytes, bool huge)
{
	enum { HUGE_PAGE = 2 << 20 };
	const size_t whole = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
	void *memory = aligned_alloc(HUGE_PAGE, whole);

	madvise(memory, whole, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	return memset(memory, 1, bytes);
}

static double seconds_of(long rounds, long *iterations)
{
	struct timespec from, to;

	*iterations = 0;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &from);
	for (long i = 0; i < rounds; i++)
		*iterations += work();
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &to);
	return (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_nsec - from.tv_nsec) * 1e-9;
}

int main(int argc, char **argv)
{
	const double wanted = argc > 2 ? strtod(argv[2], NULL) : 0.5;
	long rounds = 1, iterations;
	double seconds;

	fixed = argc > 1 && strcmp(argv[1], "fixed") == 0;
	set_up();
	while ((seconds = seconds_of(rounds, &iterations)) < wanted / 50)
		rounds *= 2;
	seconds = seconds_of(1 + (long)((double)rounds * wanted / seconds), &iterations);
	printf("%.4f\n", seconds * 1e9 / (double)iterations);
	return 0;
}
