/* Counts how often each instruction runs, and simulates a branch predictor on the log. */

#include "capture/lab/study.h"

/* Blocks that run less often for each iteration are left out; so are all but the commonest. */
#define RAREST_BLOCK 0.001
enum { MOST_BLOCKS = 512 };

/* Cycles, roughly, on any current core. */
enum { MISPREDICTION_WEIGHT = 25, CALL_WEIGHT = 4, JUMP_WEIGHT = 1 };

/* A small TAGE stands in for the CPU's predictor: the longest history that has an entry gives the
 * guess, and a wrong guess makes an entry for the next longer one. The lengths are in blocks. */
static const size_t history_lengths[] = {0, 4, 12, 40, 128};
enum { TABLES = EXG_COUNT(history_lengths), TABLE_BITS = 12 };
#define HASH_FACTOR 0x9e3779b97f4a7c15u

struct guess {
	uint64_t history;
	uint32_t next;
	bool sure;
};

struct table {
	uint64_t history, oldest_factor;
	struct guess guesses[1 << TABLE_BITS];
};

/* The history is a rolling hash of the last blocks, the one at that position included. */
static struct guess *advance(struct table *table, const struct exg_position *positions, size_t at,
                             size_t length)
{
	table->history += positions[at].block + 1;
	if (at > length)
		table->history -= table->oldest_factor * (positions[at - length - 1].block + 1);
	table->history *= HASH_FACTOR;
	return &table->guesses[table->history >> (64 - TABLE_BITS)];
}

static bool is_mispredicted(struct table *tables, const struct exg_position *positions, size_t at)
{
	const uint32_t next = positions[at + 1].block;
	struct guess *guesses[TABLES];
	size_t known = 0; /* the tables up to the longest that has an entry */

	for (size_t i = 0; i < TABLES; i++) {
		guesses[i] = advance(&tables[i], positions, at, history_lengths[i]);
		if (guesses[i]->history == tables[i].history)
			known = i + 1;
	}

	struct guess *guess = known ? guesses[known - 1] : NULL;
	const bool wrong = !guess || guess->next != next;

	if (guess && wrong && !guess->sure)
		guess->next = next;
	if (guess)
		guess->sure = !wrong;
	if (wrong && known < TABLES)
		*guesses[known] = (struct guess){tables[known].history, next, false};
	return wrong;
}

static void predict(struct exg_study *study)
{
	EXG_AUTOFREE struct table *tables = exg_alloc(TABLES, sizeof *tables);
	struct exg_position *positions = study->log.positions.items;

	for (size_t i = 0; i < TABLES; i++) {
		tables[i].oldest_factor = HASH_FACTOR;
		for (size_t k = 0; k < history_lengths[i]; k++)
			tables[i].oldest_factor *= HASH_FACTOR;
	}
	/* A stack of return addresses predicts returns. */
	for (size_t at = 0; at + 1 < study->log.positions.count; at++)
		positions[at].mispredicted = is_mispredicted(tables, positions, at) &&
		                             exg_block_at(study, at)->control != EXG_RETURNS;
}

/* The first half of the log only teaches the predictor. */
static void count(struct exg_study *study)
{
	const struct exg_log *log = &study->log;
	double teaching = 0, tested = 0;

	EXG_EACH (position, &log->positions)
		teaching += position->inside / 2.0;
	for (size_t at = 0; at + 1 < log->positions.count; at++) {
		const struct exg_basic_block *block = exg_block_at(study, at);

		if (!log->positions.items[at].inside || !block->count)
			continue;
		for (size_t i = 0; i < block->count; i++)
			exg_site_in(study, block, i)->runs++;

		struct exg_site *last = exg_site_in(study, block, block->count - 1);

		last->taken += exg_block_at(study, at + 1)->address != block->end;
		if (++tested > teaching && log->positions.items[at].mispredicted) {
			last->mispredictions += 2;
			last->wrong_exits += 2 * !log->positions.items[at + 1].inside;
		}
	}
}

static const struct exg_site *site_after(const struct exg_study *study, const struct exg_site *site)
{
	const uint64_t end = exg_instruction_end(&site->instruction);
	size_t number;

	return site->instruction.opcode->flow == EXG_STRAIGHT && site->instruction.size &&
	                       exg_map_find(&study->site_numbers, &end, sizeof end, &number) &&
	                       !study->sites.items[number].begins_block
	               ? &study->sites.items[number]
	               : NULL;
}

static size_t count_blocks(const struct exg_study *study, double least_runs)
{
	size_t count = 0;

	EXG_EACH (site, &study->sites)
		count += site->begins_block && site->runs > least_runs;
	return count;
}

static void write_blocks(const struct exg_study *study, struct exg_row *row)
{
	const double iterations = study->log.iterations;
	double least = RAREST_BLOCK * iterations;
	EXG_SCOPED(buffer) cell = {0};

	while (count_blocks(study, least) > MOST_BLOCKS)
		least *= 2;
	for (size_t i = 0; i < study->sites.count; i++) {
		const struct exg_site *site = &study->sites.items[i], *last = site;

		if (!site->begins_block || site->runs <= least || !site->instruction.size)
			continue;
		exg_buffer_join(&cell, " ", "%" PRIx64 ":", site->instruction.address);
		for (; site; site = site_after(study, site)) {
			exg_buffer_put_hex(&cell, site->instruction.bytes, site->instruction.size);
			last = site;
		}
		exg_buffer_printf(&cell, ":%s:%s:%s", exg_figure(last->runs / iterations, 4).text,
		                  exg_figure(last->taken / iterations, 4).text,
		                  exg_figure(last->mispredictions / iterations, 4).text);
	}
	exg_row_set(row, EXG_COL_BLOCKS, exg_buffer_text(&cell));
}

static void suspect_mispredictions(struct exg_study *study, const struct exg_site_sum *total)
{
	const struct exg_site *worst = &study->sites.items[total->site];
	struct exg_suspect *suspect =
		exg_suspect(study, EXG_CAUSE_MISPREDICTIONS, total, MISPREDICTION_WEIGHT);

	if (!suspect)
		return;
	suspect->percent = (uint64_t)fmin(100, round(100 * worst->mispredictions / worst->runs));
	suspect->indirect = worst->instruction.opcode->flow != EXG_BRANCH;
	suspect->exits = 2 * worst->wrong_exits > worst->mispredictions;
}

void exg_suspect_branches(struct exg_study *study, struct exg_row *row)
{
	struct exg_site_sum mispredictions = {0}, calls = {0}, jumps = {0};

	predict(study);
	count(study);
	EXG_EACH (block, &study->translator.blocks)
		if (block->count)
			exg_site_in(study, block, 0)->begins_block = true;
	for (size_t i = 0; i < study->sites.count; i++) {
		struct exg_site *site = &study->sites.items[i];
		const enum exg_flow flow = site->instruction.opcode->flow;

		site->begins_block |= site->instruction.address == study->subject->head;
		exg_site_sum_add(&mispredictions, i, site->mispredictions);
		exg_site_sum_add(&jumps, i, site->taken);
		exg_site_sum_add(&calls, i,
		                 flow == EXG_CALL || flow == EXG_INDIRECT_CALL ? site->runs : 0);
	}
	suspect_mispredictions(study, &mispredictions);
	exg_suspect(study, EXG_CAUSE_CALLS, &calls, CALL_WEIGHT);
	exg_suspect(study, EXG_CAUSE_FETCH, &jumps, JUMP_WEIGHT);
	write_blocks(study, row);
}
