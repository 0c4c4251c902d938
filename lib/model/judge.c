#include "model/private.h"

enum { REFUSED = 1, RAN = 2 };

enum speed { FAST, SLOW, SPEED_COUNT };

/* The two rows of one chain whose cost depends on its operands' values. */
struct speed_pair {
	bool seen[SPEED_COUNT];
	const struct exg_sample *evidence[SPEED_COUNT]; /* or NULL */
};

struct cpu_model {
	struct exg_predictor predictor;
	const char *failure; /* why the predictor has no model */
};

struct exg_judge {
	struct exg_table_reader *reader;
	struct exg_judge_options options;
	struct exg_map pool, cpus, pair_keys;
	EXG_LIST(struct cpu_model) models; /* by the number of their CPU */
	EXG_LIST(struct speed_pair) pairs; /* by the number of their key */
	struct exg_extra_columns extras;
	struct exg_judged_list waiting;
	size_t first_waiting, rows_read;
	struct exg_buffer key;
	struct exg_matcher matcher;
	unsigned char *tried;    /* by opcode: REFUSED and RAN */
	enum exg_read last_read; /* a failure is told only after the rows before it */
	struct exg_error failure;
};

struct exg_judge *exg_judge_open(struct exg_table_reader *reader, struct exg_judge_options options)
{
	struct exg_judge *judge = exg_alloc(1, sizeof *judge);

	judge->reader = reader;
	judge->options = options;
	judge->last_read = EXG_READ_OK;
	judge->matcher.names_typed_rows = options.opcodes_only; /* no `why` will show them */
	judge->tried = exg_alloc(exg_opcode_count(), 1);
	return judge;
}

void exg_judge_close(struct exg_judge *judge)
{
	EXG_EACH (model, &judge->models) {
		exg_ports_cache_free(&model->predictor.ports);
		exg_model_close(model->predictor.model);
	}
	exg_matcher_finish(&judge->matcher);
	free(judge->tried);
	free(judge->models.items);
	free(judge->pairs.items);
	free(judge->extras.items);
	free(judge->waiting.items);
	exg_map_free(&judge->pool);
	exg_map_free(&judge->cpus);
	exg_map_free(&judge->pair_keys);
	exg_buffer_free(&judge->key);
	free(judge);
}

const struct exg_extra_columns *exg_judge_extras(const struct exg_judge *judge)
{
	return &judge->extras;
}

bool exg_judge_never_ran(const struct exg_judge *judge, unsigned opcode)
{
	return judge->tried[opcode] == REFUSED;
}

/* NULL for a row of another architecture. */
static struct cpu_model *model_for(struct exg_judge *judge, const struct exg_row *row)
{
	const char *triple = exg_row_get(row, EXG_COL_TRIPLE);
	const char *cpu = judge->options.cpu ? judge->options.cpu : exg_row_get(row, EXG_COL_CPU);
	struct exg_error error;
	size_t number;

	if (*triple && !exg_starts_with(triple, "x86") && !exg_starts_with(triple, "amd64") &&
	    !(triple[0] == 'i' && strstr(triple, "86")))
		return NULL;
	number = exg_map_add(&judge->cpus, cpu, strlen(cpu));
	if (number == judge->models.count) {
		struct cpu_model *added = EXG_PUSH(&judge->models);

		added->predictor = (struct exg_predictor){
			.model = exg_model_open_mended(*cpu ? cpu : NULL, judge->options.mended,
		                                       &error),
			.simulate = judge->options.simulate,
			.pool = &judge->pool};
		added->failure =
			added->predictor.model ? NULL : exg_pooled(&judge->pool, error.text);
	}
	return &judge->models.items[number];
}

static const char *const *keep_extras(struct exg_judge *judge, const struct exg_row *row)
{
	EXG_SCOPED(buffer) cells = {0};

	for (size_t i = 0; !judge->rows_read && judge->options.is_extra && i < exg_row_width(row);
	     i++)
		if (judge->options.is_extra(exg_row_column(row, i)))
			*EXG_PUSH(&judge->extras) = exg_row_column(row, i);
	EXG_EACH (column, &judge->extras) {
		const char *cell = exg_pooled(&judge->pool, exg_row_get(row, *column));

		exg_buffer_add(&cells, &cell, sizeof cell);
	}
	return cells.length ? exg_pooled_bytes(&judge->pool, cells.data, cells.length) : NULL;
}

/* NULL for a row that is neither fast nor slow. */
static struct speed_pair *pair_of(struct exg_judge *judge, const struct exg_sample *sample,
                                  enum speed *speed)
{
	const char *variant = sample->variant;
	size_t number;

	*speed = sample->speed == EXG_FAST_VALUES ? FAST : SLOW;
	if (judge->options.against || sample->speed == EXG_ANY_VALUES)
		return NULL;
	exg_buffer_clear(&judge->key);
	exg_key_add(&judge->key, sample->cpu, sample->core, sample->opcode, sample->name,
	            sample->mode_name, sample->src, sample->dst, NULL);
	for (struct exg_pair_text word; exg_pairs_next(&variant, &word);)
		if (!exg_starts_with(word.key, *speed == FAST ? "fast" : "slow"))
			exg_buffer_printf(&judge->key, "%.*s ", (int)(variant - word.key),
			                  word.key);
	number = exg_map_add(&judge->pair_keys, judge->key.data, judge->key.length);
	if (number == judge->pairs.count)
		*EXG_PUSH(&judge->pairs) = (struct speed_pair){0};
	return &judge->pairs.items[number];
}

static void note_speed(struct exg_judge *judge, const struct exg_sample *sample)
{
	enum speed speed;
	struct speed_pair *pair = pair_of(judge, sample, &speed);

	if (!pair)
		return;
	pair->seen[speed] = true;
	if (!pair->evidence[speed] && !exg_sample_flaw(sample) && !isnan(sample->value))
		pair->evidence[speed] = exg_pooled_bytes(&judge->pool, sample, sizeof *sample);
}

static struct exg_prediction no_verdict(const char *why)
{
	return (struct exg_prediction){.value = NAN, .remark = "", .no_verdict = why};
}

static bool take_row(struct exg_judge *judge, struct exg_row *row)
{
	struct exg_judged judged = {.assembly = "", .hex = ""};
	struct exg_sample *sample = &judged.sample;
	struct cpu_model *cpu = model_for(judge, row);
	const char *unmatched = cpu ? exg_matcher_restate(&judge->matcher, row) : NULL;

	if (judge->options.mode && !*exg_row_get(row, EXG_COL_MODE))
		exg_row_set(row, EXG_COL_MODE, judge->options.mode);
	if (!exg_sample_read(sample, row, &judge->pool, &judge->failure))
		return false;
	if (sample->known_opcode && !*sample->name)
		judge->tried[sample->opcode_number] |=
			isnan(sample->value) && !exg_equal(sample->status, "noisy") ? REFUSED : RAN;
	if (judge->options.opcodes_only && (*sample->name || exg_sample_flaw(sample)))
		judged.expected = no_verdict("");
	else if (!cpu || unmatched)
		judged.expected = no_verdict(cpu ? unmatched : "not an x86 measurement");
	else if (!cpu->failure)
		judged.expected = exg_predict(&cpu->predictor, row, sample);
	else if (judge->options.mended)
		return exg_fail(&judge->failure, "%s", cpu->failure);
	else
		judged.expected = no_verdict(cpu->failure);
	if (cpu)
		judged.expected.model = cpu->predictor.model;
	if (judge->options.keep_snippets) {
		const char *assembly = exg_row_get(row, EXG_COL_ASM);

		judged.assembly = exg_pooled(
			&judge->pool, *assembly ? assembly : exg_row_get(row, EXG_COL_INSTS));
		if (*judged.sample.name)
			judged.hex = exg_pooled(&judge->pool, exg_row_get(row, EXG_COL_HEX));
	}
	judged.extras = keep_extras(judge, row);
	note_speed(judge, &judged.sample);
	if (judge->options.against)
		exg_other_run_foresee(judge->options.against, &judged.sample);
	*EXG_PUSH(&judge->waiting) = judged;
	judge->rows_read++;
	return true;
}

static bool can_wait(const struct exg_judge *judge)
{
	const size_t limit = judge->options.most_held;

	return judge->last_read == EXG_READ_OK &&
	       (!limit || judge->waiting.count - judge->first_waiting < limit);
}

/* More loops of the row's function may follow. */
static bool is_in_open_function(const struct exg_judge *judge, const struct exg_judged *row)
{
	return judge->options.against && *row->sample.function &&
	       exg_equal(row->sample.function,
	                 judge->waiting.items[judge->waiting.count - 1].sample.function);
}

static bool release_first(struct exg_judge *judge, struct exg_judged *row)
{
	const struct speed_pair *pair;
	enum speed speed;

	if (!judge->waiting.count)
		return false;
	*row = judge->waiting.items[judge->first_waiting];
	if (is_in_open_function(judge, row) && can_wait(judge))
		return false;
	if ((pair = pair_of(judge, &row->sample, &speed))) {
		if (!pair->seen[!speed] && can_wait(judge))
			return false;
		row->partner = pair->evidence[!speed];
	}
	if (++judge->first_waiting == judge->waiting.count)
		judge->first_waiting = judge->waiting.count = 0;
	if (judge->options.against)
		exg_other_run_compare(judge->options.against, row, &judge->options.tolerance);
	else
		exg_verdict_decide(row, &judge->options.tolerance, &judge->pool);
	return true;
}

enum exg_read exg_judge_next(struct exg_judge *judge, struct exg_judged *row,
                             struct exg_error *error)
{
	while (!release_first(judge, row)) {
		struct exg_row *read;

		if (judge->last_read != EXG_READ_OK) {
			exg_matcher_finish(&judge->matcher);
			*error = judge->failure;
			return judge->last_read;
		}
		judge->last_read = exg_table_read(judge->reader, &read, &judge->failure);
		if (judge->last_read == EXG_READ_OK && !take_row(judge, read))
			judge->last_read = EXG_READ_FAILED;
	}
	return EXG_READ_OK;
}
