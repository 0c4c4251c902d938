/* usage: heap MIB MILLIONS
 * Fills a heap of that size, and reads it at random places so many million times. Prints the CPU
 * nanoseconds of a read, and the run's seconds of CPU and by the wall clock. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

static double seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((noinline)) static uint64_t probe(const uint8_t *heap, size_t size, size_t reads)
{
	uint64_t state = 1;

	while (reads--)
		state = state * 6364136223846793005 + heap[(state >> 20) % size];
	return state;
}

int main(int argc, char *argv[])
{
	if (argc != 3)
		return 2;

	const double started = seconds(CLOCK_MONOTONIC);
	const size_t size = strtoul(argv[1], NULL, 10) << 20,
		     reads = strtoul(argv[2], NULL, 10) * 1000000;
	uint8_t *heap = aligned_alloc(2 << 20, size);

	if (!heap)
		return 1;
	madvise(heap, size, MADV_HUGEPAGE); /* or filling it may take half a minute in a VM */
	memset(heap, 1, size);

	const double before = seconds(CLOCK_PROCESS_CPUTIME_ID);
	const volatile uint64_t sum = probe(heap, size, reads);

	(void)sum;
	printf("%.3f %.2f %.2f\n",
	       1e9 * (seconds(CLOCK_PROCESS_CPUTIME_ID) - before) / (double)reads,
	       seconds(CLOCK_PROCESS_CPUTIME_ID), seconds(CLOCK_MONOTONIC) - started);
	free(heap);
	return 0;
}
