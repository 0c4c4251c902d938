/* What exg-capture saw of a loop, from the columns of its row. */

#include "explain/private.h"
#include "job/columns.h"

/* No instruction runs so often in one pass of a recording. */
#define MOST_RUNS 1e7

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
	EXG_AUTOFREE char *text = exg_strndup(field.text, field.length);

	return exg_parse_double(text, rate) && *rate >= 0 && *rate <= MOST_RUNS;
}

static bool take_code(struct exg_span *word, const char *column, struct exg_pass *pass,
                      struct exg_target *target, struct exg_error *error)
{
	const struct exg_span field = exg_span_field(word, ':');
	EXG_AUTOFREE char *hex = exg_strndup(field.text, field.length);

	return exg_pass_add_hex(pass, target, column, hex, "", error);
}

/* STORE:LOAD:DISTANCE */
static bool take_meeting(struct exg_span *word, size_t steps, struct exg_seen_reload *meeting)
{
	return take_count(word, steps - 1, &meeting->store) &&
	       take_count(word, steps - 1, &meeting->load) &&
	       take_count(word, UINT16_MAX, &meeting->distance) &&
	       (meeting->distance || meeting->store < meeting->load);
}

static bool read_meetings(struct exg_pass *pass, const char *cell, struct exg_error *error)
{
	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		struct exg_seen_reload *meeting = EXG_PUSH(&pass->meetings);
		struct exg_span rest = word;

		if (!take_meeting(&rest, pass->path, meeting) ||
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
		struct exg_seen_reload meeting;
		double share;

		if (!take_meeting(&rest, pass->path, &meeting) || !take_rate(&rest, &share))
			return exg_cell_refuse(error, "forwards", word,
			                       "STORE:LOAD:DISTANCE:SHARE");

		struct exg_reload *seen = &pass->steps[meeting.load].seen;

		if (share >= EXG_MOST_PASSES ||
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
	for (size_t i = 0; pass->has_addresses && i < pass->path; i++)
		if (!exg_cell_word(&cell, &word) ||
		    !exg_span_number(word, 16, UINT64_MAX, &pass->instructions[i].address))
			return exg_fail(error,
			                "addresses: expected one in hex for each instruction");
	for (size_t i = 0; pass->has_addresses && i < pass->path; i++)
		pass->steps[i].taken = pass->instructions[(i + 1) % pass->path].address !=
		                       exg_instruction_end(&pass->instructions[i]);
	return true;
}

static bool read_shares(struct exg_pass *pass, const struct exg_row *row, exg_column column,
                        struct exg_error *error)
{
	const char *cell = exg_row_get(row, column);

	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		struct exg_span rest = word;
		size_t at;

		if (!take_count(&rest, pass->path - 1, &at) ||
		    !take_rate(&rest, column == EXG_COL_SPLITS ? &pass->steps[at].splits
		                                               : &pass->steps[at].denormals))
			return exg_cell_refuse(error, exg_column_name(column), word,
			                       "INSTRUCTION:SHARE");
	}
	return true;
}

/* A detour only breaks chains: its work is that of the blocks. */
static bool read_detour(struct exg_pass *pass, struct exg_target *target, const char *cell,
                        struct exg_error *error)
{
	struct exg_span rest = exg_span_of(cell);

	if (!*cell)
		return true;
	if (!take_code(&rest, "detour", pass, target, error))
		return false;
	while (pass->detour_end < pass->count)
		pass->steps[pass->detour_end++] = (struct exg_step){0};
	return take_rate(&rest, &pass->detour_share) ||
	       exg_cell_refuse(error, "detour", exg_span_of(cell), "HEX:SHARE");
}

/* Shares a block's counts among its copies on the path, or else adds it to the other paths. */
static void place_block(struct exg_pass *pass, const struct exg_pass *block, uint64_t address,
                        struct exg_step counts)
{
	const uint64_t last = block->instructions[block->count - 1].address;
	double copies = 0;

	for (size_t i = 0; i < pass->path; i++)
		copies += pass->instructions[i].address == address;
	for (size_t i = 0; copies > 0 && i < pass->path; i++) {
		const uint64_t offset = pass->instructions[i].address - address;
		struct exg_step *own = &pass->steps[i];

		if (offset > last)
			continue;
		own->runs = counts.runs / copies;
		own->taken = offset == last ? counts.taken / copies : 0;
		own->misses = offset == last ? counts.misses / copies : 0;
	}
	for (size_t i = 0; copies == 0 && i < block->count; i++) {
		struct exg_instruction instruction = block->instructions[i];

		instruction.address += address;
		exg_pass_add(pass, &instruction,
		             i + 1 == block->count ? counts
		                                   : (struct exg_step){.runs = counts.runs});
	}
}

static bool read_blocks(struct exg_pass *pass, struct exg_target *target, const char *cell,
                        struct exg_error *error)
{
	bool read = true;

	for (struct exg_span word; read && exg_cell_word(&cell, &word);) {
		struct exg_span rest = word;
		EXG_SCOPED(pass) block = {0};
		struct exg_step counts = {0};
		uint64_t address;

		read = exg_span_number(exg_span_field(&rest, ':'), 16, UINT64_MAX, &address) &&
		       take_code(&rest, "blocks", &block, target, error) &&
		       take_rate(&rest, &counts.runs) && take_rate(&rest, &counts.taken) &&
		       take_rate(&rest, &counts.misses) && counts.runs > 0 &&
		       counts.taken <= counts.runs;
		if (!read)
			exg_cell_refuse(error, "blocks", word, "ADDRESS:HEX:RUNS:TAKEN:MISSES");
		else if (pass->count < pass->detour_end + EXG_MAX_PASS_STEPS)
			place_block(pass, &block, address, counts);
	}
	return read;
}

/* Any of exg-capture's columns may be missing. */
bool exg_pass_read(struct exg_pass *pass, struct exg_target *target, const struct exg_row *row,
                   struct exg_error *error)
{
	const char *typical = exg_row_get(row, EXG_COL_TYPICAL);

	if (!exg_pass_read_code(pass, target, row, error))
		return false;
	pass->typical = NAN;
	if (*typical && !exg_parse_double(typical, &pass->typical))
		return exg_fail(error, "typical '%s' is not a number", typical);
	return read_addresses(pass, exg_row_get(row, EXG_COL_ADDRESSES), error) &&
	       read_meetings(pass, exg_row_get(row, EXG_COL_MEETINGS), error) &&
	       read_forwards(pass, exg_row_get(row, EXG_COL_FORWARDS), error) &&
	       read_shares(pass, row, EXG_COL_DENORMALS, error) &&
	       read_shares(pass, row, EXG_COL_SPLITS, error) &&
	       read_detour(pass, target, exg_row_get(row, EXG_COL_DETOUR), error) &&
	       (!pass->has_addresses ||
	        read_blocks(pass, target, exg_row_get(row, EXG_COL_BLOCKS), error));
}
