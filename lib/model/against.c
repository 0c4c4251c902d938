#include "model/against.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "table/table.h"

struct repeats {
	struct exg_sample *items;
	size_t count, capacity;
};

struct exg_other_run {
	struct exg_map pool, cpus, keys;
	struct {
		struct repeats *items; /* by the number of their key */
		size_t count, capacity;
	} measured;
	struct exg_buffer key;
};

static void make_key(struct exg_other_run *run, const struct exg_sample *sample, const char *cpu)
{
	exg_sample_key(sample, &run->key);
	exg_key_add(&run->key, cpu, NULL);
}

static bool add_row(struct exg_other_run *run, struct exg_row *row, const char *default_mode,
                    struct exg_error *error)
{
	struct exg_sample sample;
	size_t number;

	exg_default_mode(row, default_mode);
	if (!exg_sample_read(&sample, row, &run->pool, error))
		return false;
	if (exg_sample_flaw(&sample) || isnan(sample.value))
		return true;
	exg_map_add(&run->cpus, sample.cpu, strlen(sample.cpu));
	make_key(run, &sample, sample.cpu);
	number = exg_map_add(&run->keys, run->key.data, run->key.length);
	if (number == run->measured.count)
		*EXG_PUSH(&run->measured) = (struct repeats){0};
	*EXG_PUSH(&run->measured.items[number]) = sample;
	return true;
}

static int by_value(const void *left, const void *right)
{
	const struct exg_sample *a = left, *b = right;

	return (a->value > b->value) - (a->value < b->value);
}

struct exg_other_run *exg_other_run_read(char *path, const char *default_mode,
                                         struct exg_error *error)
{
	struct exg_other_run *run = exg_alloc(1, sizeof *run);
	struct exg_table_reader *reader = exg_table_open(1, &path);
	enum exg_read result;
	struct exg_row *row;

	do
		result = exg_table_read(reader, &row, error);
	while (result == EXG_READ_OK && add_row(run, row, default_mode, error));
	exg_table_close(reader);
	if (result != EXG_READ_END) {
		exg_other_run_free(run);
		return NULL;
	}
	for (size_t i = 0; i < run->measured.count; i++)
		qsort(run->measured.items[i].items, run->measured.items[i].count,
		      sizeof(struct exg_sample), by_value);
	return run;
}

void exg_other_run_free(struct exg_other_run *run)
{
	if (!run)
		return;
	for (size_t i = 0; i < run->measured.count; i++)
		free(run->measured.items[i].items);
	free(run->measured.items);
	exg_map_free(&run->pool);
	exg_map_free(&run->cpus);
	exg_map_free(&run->keys);
	exg_buffer_free(&run->key);
	free(run);
}

/* A run of one CPU serves every row. In a run of several, a row meets only its own CPU. */
static const struct exg_sample *find_median(struct exg_other_run *run,
                                            const struct exg_sample *sample)
{
	const struct repeats *repeats;
	size_t number;

	make_key(run, sample, run->cpus.count == 1 ? run->cpus.items[0].bytes : sample->cpu);
	if (!exg_map_find(&run->keys, run->key.data, run->key.length, &number))
		return NULL;
	repeats = &run->measured.items[number];
	return &repeats->items[(repeats->count - 1) / 2];
}

static const char *compare(const struct exg_sample *own, const struct exg_sample *other,
                           const struct exg_tolerance *tolerance, enum exg_verdict *verdict)
{
	const struct exg_sample *larger = own->value > other->value ? own : other;

	if (exg_values_agree(tolerance, own->mode, own->value, other->value,
	                     own->spread + other->spread)) {
		*verdict = EXG_MATCH;
		return own->upper || other->upper ? "compared as upper bounds" : "";
	}
	if (larger->upper)
		return "the larger value is only an upper bound";
	*verdict = larger == other ? EXG_HIGH : EXG_LOW;
	return "";
}

void exg_other_run_compare(struct exg_other_run *run, struct exg_judged *row,
                           const struct exg_tolerance *tolerance)
{
	const struct exg_sample *other = find_median(run, &row->sample);

	row->expected.value = other ? other->value : NAN;
	row->expected.placeholder = false;
	row->verdict = EXG_UNKNOWN;
	if ((row->why = exg_sample_flaw(&row->sample)))
		return;
	if (isnan(row->sample.value))
		row->why = "no value";
	else if (other)
		row->why = compare(&row->sample, other, tolerance, &row->verdict);
	else if (run->cpus.count > 1)
		row->why =
			"the other run has several CPUs, and no settled value for this on this one";
	else
		row->why = "the other run has no settled value for this";
}
