/* against.c: another run stands in for the model, and each row finds its like there. */
#include "model/private.h"

#define NO_LOOP SIZE_MAX

/* A compiler may turn one loop of the source into several: a main loop, and others for the bytes
 * that it leaves over. The main one takes the longest steps through memory. */
struct function_loops {
	struct exg_map loops; /* numbered in the order of the rows */
	size_t main;
	double stride, value; /* of the main loop */
};

struct repeats {
	struct exg_sample *items;
	size_t count, capacity;
};

#define THEIRS "theirs"
#define OURS "ours"

/* The ways in which a row may find its like, the closest first. */
enum likeness { SAME_CODE, SAME_CAPTURED_LOOP, SAME_PLACE_IN_FUNCTION, SAME_LABEL, LIKENESS_COUNT };

struct exg_other_run {
	struct exg_matcher matcher;
	struct exg_map pool, cpus, keys;
	EXG_LIST(size_t) found; /* for each key, the first of `measured` that has it */
	EXG_LIST(struct repeats) measured;
	struct exg_map function_keys;
	EXG_LIST(struct function_loops) functions; /* of both runs, numbered as their keys are */
	struct exg_buffer key;
};

/* The loops of the sample's function, as one of the runs measured them in its mode on that CPU. */
static struct function_loops *function_of(struct exg_other_run *run, const char *side,
                                          const struct exg_sample *loop, const char *cpu)
{
	size_t number;

	exg_buffer_clear(&run->key);
	exg_key_add(&run->key, side, cpu, loop->core, loop->mode_name, loop->function, NULL);
	number = exg_map_add(&run->function_keys, run->key.data, run->key.length);
	return number < run->functions.count ? &run->functions.items[number]
	                                     : EXG_PUSH(&run->functions);
}

/* Adds the loop unless it is a repeat, and returns its place in its function. Of two loops with one
 * stride, the slower is the fallback for data that overlaps. */
static size_t add_loop(struct exg_other_run *run, const char *side, const struct exg_sample *loop)
{
	struct function_loops *function = function_of(run, side, loop, loop->cpu);
	const size_t known = function->loops.count;
	size_t place;

	exg_sample_key(loop, &run->key);
	exg_buffer_add(&run->key, &loop->code, sizeof loop->code);
	place = exg_map_add(&function->loops, run->key.data, run->key.length);
	if (place == known && (loop->stride > function->stride ||
	                       (loop->stride == function->stride && loop->value < function->value)))
		*function =
			(struct function_loops){function->loops, place, loop->stride, loop->value};
	return place;
}

static void make_key(struct exg_other_run *run, const struct exg_sample *sample, const char *cpu,
                     enum likeness likeness, size_t place)
{
	exg_buffer_clear(&run->key);
	if (likeness != SAME_PLACE_IN_FUNCTION)
		exg_sample_key(sample, &run->key);
	exg_key_add(&run->key, cpu, sample->core, sample->mode_name,
	            likeness == SAME_LABEL ? "" : sample->function, NULL);
	exg_buffer_printf(&run->key, "%d %" PRIx64 " %zu", likeness,
	                  likeness == SAME_CODE ? sample->code : 0,
	                  likeness == SAME_PLACE_IN_FUNCTION ? place : 0);
}

static bool can_be_alike(const struct exg_sample *sample, enum likeness likeness)
{
	if (likeness == SAME_CAPTURED_LOOP) /* its data differs from one capture to the next */
		return sample->captured;
	return likeness == SAME_CODE ||
	       (likeness == SAME_LABEL ? *sample->name : *sample->function);
}

static bool add_row(struct exg_other_run *run, struct exg_row *row, const char *default_mode,
                    struct exg_error *error)
{
	struct exg_sample sample;
	size_t place, number = run->measured.count;

	if (default_mode && !*exg_row_get(row, EXG_COL_MODE))
		exg_row_set(row, EXG_COL_MODE, default_mode);
	exg_matcher_restate(&run->matcher, row);
	if (!exg_sample_read(&sample, row, &run->pool, error))
		return false;
	place = *sample.function ? add_loop(run, THEIRS, &sample) : 0;
	if (exg_sample_flaw(&sample) || isnan(sample.value))
		return true;
	exg_map_add(&run->cpus, sample.cpu, strlen(sample.cpu));
	for (enum likeness likeness = SAME_CODE; likeness < LIKENESS_COUNT; likeness++) {
		size_t key;

		if (!can_be_alike(&sample, likeness))
			continue;
		make_key(run, &sample, sample.cpu, likeness, place);
		key = exg_map_add(&run->keys, run->key.data, run->key.length);
		if (key == run->found.count)
			*EXG_PUSH(&run->found) = number;
		else if (likeness == SAME_CODE)
			number = run->found.items[key];
	}
	if (number == run->measured.count)
		*EXG_PUSH(&run->measured) = (struct repeats){0};
	*EXG_PUSH(&run->measured.items[number]) = sample;
	return true;
}

static int by_value(const void *left, const void *right)
{
	const struct exg_sample *a = left, *b = right;

	return EXG_COMPARE(a->value, b->value);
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
	free(run->found.items);
	EXG_EACH (function, &run->functions)
		exg_map_free(&function->loops);
	free(run->functions.items);
	exg_map_free(&run->function_keys);
	exg_matcher_finish(&run->matcher);
	exg_map_free(&run->pool);
	exg_map_free(&run->cpus);
	exg_map_free(&run->keys);
	exg_buffer_free(&run->key);
	free(run);
}

/* A run of one CPU serves every row. In a run of several, a row meets only its own CPU. */
static const char *cpu_to_meet(const struct exg_other_run *run, const struct exg_sample *sample)
{
	return run->cpus.count == 1 ? run->cpus.items[0].bytes : sample->cpu;
}

void exg_other_run_foresee(struct exg_other_run *run, const struct exg_sample *sample)
{
	if (*sample->function)
		add_loop(run, OURS, sample);
}

/* Equally many loops pair in order; otherwise only the main ones do, and the others get NO_LOOP. */
static size_t place_to_meet(struct exg_other_run *run, const struct exg_sample *sample)
{
	const struct function_loops theirs =
		*function_of(run, THEIRS, sample, cpu_to_meet(run, sample));
	const size_t place = theirs.loops.count ? add_loop(run, OURS, sample) : 0;
	const struct function_loops *ours = function_of(run, OURS, sample, sample->cpu);

	if (!theirs.loops.count || ours->loops.count == theirs.loops.count)
		return place;
	return place == ours->main ? theirs.main : NO_LOOP;
}

static const struct exg_sample *find_median(struct exg_other_run *run,
                                            const struct exg_sample *sample, size_t place)
{
	for (enum likeness likeness = SAME_CODE; likeness < LIKENESS_COUNT; likeness++) {
		const struct repeats *repeats;
		size_t key;

		make_key(run, sample, cpu_to_meet(run, sample), likeness, place);
		if (!can_be_alike(sample, likeness) ||
		    (place == NO_LOOP && likeness == SAME_LABEL) ||
		    !exg_map_find(&run->keys, run->key.data, run->key.length, &key))
			continue;
		repeats = &run->measured.items[run->found.items[key]];
		return &repeats->items[(repeats->count - 1) / 2];
	}
	return NULL;
}

/* Why a pass of one loop may do more work than one of the other, with no way to scale; or NULL. */
static const char *why_passes_differ(const struct exg_sample *loop, const struct exg_sample *other)
{
	if (!*loop->function || !*other->function || (loop->stride > 0 && other->stride > 0))
		return NULL;
	if (loop->stride > 0 || other->stride > 0)
		return "only one of the two loops steps through memory, so their passes may not do "
		       "the same work";
	if (loop->counter_step && other->counter_step && loop->counter_step != other->counter_step)
		return "the two loops count in different steps, so one may be unrolled further";
	return NULL;
}

static const char *compare(struct exg_judged *row, const struct exg_tolerance *tolerance)
{
	const struct exg_sample *own = &row->sample, *other = row->other;
	const double scale = row->per_byte ? own->stride / other->stride : 1;
	const struct exg_sample *larger = own->value > other->value * scale ? own : other;
	const char *obstacle = why_passes_differ(own, other);

	if (obstacle)
		return obstacle;
	if (exg_values_agree(tolerance, own->mode, own->value, other->value * scale,
	                     own->spread + other->spread * scale)) {
		row->verdict = EXG_MATCH;
		return own->upper || other->upper ? "compared as upper bounds" : "";
	}
	if (larger->upper)
		return "the larger value is only an upper bound";
	row->verdict = larger == other ? EXG_HIGH : EXG_LOW;
	return "";
}

void exg_other_run_compare(struct exg_other_run *run, struct exg_judged *row,
                           const struct exg_tolerance *tolerance)
{
	const size_t place = place_to_meet(run, &row->sample);
	const struct exg_sample *own = &row->sample, *other = find_median(run, own, place);

	row->other = other;
	row->per_byte =
		other && own->stride > 0 && other->stride > 0 && own->stride != other->stride;
	row->expected.value = other ? other->value : NAN;
	row->expected.placeholder = false;
	row->verdict = EXG_UNKNOWN;
	if ((row->why = exg_sample_flaw(own)))
		return;
	if (isnan(own->value))
		row->why = "no value";
	else if (other)
		row->why = compare(row, tolerance);
	else if (place == NO_LOOP)
		row->why =
			"the two versions of the function have different numbers of loops, so only "
			"their main loops are compared";
	else if (run->cpus.count > 1)
		row->why = "the other run has several CPUs, and no such `ok` row of this one";
	else
		row->why = "the other run has no such row, or only a noisy one";
	if (row->per_byte && !*row->why)
		row->why = exg_pooled_format(&run->pool, "compared for each byte: %s against %s",
		                             exg_figure(own->value / own->stride, 3).text,
		                             exg_figure(other->value / other->stride, 3).text);
}
