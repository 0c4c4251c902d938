#include "explain/loops.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "table/table.h"

double exg_row_cycles(const struct exg_row *timing)
{
	const char *status = timing ? exg_row_get(timing, EXG_COL_STATUS) : "";
	double cycles;

	if (!timing || exg_equal(exg_row_get(timing, EXG_COL_MODE), "uops") ||
	    exg_equal(status, "error") || exg_equal(status, "skipped"))
		return NAN;
	return exg_row_number(timing, EXG_COL_VALUE, &cycles) && cycles > 0 ? cycles : NAN;
}

static int quality(const struct exg_row *row)
{
	if (isnan(exg_row_cycles(row)))
		return 0;
	return exg_equal(exg_row_get(row, EXG_COL_STATUS), "noisy") ? 1 : 2;
}

/* Of rows with one key, the best measured is kept. */
static void keep(struct exg_row_list *list, const struct exg_row *row, const char *key,
                 size_t length)
{
	const size_t number = exg_map_add(&list->keys, key, length);

	if (number == list->count) {
		*EXG_PUSH(list) = exg_row_copy(row);
	} else if (quality(row) > quality(list->items[number])) {
		exg_row_free(list->items[number]);
		list->items[number] = exg_row_copy(row);
	}
}

/* The same code takes another time on other data. */
static void add_code_key(struct exg_buffer *key, const struct exg_row *row)
{
	exg_key_add(key, exg_row_get(row, EXG_COL_HEX), exg_row_get(row, EXG_COL_REGS),
	            exg_row_get(row, EXG_COL_MEMORY), NULL);
}

static void add_loop(struct exg_loop_set *set, const struct exg_row *row, bool for_time_alone)
{
	struct exg_buffer key = {0};

	add_code_key(&key, row);
	if (!for_time_alone)
		exg_key_add(&key, exg_row_get(row, EXG_COL_NAME),
		            exg_row_get(row, EXG_COL_FUNCTION), exg_row_get(row, EXG_COL_CPU),
		            NULL);
	keep(for_time_alone ? &set->timings : &set->loops, row, key.data, key.length);
	exg_buffer_free(&key);
}

static bool is_wanted(const struct exg_loop_set *set, const struct exg_row *row)
{
	for (size_t i = 0; i < set->assembler.function_count; i++)
		if (exg_equal(set->assembler.functions[i], exg_row_get(row, EXG_COL_FUNCTION)))
			return true;
	return !set->assembler.function_count;
}

static bool add_row(struct exg_loop_set *set, const struct exg_row *row, bool measured,
                    struct exg_error *error)
{
	const bool has_results = measured || exg_row_has(row, EXG_COL_VALUE);
	const char *name = exg_row_get(row, EXG_COL_NAME);
	struct exg_sample checked;

	if (*name ? exg_probe_named(name) != EXG_PROBE_COUNT
	          : *exg_row_get(row, EXG_COL_OPCODE) != '\0')
		return !has_results || exg_cost_table_add(&set->costs, set->target, row, error);
	if (is_wanted(set, row))
		add_loop(set, row, measured);
	return !has_results || exg_sample_read(&checked, row, &set->costs.pool, error);
}

static bool read_table(struct exg_loop_set *set, struct exg_table_reader *reader, bool measured,
                       struct exg_error *error)
{
	enum exg_read result;
	struct exg_row *row;

	while ((result = exg_table_read(reader, &row, error)) == EXG_READ_OK &&
	       add_row(set, row, measured, error))
		continue;
	exg_table_close(reader);
	return result == EXG_READ_END;
}

static bool read_code(struct exg_loop_set *set, struct exg_input *input, struct exg_error *error)
{
	struct exg_assembler *assembler =
		exg_assembler_open_input(set->target, set->assembler, input);
	enum exg_read result;

	while ((result = exg_assembler_next(assembler, error)) == EXG_READ_OK) {
		const struct exg_encoded encoded = exg_assembler_encode(assembler);

		set->has_bad_text |= encoded.bad_input;
		add_loop(set, encoded.row, false);
	}
	exg_assembler_close(assembler);
	return result == EXG_READ_END;
}

bool exg_loop_set_read(struct exg_loop_set *set, const char *path, struct exg_error *error)
{
	struct exg_input *input = exg_input_open(path, error);

	if (!input)
		return false;
	if (!set->assembler.hex && exg_input_await_kind(input) == EXG_INPUT_TABLE)
		return read_table(set, exg_table_open_input(input), false, error);
	return read_code(set, input, error);
}

bool exg_loop_set_read_measured(struct exg_loop_set *set, char *path, struct exg_error *error)
{
	return read_table(set, exg_table_open(1, &path), true, error);
}

static void free_rows(struct exg_row_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		exg_row_free(list->items[i]);
	free(list->items);
	exg_map_free(&list->keys);
}

void exg_loop_set_free(struct exg_loop_set *set)
{
	free_rows(&set->loops);
	free_rows(&set->timings);
	exg_cost_table_free(&set->costs);
}

const struct exg_row *exg_loop_timing(const struct exg_loop_set *set, const struct exg_row *loop)
{
	const struct exg_row *timing = NULL;
	struct exg_buffer key = {0};
	size_t number;

	if (quality(loop))
		return loop;
	add_code_key(&key, loop);
	if (exg_map_find(&set->timings.keys, key.data, key.length, &number) &&
	    quality(set->timings.items[number]))
		timing = set->timings.items[number];
	exg_buffer_free(&key);
	return timing;
}

const char *exg_loop_cpu(const struct exg_loop_set *set, const struct exg_row *timing,
                         const char *otherwise)
{
	if (timing && *exg_row_get(timing, EXG_COL_CPU))
		return exg_row_get(timing, EXG_COL_CPU);
	return set->costs.cpus.count == 1 ? set->costs.cpus.items[0].bytes : otherwise;
}
