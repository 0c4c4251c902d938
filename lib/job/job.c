#include "job/job.h"

static const exg_column columns[] = {
	EXG_COL_MODE,  EXG_COL_NAME,   EXG_COL_OPCODE,  EXG_COL_CONFIG, EXG_COL_BOUND,
	EXG_COL_HEX,   EXG_COL_CUT,    EXG_COL_REST,    EXG_COL_COUNT,  EXG_COL_BREAKERS,
	EXG_COL_SIZES, EXG_COL_FIXUPS, EXG_COL_HELPERS, EXG_COL_USES,   EXG_COL_REGS,
	EXG_COL_FORM,  EXG_COL_MEMORY, EXG_COL_ADDRESS, EXG_COL_LOOP,   EXG_COL_COUNTER,
	EXG_COL_DATA,
};

static bool read_count(const struct exg_row *row, exg_column column, unsigned least,
                       unsigned *count, struct exg_error *error)
{
	const char *cell = exg_row_get(row, column);
	double number = least;

	if (*cell && (!exg_parse_double(cell, &number) || number < least ||
	              number > EXG_JOB_INSTRUCTIONS || number != (unsigned)number))
		return exg_cell_refuse(error, exg_column_name(column), exg_span_of(cell),
		                       least ? "a whole number above 0" : "a whole number");
	*count = (unsigned)number;
	return true;
}

static bool read_bound(struct exg_job *job, const char *cell, struct exg_error *error)
{
	job->upper = exg_equal(cell, "upper");
	return job->upper || !*cell || exg_equal(cell, "exact") ||
	       exg_cell_refuse(error, "bound", exg_span_of(cell), "exact or upper");
}

static bool read_sizes(struct exg_job *job, const char *cell, struct exg_error *error)
{
	uint64_t size, total = 0;

	job->ends.count = 0;
	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		if (!exg_span_number(word, 10, EXG_JOB_CODE_BYTES, &size))
			return exg_cell_refuse(error, "sizes", word, "a number of bytes");
		if (size)
			*EXG_PUSH(&job->ends) = total += size;
	}
	/* A person who edits hex need not mend sizes. */
	if (total != job->body.bytes.length)
		job->ends.count = 0;
	job->instructions = job->ends.count ? (unsigned)job->ends.count : job->count;
	return true;
}

/* Takes the closing branch off the body, which can then be unrolled too. A counter without such a
 * branch is left over from an edit, and is ignored. */
static void detach_closing_branch(struct exg_job *job)
{
	enum { SHORT_BRANCH = 0x70, ESCAPE = 0x0f, NEAR_BRANCH = 0x80, CONDITION = 0x0f };
	size_t count = job->ends.count, start = count > 1 ? job->ends.items[count - 2] : 0;
	const uint8_t *last = (const uint8_t *)job->body.bytes.data + start;
	size_t size = job->body.bytes.length - start;
	bool is_short = size == 2 && (last[0] & ~CONDITION) == SHORT_BRANCH;
	bool is_near = size == 6 && last[0] == ESCAPE && (last[1] & ~CONDITION) == NEAR_BRANCH;

	if (!job->counter.step || start == 0 || (!is_short && !is_near)) {
		job->counter.step = 0;
		return;
	}
	job->counter.condition = last[is_near] & CONDITION;
	exg_buffer_truncate(&job->body.bytes, start);
	job->instructions = (unsigned)--job->ends.count;
}

static bool read_code(struct exg_job *job, const struct exg_row *row, struct exg_error *error)
{
	if (!*exg_row_get(row, EXG_COL_HEX))
		return exg_fail(error, "no code in the hex column; make the table with exg-asm");
	return exg_hex_read(&job->body, "hex", exg_row_get(row, EXG_COL_HEX), error) &&
	       exg_hex_read(&job->cut, "cut", exg_row_get(row, EXG_COL_CUT), error) &&
	       exg_hex_read(&job->rest, "rest", exg_row_get(row, EXG_COL_REST), error) &&
	       read_count(row, EXG_COL_COUNT, 1, &job->count, error) &&
	       read_count(row, EXG_COL_BREAKERS, 0, &job->breakers, error) &&
	       read_sizes(job, exg_row_get(row, EXG_COL_SIZES), error) &&
	       exg_fixups_read(&job->body, exg_row_get(row, EXG_COL_FIXUPS), error) &&
	       exg_counter_read(&job->counter, exg_row_get(row, EXG_COL_COUNTER), error) &&
	       exg_helpers_read(&job->helpers, exg_row_get(row, EXG_COL_HELPERS), error);
}

static bool read_setup(struct exg_setup *setup, const struct exg_row *row, struct exg_error *error)
{
	const char *uses = exg_row_has(row, EXG_COL_USES) ? exg_row_get(row, EXG_COL_USES) : "all";

	exg_setup_reset(setup);
	setup->hand_written = *exg_row_get(row, EXG_COL_NAME) || !*exg_row_get(row, EXG_COL_OPCODE);
	return exg_uses_read(&setup->uses, uses, error) &&
	       exg_regs_read(setup, exg_row_get(row, EXG_COL_REGS), error) &&
	       exg_memory_read(setup, exg_row_get(row, EXG_COL_MEMORY), error) &&
	       exg_address_read(setup, exg_row_get(row, EXG_COL_ADDRESS), error);
}

static const char *first_missing(const struct exg_row *row, exg_column first, exg_column second)
{
	if (exg_row_has(row, first) && exg_row_has(row, second))
		return NULL;
	return exg_column_name(exg_row_has(row, first) ? second : first);
}

/* A table typed by hand needs only hex. One from exg-gen, known by its config or sizes, gives wrong
 * values without the columns that say what else is in the code, and on which operands it runs. */
static void find_lost_columns(struct exg_job *job, const struct exg_row *row)
{
	bool has_sizes = exg_row_has(row, EXG_COL_SIZES);

	job->lost_column = job->lost_unless_single = NULL;
	if (job->setup.hand_written || (!has_sizes && !exg_row_has(row, EXG_COL_CONFIG)))
		return;
	if (has_sizes)
		job->lost_column = first_missing(row, EXG_COL_REGS, EXG_COL_MEMORY);
	bool has_others = !job->ends.count || job->ends.count > job->count;

	if (!*exg_row_get(row, EXG_COL_COUNT))
		job->lost_unless_single = exg_column_name(EXG_COL_COUNT);
	else if (has_others && job->mode == EXG_LATENCY)
		job->lost_unless_single = first_missing(row, EXG_COL_HELPERS, EXG_COL_CUT);
	if (has_others && !job->lost_unless_single && job->ends.count)
		job->lost_unless_single = first_missing(row, EXG_COL_BREAKERS, EXG_COL_BOUND);
}

bool exg_job_read(struct exg_job *job, const struct exg_row *row, struct exg_error *error)
{
	if (!exg_mode_parse(exg_row_get(row, EXG_COL_MODE), &job->mode, error) ||
	    !read_bound(job, exg_row_get(row, EXG_COL_BOUND), error) ||
	    !read_code(job, row, error) || !read_setup(&job->setup, row, error) ||
	    !exg_recording_read(&job->recording, exg_row_get(row, EXG_COL_LOOP), &job->setup,
	                        error))
		return false;
	detach_closing_branch(job);
	job->touches_memory = !exg_equal(exg_row_get(row, EXG_COL_FORM), "reg");
	job->ignores_data = exg_equal(exg_row_get(row, EXG_COL_DATA), "ignored");
	find_lost_columns(job, row);
	return true;
}

/* Each cell that the row has: its place in `columns`, its text, and a NUL. */
void exg_job_pack(const struct exg_row *row, struct exg_buffer *packed)
{
	for (size_t i = 0; i < EXG_COUNT(columns); i++) {
		const char *cell = exg_row_get(row, columns[i]);

		if (!exg_row_has(row, columns[i]))
			continue;
		exg_buffer_putc(packed, (char)i);
		exg_buffer_add(packed, cell, strlen(cell) + 1);
	}
}

void exg_job_unpack(struct exg_row *row, const char *packed, size_t length)
{
	exg_row_reset(row, (struct exg_origin){0});
	for (const char *end = packed + length; packed < end;) {
		size_t cell_length = strlen(packed + 1);

		exg_row_append(row, columns[(size_t)*packed], packed + 1, cell_length);
		packed += cell_length + 2;
	}
}

void exg_job_free(struct exg_job *job)
{
	exg_code_free(&job->body);
	exg_code_free(&job->cut);
	exg_code_free(&job->rest);
	exg_helpers_free(&job->helpers);
	exg_setup_reset(&job->setup);
	exg_recording_free(&job->recording);
	free(job->ends.items);
	memset(job, 0, sizeof *job);
}
