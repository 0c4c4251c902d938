#include "capture/visits.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

/* Blocks that run less often for each iteration are left out; so are all but the commonest. */
#define RAREST_BLOCK 0.001
enum { MOST_BLOCKS = 512, MOST_POSITIONS = 1 << 18 };

/* A plain predictor stands in for the CPU's: a two-bit counter for each branch, overruled by one
 * for the last so many blocks. Each branch is given the length of history that suits it best. */
static const size_t history_lengths[] = {0, 8, 32, 128};
enum { HISTORY_BITS = 12 };
#define HASH_FACTOR 0x9e3779b97f4a7c15u

struct guess {
	uint64_t history;
	uint32_t next; /* the block's number plus 1, or 0 */
	bool sure;
};

struct visit {
	double runs, taken, misses;
};

/* The positions up to `counted` only teach the predictor. */
struct series {
	const struct exg_translator *translator;
	const uint32_t *numbers;
	size_t counted, length;
};

static void learn(struct guess *guess, uint32_t next)
{
	const bool was_sure = guess->sure;

	guess->sure = guess->next == next;
	if (!was_sure)
		guess->next = next;
}

static void predict(const struct series *series, size_t history_length, double *misses)
{
	struct guess *plain = exg_alloc(series->translator->blocks.count, sizeof *plain);
	struct guess *table = exg_alloc(1 << HISTORY_BITS, sizeof *table);
	uint64_t history = 0, oldest_factor = 1;

	for (size_t i = 0; i < history_length; i++)
		oldest_factor *= HASH_FACTOR;
	for (size_t at = 0; at < series->length; at++) {
		const uint32_t number = series->numbers[at], next = series->numbers[at + 1] + 1;

		history += number + 1;
		if (at >= history_length)
			history -= oldest_factor * (series->numbers[at - history_length] + 1);
		history *= HASH_FACTOR;

		struct guess *entry = &table[history >> (64 - HISTORY_BITS)];
		const bool known = history && entry->history == history;
		const bool missed = (known ? entry->next : plain[number].next) != next;

		misses[number] += missed && at >= series->counted;
		if (known)
			learn(entry, next);
		else if (missed)
			*entry = (struct guess){history, next, false};
		learn(&plain[number], next);
	}
	free(plain);
	free(table);
}

static void count_misses(const struct series *series, struct visit *visits)
{
	const struct exg_translator *translator = series->translator;
	const double scale = (double)series->length / (double)(series->length - series->counted);

	for (size_t i = 0; i < EXG_COUNT(history_lengths); i++) {
		double *misses = exg_alloc(translator->blocks.count, sizeof *misses);

		predict(series, history_lengths[i], misses);
		/* A stack of return addresses predicts returns. */
		for (size_t k = 0; k < translator->blocks.count; k++)
			if (translator->blocks.items[k].control != EXG_RETURNS)
				visits[k].misses =
					fmin(i ? visits[k].misses : INFINITY, scale * misses[k]);
		free(misses);
	}
}

static size_t count_above(const struct visit *visits, size_t count, double runs)
{
	size_t above = 0;

	for (size_t i = 0; i < count; i++)
		above += visits[i].runs > runs;
	return above;
}

static void write_block(const struct exg_block_trace *trace, const struct exg_basic_block *block,
                        struct visit visit, double iterations, struct exg_buffer *cell)
{
	const struct exg_located *instructions = exg_trace_instructions(trace, block);

	exg_buffer_separate(cell, " ");
	exg_buffer_printf(cell, "%" PRIx64 ":", block->address);
	for (size_t i = 0; i < block->count; i++)
		exg_buffer_put_hex(cell, instructions[i].bytes, instructions[i].size);
	exg_buffer_printf(cell, ":%.4g:%.4g:%.4g", visit.runs / iterations,
	                  visit.taken / iterations, visit.misses / iterations);
}

void exg_visits_write(const struct exg_block_trace *trace, const struct exg_stretch *stretch,
                      struct exg_buffer *cell)
{
	const struct exg_basic_block *blocks = trace->translator.blocks.items;
	const size_t count = trace->translator.blocks.count, all = stretch->last - stretch->first;
	const size_t length = all < MOST_POSITIONS ? all : MOST_POSITIONS;
	const struct series series = {&trace->translator, trace->numbers + stretch->first,
	                              length / 2, length};
	struct visit *visits = exg_alloc(count, sizeof *visits);

	for (const uint32_t *number = series.numbers; number < series.numbers + length; number++) {
		visits[*number].runs++;
		visits[*number].taken += blocks[number[1]].address != blocks[*number].end;
	}
	count_misses(&series, visits);

	const double iterations = visits[stretch->head].runs;
	double least = RAREST_BLOCK * iterations;

	while (count_above(visits, count, least) > MOST_BLOCKS)
		least *= 2;
	for (size_t i = 0; i < count; i++)
		if (visits[i].runs > least)
			write_block(trace, &blocks[i], visits[i], iterations, cell);
	free(visits);
}
