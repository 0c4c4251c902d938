/* usage: kernels                     lists the kernels
 *        kernels NAME SECONDS        just runs one
 *        kernels NAME SECONDS time   prints its cycles for each element, and its step
 * The clock shares nothing with exg: it is the system's, held against a chain of multiplications.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "kernels.h"

enum { MULTIPLY_CYCLES = 3, CHAIN_LINKS = 20000, MOST_SAMPLES = 1 << 14, FEWEST_SAMPLES = 10 };

#define SAMPLE_SECONDS 0.0002
#define BATCH_SECONDS 0.005
#define STEADY_CLOCK 0.005

static _Alignas(4096) struct data data;
static volatile uint64_t sink;

uint32_t mix(uint32_t value)
{
	value *= 0x85ebca6b;
	return value ^ value >> 13;
}

static uint32_t random_word(void)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005u + 1442695040888963407u;
	return (uint32_t)(state >> 32);
}

static void fill_tables(void)
{
	for (uint32_t i = 0; i < 256; i++) {
		uint32_t crc = i;

		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
		data.crc_table[i] = crc;
		for (size_t state = 0; state < 16; state++)
			data.states[state][i] = random_word() % 16;
	}
	/* Symbol n is n zeros and a one. */
	for (unsigned bits = 0; bits < 1 << CODE_BITS; bits++) {
		int symbol = __builtin_ctz(bits | 1 << (CODE_BITS - 1));

		data.huffman[bits] = (uint16_t)(symbol | (symbol + 1) << 8);
	}
}

static void fill(void)
{
	for (size_t i = 0; i < LONG; i++) {
		data.bytes[i] = (uint8_t)random_word();
		data.text[i] = i && random_word() % 4 ? data.text[i - 1] : 'a' + random_word() % 26;
	}
	for (size_t i = 0; i < SHORT; i++) {
		data.words[i] = random_word();
		data.divisors[i] = 1000 + random_word() % 1000;
		data.indices[i] = random_word() % SHORT;
		data.x[i] = (float)(random_word() % 1000) / 500;
		data.y[i] = (float)(random_word() % 1000) / 500;
		data.tiny[i] = 1e-40f;
		data.reals[i] = random_word();
	}
	/* An odd step reaches every node. */
	for (size_t i = 0; i < SHORT / 2; i++) {
		struct node *node = &data.nodes[i * 389 % (SHORT / 2)];

		*node = (struct node){data.list, i};
		data.list = node;
	}
	fill_tables();
	data.callback = mix;
	data.side = SIDE;
	data.row_entries = ROW_ENTRIES;
	data.distance = 1;
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_per_cycle(void)
{
	const double started = now();
	uint64_t value = 3;

	for (int i = 0; i < CHAIN_LINKS / 10; i++)
		__asm__ volatile(".rept 10; imul %0, %0; .endr" : "+r"(value));
	return (now() - started) / (CHAIN_LINKS * MULTIPLY_CYCLES);
}

static double time_calls(const struct kernel *kernel, size_t calls)
{
	const double started = now();

	for (size_t i = 0; i < calls; i++)
		sink = kernel->run(&data, kernel->elements);
	return now() - started;
}

static size_t calls_lasting(const struct kernel *kernel, double seconds)
{
	size_t calls = 1;

	/* Twice, since the program may be stopped in the middle of one. */
	while (fmin(time_calls(kernel, calls), time_calls(kernel, calls)) < seconds)
		calls *= 2;
	return calls;
}

static int rising(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Other programs only add time, so a low sample is the truest. */
static double cycles_per_element(const struct kernel *kernel, double seconds)
{
	static double samples[MOST_SAMPLES];
	const size_t calls = calls_lasting(kernel, SAMPLE_SECONDS);
	const double end = now() + seconds;
	double before = seconds_per_cycle();
	size_t count = 0;

	while (count < FEWEST_SAMPLES || (count < MOST_SAMPLES && now() < end)) {
		const double took = time_calls(kernel, calls), after = seconds_per_cycle();

		if (after < before * (1 + STEADY_CLOCK) && before < after * (1 + STEADY_CLOCK))
			samples[count++] = took / after / (double)(calls * kernel->elements);
		before = after;
	}
	qsort(samples, count, sizeof *samples, rising);
	return samples[1 + count / 50];
}

int main(int argc, char *argv[])
{
	const struct kernel *kernel = kernels;

	for (; kernel->name && (argc < 3 || strcmp(kernel->name, argv[1]) != 0); kernel++)
		if (argc == 1)
			puts(kernel->name);
	if (!kernel->name)
		return argc == 1 ? 0 : 2;

	const double seconds = strtod(argv[2], NULL);

	fill();
	if (argc > 3) {
		printf("%f %zu\n", cycles_per_element(kernel, seconds), kernel->step);
		return 0;
	}
	for (const size_t calls = calls_lasting(kernel, BATCH_SECONDS);
	     (double)clock() < seconds * CLOCKS_PER_SEC;)
		time_calls(kernel, calls);
	return 0;
}
