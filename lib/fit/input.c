/* input.c: picks the rows that a fit may learn from. */
#include "fit/private.h"

/* The fit passes over such a word, and then knows less of mixed code than the sweep did. */
static void warn_of_bad_holds(struct exg_fit_input *input, const struct exg_sample *sample)
{
	const char *rest = sample->holds;
	double cycles;

	for (struct exg_pair_text pair; exg_pairs_next(&rest, &pair);)
		if (!exg_pair_number(&pair, &cycles) && !input->bad_holds++)
			exg_warn("holds of %s: '%.40s' has a word that is not SET=CYCLES; such "
			         "words are left out",
			         sample->opcode, sample->holds);
}

static void take_row(struct exg_fit_input *input, const struct exg_judged *row,
                     const char **obstacle)
{
	if (*row->sample.name) {
		input->loops++;
	} else if (exg_sample_flaw(&row->sample)) {
		input->noisy += exg_equal(row->sample.status, "noisy");
	} else if (row->expected.no_verdict) {
		*obstacle = *obstacle ? *obstacle : row->expected.no_verdict;
	} else {
		warn_of_bad_holds(input, &row->sample);
		*EXG_PUSH(&input->rows) = *row;
	}
}

static bool keep_one_cpu(struct exg_judged_list *rows, const char *cpu, struct exg_error *error)
{
	const char *first = rows->items[0].sample.cpu, *second = NULL;
	size_t kept = 0;

	for (size_t i = 0; i < rows->count && !second; i++)
		if (!exg_equal(rows->items[i].sample.cpu, first))
			second = rows->items[i].sample.cpu;
	if (!second)
		return true;
	if (!cpu)
		return exg_fail(error,
		                "the rows are of several CPUs, '%.40s' and '%.40s' among them; "
		                "pick one with --mcpu",
		                first, second);
	cpu = rows->items[0].expected.model->cpu;
	EXG_EACH (row, rows)
		if (exg_equal(row->sample.cpu, cpu))
			rows->items[kept++] = *row;
	rows->count = kept;
	return kept || exg_fail(error,
	                        "the rows are of several CPUs, and none is %s; give --mcpu one of "
	                        "theirs, such as '%.40s'",
	                        cpu, second);
}

static bool nothing_to_learn(const struct exg_fit_input *input, const char *obstacle,
                             struct exg_error *error)
{
	if (obstacle)
		return exg_fail(error, "no row can be held against a model: %s%s", obstacle,
		                strstr(obstacle, "scheduling model")
		                        ? "; name a similar CPU that has one with --mcpu"
		                        : "");
	return exg_fail(error,
	                "no row is both generated and `ok`%s; measure some with: exg-gen --all | "
	                "exg-asm | exg-run",
	                input->loops ? ", and the fit does not use loops or blocks" : "");
}

bool exg_fit_input_read(struct exg_fit_input *input, struct exg_table_reader *reader,
                        const char *cpu, struct exg_error *error)
{
	const struct exg_judge_options options = {.cpu = cpu, .opcodes_only = true};
	const char *obstacle = NULL;
	struct exg_judged row;
	enum exg_read result;

	*input = (struct exg_fit_input){.judge = exg_judge_open(reader, options)};
	while ((result = exg_judge_next(input->judge, &row, error)) == EXG_READ_OK)
		take_row(input, &row, &obstacle);
	if (result == EXG_READ_FAILED)
		return false;
	if (!input->rows.count)
		return nothing_to_learn(input, obstacle, error);
	if (!keep_one_cpu(&input->rows, cpu, error))
		return false;
	input->model = input->rows.items[0].expected.model;
	input->cases = exg_cases_fold(&input->rows, &options.tolerance);
	return true;
}

void exg_fit_input_free(struct exg_fit_input *input)
{
	exg_cases_free(&input->cases);
	free(input->rows.items);
	exg_judge_close(input->judge);
}
