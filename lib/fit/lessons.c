#include "fit/lessons.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

static void take_row(struct exg_lessons *lessons, const struct exg_judged *row,
                     const char **obstacle)
{
	if (*row->sample.name) {
		lessons->loops++;
	} else if (exg_sample_flaw(&row->sample)) {
		lessons->noisy += exg_equal(row->sample.status, "noisy");
	} else if (row->expected.no_verdict) {
		if (!*obstacle)
			*obstacle = row->expected.no_verdict;
	} else {
		*EXG_PUSH(&lessons->rows) = *row;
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
	for (size_t i = 0; i < rows->count; i++)
		if (exg_equal(rows->items[i].sample.cpu, cpu))
			rows->items[kept++] = rows->items[i];
	rows->count = kept;
	return kept || exg_fail(error,
	                        "the rows are of several CPUs, and none is %s; give --mcpu one of "
	                        "theirs, such as '%.40s'",
	                        cpu, second);
}

static bool nothing_to_learn(const struct exg_lessons *lessons, const char *obstacle,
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
	                lessons->loops ? ", and the fit does not use loops or blocks" : "");
}

bool exg_lessons_read(struct exg_lessons *lessons, struct exg_table_reader *reader, const char *cpu,
                      struct exg_error *error)
{
	const struct exg_judge_options options = {.cpu = cpu, .opcodes_only = true};
	const char *obstacle = NULL;
	struct exg_judged row;
	enum exg_read result;

	*lessons = (struct exg_lessons){.judge = exg_judge_open(reader, options)};
	while ((result = exg_judge_next(lessons->judge, &row, error)) == EXG_READ_OK)
		take_row(lessons, &row, &obstacle);
	if (result == EXG_READ_FAILED)
		return false;
	if (!lessons->rows.count)
		return nothing_to_learn(lessons, obstacle, error);
	if (!keep_one_cpu(&lessons->rows, cpu, error))
		return false;
	lessons->model = lessons->rows.items[0].expected.model;
	lessons->cases = exg_cases_fold(&lessons->rows, &options.tolerance);
	return true;
}

void exg_lessons_free(struct exg_lessons *lessons)
{
	exg_cases_free(&lessons->cases);
	free(lessons->rows.items);
	exg_judge_close(lessons->judge);
}
