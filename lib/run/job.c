#include "run/job.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "run/cell.h"

enum { MOST_COUNT = 1 << 24, MOST_HELPERS = 64 };

static struct exg_span whole(const char *cell)
{
	return (struct exg_span){cell, strlen(cell)};
}

static bool parse_code(struct exg_code *code, const char *column, struct exg_span digits,
                       struct exg_error *error)
{
	exg_code_clear(code);
	if (digits.length / 2 > EXG_MAX_BODY_BYTES)
		return exg_fail(error, "%s: %zu bytes of code; the limit is %u", column,
		                digits.length / 2, EXG_MAX_BODY_BYTES);
	return exg_buffer_add_from_hex(&code->bytes, digits.text, digits.length) ||
	       exg_cell_refuse(error, column, digits, "pairs of hex digits");
}

static bool parse_count(const char *column, const char *cell, unsigned least, unsigned *count,
                        struct exg_error *error)
{
	double number = least;

	if (*cell && (!exg_parse_double(cell, &number) || number < least || number > MOST_COUNT ||
	              number != (unsigned)number))
		return exg_cell_refuse(error, column, whole(cell),
		                       least ? "a whole number above 0" : "a whole number");
	*count = (unsigned)number;
	return true;
}

static bool read_mode(struct exg_job *job, const char *cell, struct exg_error *error)
{
	return exg_mode_parse(cell, &job->mode, error);
}

static bool read_name(struct exg_job *job, const char *cell, struct exg_error *error)
{
	(void)error;
	job->setup.hand_written = *cell != '\0';
	return true;
}

static bool read_opcode(struct exg_job *job, const char *cell, struct exg_error *error)
{
	(void)error;
	job->setup.hand_written |= *cell == '\0';
	return true;
}

static bool read_form(struct exg_job *job, const char *cell, struct exg_error *error)
{
	(void)error;
	job->touches_memory = !exg_equal(cell, "reg");
	return true;
}

static bool read_bound(struct exg_job *job, const char *cell, struct exg_error *error)
{
	job->upper = exg_equal(cell, "upper");
	return job->upper || !*cell || exg_equal(cell, "exact") ||
	       exg_cell_refuse(error, "bound", whole(cell), "exact or upper");
}

static bool read_hex(struct exg_job *job, const char *cell, struct exg_error *error)
{
	if (!*cell)
		return exg_fail(error, "no code in the hex column; make the table with exg-asm");
	return parse_code(&job->body, "hex", whole(cell), error);
}

static bool read_cut(struct exg_job *job, const char *cell, struct exg_error *error)
{
	return parse_code(&job->cut, "cut", whole(cell), error);
}

static bool read_count(struct exg_job *job, const char *cell, struct exg_error *error)
{
	return parse_count("count", cell, 1, &job->count, error);
}

static bool read_breakers(struct exg_job *job, const char *cell, struct exg_error *error)
{
	return parse_count("breakers", cell, 0, &job->breakers, error);
}

static bool read_sizes(struct exg_job *job, const char *cell, struct exg_error *error)
{
	uint64_t size, total = 0;

	job->sizes = cell;
	job->instructions = 0;
	for (struct exg_span word; exg_cell_word(&cell, &word); job->instructions++) {
		if (!exg_span_number(word, 10, EXG_MAX_BODY_BYTES, &size))
			return exg_cell_refuse(error, "sizes", word, "a number of bytes");
		total += size;
	}
	/* A person who edits hex need not mend sizes, which only refines a message. */
	if (total != job->body.bytes.length) {
		job->sizes = "";
		job->instructions = job->count;
	}
	return true;
}

static bool parse_fixup(struct exg_span word, size_t code_size, struct exg_code_fixup *fixup)
{
	uint64_t offset, size;

	if (!exg_span_number(exg_span_field(&word, ':'), 10, code_size, &offset) ||
	    !exg_span_number(exg_span_field(&word, ':'), 10, sizeof(uint64_t), &size))
		return false;
	struct exg_span kind = exg_span_field(&word, ':');

	*fixup = (struct exg_code_fixup){offset, size, exg_span_is(kind, "rel"), 0};
	return size > 0 && offset + size <= code_size &&
	       (fixup->relative || exg_span_is(kind, "abs")) &&
	       exg_span_number(word, 16, UINT64_MAX, &fixup->target);
}

static bool read_fixups(struct exg_job *job, const char *cell, struct exg_error *error)
{
	for (struct exg_span word; exg_cell_word(&cell, &word);)
		if (!parse_fixup(word, job->body.bytes.length, EXG_PUSH(&job->body.fixups)))
			return exg_cell_refuse(error, "fixups", word,
			                       "OFFSET:SIZE:abs|rel:TARGET, inside the code");
	return true;
}

static bool read_helper(struct exg_helper *helper, struct exg_span word, struct exg_error *error)
{
	struct exg_span rest = word, kind = exg_span_field(&rest, ':');
	uint64_t links, times;

	helper->unit = exg_span_is(kind, "unit");
	if ((!helper->unit && !exg_span_is(kind, "chain")) ||
	    !exg_span_number(exg_span_field(&rest, ':'), 10, MOST_COUNT, &links) || links == 0 ||
	    !exg_span_number(exg_span_field(&rest, ':'), 10, MOST_COUNT, &times) || !rest.length)
		return exg_cell_refuse(error, "helpers", word, "chain|unit:LINKS:TIMES:HEX");
	helper->links = (unsigned)links;
	helper->times = (unsigned)times;
	return parse_code(&helper->code, "helpers", rest, error);
}

static bool read_helpers(struct exg_job *job, const char *cell, struct exg_error *error)
{
	job->helpers.count = 0;
	for (struct exg_span word; exg_cell_word(&cell, &word);) {
		if (job->helpers.count == MOST_HELPERS)
			return exg_fail(error, "helpers: more than %d", MOST_HELPERS);
		if (!read_helper(EXG_PUSH(&job->helpers), word, error))
			return false;
	}
	return true;
}

static bool read_uses(struct exg_job *job, const char *cell, struct exg_error *error)
{
	return exg_setup_parse_uses(&job->setup, cell, error);
}

static bool read_regs(struct exg_job *job, const char *cell, struct exg_error *error)
{
	return exg_setup_parse_regs(&job->setup, cell, error);
}

static bool read_memory(struct exg_job *job, const char *cell, struct exg_error *error)
{
	return exg_setup_parse_memory(&job->setup, cell, error);
}

static bool read_address(struct exg_job *job, const char *cell, struct exg_error *error)
{
	return !*cell || exg_parse_unsigned(cell, 16, &job->setup.address) ||
	       exg_cell_refuse(error, "address", whole(cell), "a hex number");
}

/* In the order of reading: some need what earlier ones found. */
static const struct {
	exg_column column;
	bool (*read)(struct exg_job *, const char *cell, struct exg_error *);
} cells[] = {
	{EXG_COL_MODE, read_mode},       {EXG_COL_NAME, read_name},
	{EXG_COL_OPCODE, read_opcode},   {EXG_COL_BOUND, read_bound},
	{EXG_COL_HEX, read_hex},         {EXG_COL_CUT, read_cut},
	{EXG_COL_COUNT, read_count},     {EXG_COL_BREAKERS, read_breakers},
	{EXG_COL_SIZES, read_sizes},     {EXG_COL_FIXUPS, read_fixups},
	{EXG_COL_HELPERS, read_helpers}, {EXG_COL_USES, read_uses},
	{EXG_COL_REGS, read_regs},       {EXG_COL_MEMORY, read_memory},
	{EXG_COL_ADDRESS, read_address}, {EXG_COL_FORM, read_form},
};

void exg_job_pack(const struct exg_row *row, struct exg_buffer *packed)
{
	for (size_t i = 0; i < EXG_COUNT(cells); i++) {
		const char *cell = exg_row_get(row, cells[i].column);

		if (cells[i].column == EXG_COL_USES && !exg_row_has(row, EXG_COL_USES))
			cell = "all";
		exg_buffer_add(packed, cell, strlen(cell) + 1);
	}
}

bool exg_job_parse(struct exg_job *job, const char *packed, struct exg_error *error)
{
	exg_setup_reset(&job->setup);
	for (size_t i = 0; i < EXG_COUNT(cells); i++, packed += strlen(packed) + 1)
		if (!cells[i].read(job, packed, error))
			return false;
	return true;
}

void exg_job_free(struct exg_job *job)
{
	exg_code_free(&job->body);
	exg_code_free(&job->cut);
	exg_setup_reset(&job->setup);
	for (size_t i = 0; i < job->helpers.capacity; i++)
		exg_code_free(&job->helpers.items[i].code);
	free(job->helpers.items);
	memset(job, 0, sizeof *job);
}
