#include "model/private.h"

#include "table/table.h"

enum { WIDEST_ISSUE = 64 };

const struct exg_cost_column exg_cost_columns[4] = {
	{EXG_COST_LATENCY, "latency", "old_latency"},
	{EXG_COST_ADVANCES, "advances", "old_advances"},
	{EXG_COST_UOPS, "uops", "old_uops"},
	{EXG_COST_RESOURCES, "resources", "old_resources"},
};

struct exg_mended {
	const char *path;
	char *cpu;
	struct exg_store rows;
};

static bool take_row(struct exg_mended *mended, const struct exg_row *row, struct exg_error *error)
{
	const char *cpu = exg_row_get(row, EXG_COL_CPU);
	bool has_costs = false;

	EXG_EACH_OF (column, exg_cost_columns)
		has_costs |= exg_row_has(row, exg_column_named(column->name));
	if (!has_costs)
		return exg_fail_at(error, exg_row_origin(row),
		                   "this table has no mended costs; make one with exg-fit");
	if (!*cpu)
		return exg_fail_at(error, exg_row_origin(row),
		                   "no cpu says which model this mends");
	if (!mended->cpu)
		mended->cpu = exg_strdup(cpu);
	if (!exg_equal_nocase(cpu, mended->cpu))
		return exg_fail_at(
			error, exg_row_origin(row),
			"this row mends %.40s, and the first mends %.40s; keep one CPU in a "
			"table",
			cpu, mended->cpu);
	exg_store_add(&mended->rows, row);
	return true;
}

struct exg_mended *exg_mended_read(char *path, struct exg_error *error)
{
	struct exg_mended *mended = exg_alloc(1, sizeof *mended);
	struct exg_table_reader *reader = exg_table_open(1, &path);
	enum exg_read result;
	struct exg_row *row;

	mended->path = path;
	do
		result = exg_table_read(reader, &row, error);
	while (result == EXG_READ_OK && take_row(mended, row, error));
	/* An exg-fit that failed leaves not even a header. */
	if (result == EXG_READ_FAILED && exg_table_was_empty(reader) &&
	    strstr(error->text, "has a header"))
		result = EXG_READ_END;
	exg_table_close(reader);
	if (result == EXG_READ_END)
		return mended;
	exg_mended_free(mended);
	return NULL;
}

void exg_mended_free(struct exg_mended *mended)
{
	if (!mended)
		return;
	exg_store_free(&mended->rows);
	free(mended->cpu);
	free(mended);
}

static bool mend_width(struct exg_model *model, const struct exg_row *row, struct exg_error *error)
{
	const exg_column column = exg_column_named(EXG_ISSUE_WIDTH_COLUMN);
	double width;

	if (!*exg_row_get(row, column))
		return true;
	if (!exg_row_number(row, column, &width) || width != floor(width) || width < 1 ||
	    width > WIDEST_ISSUE)
		return exg_fail(error, "%s '%.40s' is not a whole number from 1 to %d",
		                EXG_ISSUE_WIDTH_COLUMN, exg_row_get(row, column), WIDEST_ISSUE);
	model->raw.issue_width = (unsigned)width;
	return true;
}

/* A part whose column the table lacks keeps LLVM's value. */
static bool read_costs(struct exg_model *model, const struct exg_row *row, struct exg_costs *costs,
                       struct exg_error *error)
{
	EXG_EACH_OF (each, exg_cost_columns) {
		const exg_column column = exg_column_named(each->name);

		if (exg_row_has(row, column) &&
		    !exg_costs_parse(model, costs, each->part, exg_row_get(row, column), error))
			return exg_prefix(error, each->name);
	}
	return costs->uops || !costs->hold_count ||
	       exg_fail(error, "an instruction that holds resources needs at least one uop");
}

static bool mend_opcode(struct exg_model *model, const struct exg_row *row, struct exg_error *error)
{
	const char *name = exg_row_get(row, EXG_COL_OPCODE);
	const char *when = exg_row_get(row, exg_column_named(EXG_WHEN_COLUMN));
	const struct exg_class *class;
	struct exg_condition condition;
	struct exg_inst example;
	struct exg_costs costs;
	unsigned opcode;

	if (!exg_opcode_find(name, &opcode))
		return exg_fail(error, "LLVM %s has no opcode '%.60s'; run exg-fit again",
		                EXG_LLVM_VERSION, name);
	if (!exg_condition_parse(when, &condition) ||
	    !exg_predicate_applies(condition.predicate, opcode))
		return exg_fail(error, "%s has no condition '%.40s'; exg-fit(1) lists them", name,
		                when);
	if (!exg_tested_inst(model->target, row, opcode, &example) &&
	    *exg_row_get(row, EXG_COL_INSTS))
		return exg_fail(error, "insts does not hold a valid %s", name);
	class = exg_model_class(model, exg_sched_class_resolve(model->target, &example));
	if (!class->modelled)
		return exg_fail(error, "the model of %s has no costs for %s", model->cpu, name);
	costs = class->costs;
	if (!read_costs(model, row, &costs, error))
		return false;
	exg_model_mend(model, &example, condition, &costs);
	return true;
}

/* The width comes first, since it sets the throughput of a class without resources. */
static bool mend_all(struct exg_model *model, const struct exg_store *rows, struct exg_error *error)
{
	struct exg_row *row = exg_row_new();
	bool done = true;

	for (size_t i = 0; done && i < 2 * rows->count; i++) {
		exg_store_get(rows, i % rows->count, row);
		done = (i < rows->count ? mend_width : mend_opcode)(model, row, error) ||
		       exg_locate(error, exg_row_origin(row));
	}
	exg_row_free(row);
	return done;
}

struct exg_model *exg_model_open_mended(const char *cpu, const struct exg_mended *mended,
                                        struct exg_error *error)
{
	struct exg_model *model = exg_model_open(cpu || !mended ? cpu : mended->cpu, error);

	if (!model || !mended)
		return model;
	model->mended = true;
	if (mended->cpu && !exg_equal_nocase(model->cpu, mended->cpu))
		exg_fail(error, "%s mends the model of %s, not that of %s; --mcpu %s would use it",
		         mended->path, mended->cpu, model->cpu, mended->cpu);
	else if (mend_all(model, &mended->rows, error))
		return model;
	exg_model_close(model);
	return NULL;
}
