#include "explain/observations.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "job/cell.h"

/* A load that meets a store in this share of the passes is taken to meet it in all. */
#define MOST_PASSES 0.75
/* No instruction runs so often in one pass of a recording. */
#define MOST_RUNS 1e7

static const char *cell_of(const struct exg_row *row, const char *column)
{
	return exg_row_get(row, exg_column_named(column));
}

static bool take_count(struct exg_span *word, uint64_t most, size_t *count)
{
	uint64_t value = 0;
	const bool read = exg_span_number(exg_span_field(word, ':'), 10, most, &value);

	*count = value;
	return read;
}

static bool take_rate(struct exg_span *word, double *rate)
{
	const struct exg_span field = exg_span_field(word, ':');
	char *text = exg_strndup(field.text, field.length);
	const bool read = exg_parse_double(text, rate) && *rate >= 0 && *rate <= MOST_RUNS;

	free(text);
	return read;
}

static bool take_code(struct exg_span *word, const char *column, struct exg_pass *pass,
                      struct exg_target *target, struct exg_error *error)
{
	const struct exg_span field = exg_span_field(word, ':');
	char *hex = exg_strndup(field.text, field.length);
	const bool read = exg_pass_add_hex(pass, target, column, hex, "", error);

	free(hex);
	return read;
}

/* STORE:LOAD:DISTANCE */
static bool take_meeting(struct exg_span *word, size_t steps, struct exg_meeting *meeting)
{
	return take_count(word, steps - 1, &meeting->store) &&
	       take_count(word, steps - 1, &meeting->load) &&
	       take_count(word, UINT16_MAX, &meeting->distance) &&
	       (meeting->distance || meeting->store < meeting->load);
}

static bool read_meetings(struct exg_pass *pass, const char *cell, struct exg_error *error)
{
	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		struct exg_meeting *meeting = EXG_PUSH(&pass->meetings);
		struct exg_span rest = word;

		if (!take_meeting(&rest, pass->count, meeting) ||
		    !take_count(&rest, UINT16_MAX, &meeting->pass) ||
		    meeting->distance > meeting->pass)
			return exg_cell_refuse(error, "meetings", word,
			                       "STORE:LOAD:DISTANCE:ITERATION");
	}
	return true;
}

/* Where the meetings are known one by one, they will correct a chain that holds only sometimes. */
static bool read_forwards(struct exg_pass *pass, const char *cell, struct exg_error *error)
{
	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		struct exg_span rest = word;
		struct exg_meeting meeting;
		double share;

		if (!take_meeting(&rest, pass->count, &meeting) || !take_rate(&rest, &share))
			return exg_cell_refuse(error, "forwards", word,
			                       "STORE:LOAD:DISTANCE:SHARE");

		struct exg_reload *seen = &pass->items[meeting.load].seen;

		pass->sometimes_reloads |= share < MOST_PASSES;
		if (share >= MOST_PASSES ||
		    (pass->meetings.count && (!seen->found || meeting.distance < seen->passes)))
			*seen = (struct exg_reload){true, meeting.store,
			                            (unsigned)meeting.distance};
	}
	return true;
}

static bool read_addresses(struct exg_pass *pass, const char *cell, struct exg_error *error)
{
	struct exg_span word;

	pass->has_addresses = *cell;
	for (size_t i = 0; pass->has_addresses && i < pass->count; i++)
		if (!exg_cell_word(&cell, &word) ||
		    !exg_span_number(word, 16, UINT64_MAX, &pass->items[i].address))
			return exg_fail(error,
			                "addresses: expected one in hex for each instruction");
	for (size_t i = 0; pass->has_addresses && i < pass->count; i++) {
		struct exg_step *step = &pass->items[i];

		step->taken = pass->items[(i + 1) % pass->count].address !=
		              step->address + step->end - step->start;
		pass->habits.items[i].taken = step->taken;
	}
	return true;
}

/* `member` is the offset in a habit that the column's shares go to. */
static bool read_shares(struct exg_pass *pass, const struct exg_row *row, const char *column,
                        size_t member, struct exg_error *error)
{
	const char *cell = cell_of(row, column);

	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		struct exg_span rest = word;
		size_t step;
		double share;

		if (!take_count(&rest, pass->count - 1, &step) || !take_rate(&rest, &share))
			return exg_cell_refuse(error, column, word, "INSTRUCTION:SHARE");
		memcpy((char *)&pass->habits.items[step] + member, &share, sizeof share);
	}
	return true;
}

static bool read_detour(struct exg_pass *pass, struct exg_target *target, const char *cell,
                        struct exg_error *error)
{
	struct exg_span rest = exg_span_of(cell);

	if (!*cell)
		return true;
	pass->detour = exg_alloc(1, sizeof *pass->detour);
	return take_code(&rest, "detour", pass->detour, target, error) &&
	       (take_rate(&rest, &pass->detour->typical) ||
	        exg_cell_refuse(error, "detour", exg_span_of(cell), "HEX:SHARE"));
}

/* Shares a block's habit among its copies on the path, or else adds it to the other steps. */
static void place_block(struct exg_pass *pass, struct exg_pass *block, uint64_t address,
                        struct exg_habit habit)
{
	const struct exg_step *last = &block->items[block->count - 1];
	double copies = 0;

	for (size_t i = 0; i < pass->count; i++)
		copies += pass->items[i].address == address;
	for (size_t i = 0; copies > 0 && i < pass->count; i++) {
		const uint64_t offset = pass->items[i].address - address;
		struct exg_habit *own = &pass->habits.items[i];

		if (offset > last->start)
			continue;
		own->runs = habit.runs / copies;
		own->taken = offset == last->start ? habit.taken / copies : 0;
		own->misses = offset == last->start ? habit.misses / copies : 0;
	}
	for (size_t i = 0; copies == 0 && i < block->count; i++) {
		const bool is_last = i + 1 == block->count;
		struct exg_step step = block->items[i];

		step.address = address + step.start;
		step.taken = is_last && habit.taken > habit.runs / 2;
		exg_pass_add_other(pass, &step,
		                   is_last ? habit : (struct exg_habit){.runs = habit.runs});
	}
}

static bool read_blocks(struct exg_pass *pass, struct exg_target *target, const char *cell,
                        struct exg_error *error)
{
	bool read = true;

	for (struct exg_span word; read && exg_cell_word(&cell, &word);) {
		struct exg_span rest = word;
		struct exg_pass block = {0};
		struct exg_habit habit = {0};
		uint64_t address;

		read = exg_span_number(exg_span_field(&rest, ':'), 16, UINT64_MAX, &address) &&
		       take_code(&rest, "blocks", &block, target, error) &&
		       take_rate(&rest, &habit.runs) && take_rate(&rest, &habit.taken) &&
		       take_rate(&rest, &habit.misses) && habit.runs > 0 &&
		       habit.taken <= habit.runs;
		if (!read)
			exg_cell_refuse(error, "blocks", word, "ADDRESS:HEX:RUNS:TAKEN:MISSES");
		else if (pass->habits.count < pass->count + EXG_MAX_PASS_STEPS)
			place_block(pass, &block, address, habit);
		exg_pass_free(&block);
	}
	return read;
}

/* An empty cell gives NAN. */
static bool read_number(const struct exg_row *row, const char *column, double *number,
                        struct exg_error *error)
{
	*number = NAN;
	return !*cell_of(row, column) || exg_row_number(row, exg_column_named(column), number) ||
	       exg_fail(error, "%s '%s' is not a number", column, cell_of(row, column));
}

bool exg_observations_read(struct exg_pass *pass, struct exg_target *target,
                           const struct exg_row *row, struct exg_error *error)
{
	return read_number(row, "typical", &pass->typical, error) &&
	       read_number(row, "flips", &pass->flips, error) &&
	       read_addresses(pass, cell_of(row, "addresses"), error) &&
	       read_meetings(pass, cell_of(row, "meetings"), error) &&
	       read_forwards(pass, cell_of(row, "forwards"), error) &&
	       read_shares(pass, row, "denormals", offsetof(struct exg_habit, denormals), error) &&
	       read_shares(pass, row, "splits", offsetof(struct exg_habit, splits), error) &&
	       read_detour(pass, target, cell_of(row, "detour"), error) &&
	       (!pass->has_addresses || read_blocks(pass, target, cell_of(row, "blocks"), error));
}
