#include "model/judge.h"

#include "table/table.h"

static void add_built_in(struct exg_weights *weights)
{
	/* "OPCODE count" pairs. Names that this release of LLVM lacks are passed over. */
	static const char table[] =
#include "model/frequencies.inc"
		;
	char name[64], *end;
	unsigned opcode;

	for (const char *at = table; *at; at = end + 1) {
		int length = (int)strcspn(at, " ");
		double count = strtod(at + length, &end);

		snprintf(name, sizeof name, "%.*s", length, at);
		if (exg_opcode_find(name, &opcode))
			weights->shares[opcode] = count;
	}
}

/* Leaves *value alone for an empty cell. */
static bool read_amount(const struct exg_row *row, exg_column column, double *value,
                        struct exg_error *error)
{
	const char *cell = exg_row_get(row, column);
	const double largest = 1e30; /* keeps the sums finite */

	if (!*cell || (exg_row_number(row, column, value) && *value >= 0 && *value <= largest))
		return true;
	return exg_fail_at(error, exg_row_origin(row), "%s is '%.40s', not a number from 0 to %g",
	                   exg_column_name(column), cell, largest);
}

/* A generated row has no name, and its value is that of one opcode, not of its whole body. */
static bool is_timed_block(const struct exg_row *row, double *cycles)
{
	return exg_equal(exg_row_get(row, EXG_COL_STATUS), "ok") &&
	       !exg_equal(exg_row_get(row, EXG_COL_BOUND), "upper") &&
	       !exg_equal(exg_row_get(row, EXG_COL_MODE), "uops") &&
	       *exg_row_get(row, EXG_COL_NAME) && !*exg_row_get(row, EXG_COL_CORE) &&
	       exg_row_number(row, EXG_COL_VALUE, cycles) && *cycles > 0;
}

static bool add_row(struct exg_weights *weights, struct exg_target *target,
                    const struct exg_row *row, struct exg_error *error)
{
	struct exg_body body = {0};
	double weight = 1, share = -1, cycles;

	if (!read_amount(row, EXG_COL_WEIGHT, &weight, error) ||
	    !read_amount(row, EXG_COL_SHARE, &share, error))
		return false;
	if (!exg_body_read(&body, target, row))
		body.count = 0;
	for (size_t i = 0; i < body.count; i++)
		weights->shares[body.items[i].opcode] +=
			share >= 0 ? share / (double)body.count : weight;
	if (body.count && is_timed_block(row, &cycles))
		*EXG_PUSH(&weights->timed) = (struct exg_timed_block){
			body, cycles, exg_strdup(exg_row_get(row, EXG_COL_CPU))};
	else
		free(body.items);
	return true;
}

static bool add_table(struct exg_weights *weights, const char *path, struct exg_error *error)
{
	struct exg_target *target = exg_target_open("x86-64", NULL, error);
	struct exg_table_reader *reader = exg_table_open(1, (char *const *)&path);
	struct exg_row *row;
	enum exg_read read;

	while ((read = exg_table_read(reader, &row, error)) == EXG_READ_OK &&
	       add_row(weights, target, row, error))
		;
	exg_table_close(reader);
	exg_target_close(target);
	if (read == EXG_READ_FAILED && strstr(error->text, "binary data"))
		exg_fail(error,
		         "%s: weights are a table, not a program; make it with exg-asm --blocks",
		         path);
	return read == EXG_READ_END;
}

/* False when there is nothing to divide. */
static bool divide_by_total(double *shares)
{
	double total = 0;

	for (unsigned opcode = 0; opcode < exg_opcode_count(); opcode++)
		total += shares[opcode];
	for (unsigned opcode = 0; total > 0 && opcode < exg_opcode_count(); opcode++)
		shares[opcode] /= total;
	return total > 0;
}

struct exg_weights *exg_weights_read(const char *path, struct exg_error *error)
{
	struct exg_weights *weights = exg_alloc(1, sizeof *weights);

	weights->shares = exg_alloc(exg_opcode_count(), sizeof *weights->shares);
	if (!path)
		add_built_in(weights);
	if (!path || add_table(weights, path, error)) {
		if (divide_by_total(weights->shares))
			return weights;
		exg_fail(error,
		         "%s: no row has instructions and a weight above 0; "
		         "make the table with exg-asm --blocks PROGRAM, or with exg-capture",
		         path);
	}
	exg_weights_free(weights);
	return NULL;
}

void exg_weights_free(struct exg_weights *weights)
{
	if (!weights)
		return;
	for (size_t i = 0; i < weights->timed.count; i++) {
		free(weights->timed.items[i].body.items);
		free(weights->timed.items[i].cpu);
	}
	free(weights->timed.items);
	free(weights->shares);
	free(weights);
}
