/* usage: loops [NAME]
 * Loops whose iterations are hard to count from outside. With a name, it runs that one for some
 * tenths of a second, and prints the CPU nanoseconds of an iteration; without, it lists them.
 * Each function returns the iterations that its hot loop made. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define LOOP(name) __attribute__((noinline)) long name(void)
#define KEEP(value) __asm__ volatile("" : "+r"(value))

enum { WORDS = 1 << 24, SMALL = 1 << 12 };

struct node {
	struct node *next;
	uint64_t value, padding[6];
};

static uint64_t *words, sink;
static struct node *list;
static volatile long one = 1;

static uint64_t random_bits(void)
{
	static uint64_t state = 88172645463325252;

	state ^= state << 13;
	state ^= state >> 7;
	return state ^= state << 17;
}

static void fill(size_t count)
{
	words = malloc(count * sizeof *words);
	for (size_t i = 0; i < count; i++)
		words[i] = random_bits();
}

static void link_nodes(size_t count)
{
	struct node *nodes = calloc(count, sizeof *nodes);

	for (size_t i = 0; i < count; i++)
		nodes[i] = (struct node){&nodes[i], random_bits(), {0}};
	for (size_t i = count - 1; i > 0; i--) {
		struct node *other = &nodes[random_bits() % i], *next = other->next;

		other->next = nodes[i].next;
		nodes[i].next = next;
	}
	list = nodes;
}

/* No counter, and memory that a copy would fetch. */
static inline __attribute__((always_inline)) void walk(void)
{
	uint64_t hash = 0;
	const struct node *node = list;

	do
		hash = (hash << 1) ^ node->value;
	while ((node = node->next) != list);
	sink += hash;
}

LOOP(list_in_dram)
{
	walk();
	return 1 << 21;
}

LOOP(list_in_l3)
{
	walk();
	return 1 << 17;
}

LOOP(list_in_l1)
{
	walk();
	return 200;
}

LOOP(list_in_l2)
{
	walk();
	return 3000;
}

LOOP(binary_search)
{
	for (long i = 0; i < 10000; i++) {
		const uint64_t key = random_bits();
		size_t low = 0;

		for (size_t half = WORDS / 2 * (size_t)one; half; half /= 2)
			low += words[low + half] <= key ? half : 0;
		sink += low;
	}
	return 10000 * 24;
}

LOOP(scattered_counts)
{
	for (long i = 0; i < 1000000; i++)
		words[words[i] % WORDS]++;
	return 1000000;
}

LOOP(triangle)
{
	const long size = 1500 * one;
	uint64_t sum = 0;

	for (long i = 0; i < size; i++)
		for (long j = 0; j <= i; j++)
			sum = sum * 3 + words[j];
	sink += sum;
	return size * (size + 1) / 2;
}

LOOP(matrix_product)
{
	const long size = 120 * one;

	for (long i = 0; i < size; i++)
		for (long j = 0; j < size; j++) {
			uint64_t sum = 0;

			for (long k = 0; k < size; k++)
				sum += words[i * size + k] * words[k * size + j];
			words[(size + i) * size + j] = sum;
		}
	return size * size * size;
}

LOOP(collatz)
{
	long steps = 0;

	for (uint64_t start = 1; start < 20000; start++)
		for (uint64_t n = start; n != 1; steps++)
			n = n % 2 ? 3 * n + 1 : n / 2;
	return steps;
}

LOOP(euclid)
{
	long steps = 0;

	for (long i = 0; i + 1 < SMALL; i++)
		for (uint64_t a = words[i], b = words[i + 1], rest; b; a = b, b = rest, steps++)
			rest = a % b;
	return steps;
}

LOOP(insertion_sort)
{
	uint64_t *sorted = words + SMALL;
	long moves = 0;

	for (long i = 0, j; i < 1000; i++) {
		for (j = i; j > 0 && sorted[j - 1] > words[i]; j--)
			sorted[j] = sorted[j - 1];
		sorted[j] = words[i];
		moves += i - j;
	}
	return moves;
}

LOOP(until_rare_state)
{
	uint64_t state = random_bits();
	long steps = 0;

	do {
		state = state * 6364136223846793005 + 1;
		state ^= state >> 29;
		steps++;
	} while (state % 65536);
	return steps;
}

LOOP(small_writes)
{
	const int file = open("/dev/null", O_WRONLY);

	for (long i = 0; i < 20000; i++)
		sink += (uint64_t)write(file, words, 8);
	close(file);
	return 20000;
}

LOOP(small_reads)
{
	const int file = open("/dev/zero", O_RDONLY);

	for (long i = 0; i < 20000; i++)
		sink += (uint64_t)read(file, words, 64);
	close(file);
	return 20000;
}

LOOP(buffered_input)
{
	FILE *file = fopen("/dev/zero", "r");

	if (!file)
		abort();
	for (long i = 0, byte; i < 1000000 && (byte = fgetc(file)) != EOF; i++)
		sink += (uint64_t)byte;
	fclose(file);
	return 1000000;
}

LOOP(allocations)
{
	for (long i = 0; i < 100000; i++) {
		void *memory = malloc(16 + words[i % SMALL] % 500);

		KEEP(memory);
		free(memory);
	}
	return 100000;
}

LOOP(fresh_pages)
{
	enum { BYTES = 64 << 20 };
	static char *next;

	if (!next)
		next = mmap(NULL, (size_t)64 * BYTES, PROT_READ | PROT_WRITE,
		            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	for (const char *end = next + BYTES; next < end; next += 4096)
		*next = 1;
	return BYTES / 4096;
}

LOOP(streaming_sum)
{
	uint64_t sum = 0;

	for (long i = 0; i < WORDS; i++)
		sum += words[i];
	sink += sum;
	return WORDS;
}

LOOP(counter_in_memory)
{
	static volatile long i;

	for (i = 0; i < 100000; i++)
		sink = sink * 5 + 1;
	return 100000;
}

LOOP(clock_reading)
{
	struct timespec now;

	for (long i = 0; i < 100000; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
	return 100000;
}

LOOP(interpreter)
{
	uint64_t value = 1;

	for (long i = 0, at = 0; i < 1000000; i++, at = (at + 1) % SMALL)
		switch (words[at] % 6) {
		case 0:
			value += 3;
			KEEP(value);
			break;
		case 1:
			value *= 5;
			KEEP(value);
			break;
		case 2:
			value ^= value >> 3;
			KEEP(value);
			break;
		case 3:
			value -= words[at];
			KEEP(value);
			break;
		case 4:
			value = ~value;
			KEEP(value);
			break;
		default:
			value <<= 1;
		}
	sink += value;
	return 1000000;
}

static void *count_atomically(void *counter)
{
	for (long i = 0; i < 4000000; i++)
		__atomic_add_fetch((uint64_t *)counter, 1, __ATOMIC_RELAXED);
	return NULL;
}

LOOP(two_threads_apart)
{
	pthread_t thread;

	pthread_create(&thread, NULL, count_atomically, words + 512);
	count_atomically(words);
	pthread_join(thread, NULL);
	return 2 * 4000000;
}

static void sort_words(size_t count)
{
	words = malloc(count * sizeof *words);
	for (size_t i = 0; i < count; i++)
		words[i] = i * (UINT64_MAX / count);
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char *argv[])
{
#define ENTRY(name, set_up, size, calls)                                                           \
	{                                                                                          \
		#name, name, set_up, size, calls                                                   \
	}
	static const struct {
		const char *name;
		long (*run)(void);
		void (*set_up)(size_t);
		size_t size;
		int calls; /* between two readings of the clock */
	} loops[] = {
		ENTRY(list_in_dram, link_nodes, 1 << 21, 1),
		ENTRY(list_in_l3, link_nodes, 1 << 17, 1),
		ENTRY(list_in_l1, link_nodes, 200, 10000),
		ENTRY(list_in_l2, link_nodes, 3000, 500),
		ENTRY(binary_search, sort_words, WORDS, 1),
		ENTRY(scattered_counts, fill, WORDS, 1),
		ENTRY(triangle, fill, SMALL, 4),
		ENTRY(matrix_product, fill, 8 * SMALL, 4),
		ENTRY(collatz, fill, SMALL, 1),
		ENTRY(euclid, fill, SMALL, 8),
		ENTRY(insertion_sort, fill, 2 * SMALL, 40),
		ENTRY(until_rare_state, fill, SMALL, 50),
		ENTRY(small_writes, fill, SMALL, 1),
		ENTRY(small_reads, fill, SMALL, 1),
		ENTRY(buffered_input, fill, SMALL, 2),
		ENTRY(allocations, fill, SMALL, 4),
		ENTRY(fresh_pages, fill, SMALL, 1),
		ENTRY(streaming_sum, fill, WORDS, 1),
		ENTRY(counter_in_memory, fill, SMALL, 50),
		ENTRY(clock_reading, fill, SMALL, 2),
		ENTRY(interpreter, fill, SMALL, 2),
		ENTRY(two_threads_apart, fill, SMALL, 1),
	};

	for (size_t i = 0; i < sizeof loops / sizeof *loops; i++) {
		if (argc < 2)
			puts(loops[i].name);
		if (argc < 2 || strcmp(argv[1], loops[i].name) != 0)
			continue;
		loops[i].set_up(loops[i].size);

		const double started = cpu_seconds();
		long iterations = 0;

		while (cpu_seconds() < started + 0.3)
			for (int call = 0; call < loops[i].calls; call++)
				iterations += loops[i].run();
		printf("%.4f\n", 1e9 * (cpu_seconds() - started) / (double)iterations);
	}
	return 0;
}
