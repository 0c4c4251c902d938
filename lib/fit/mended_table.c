/* mended_table.c: a fit as a table, and what it leaves as another. */
#include "fit/private.h"

#include "isa/instruction.h"
#include "isa/names.h"

static void set_named(struct exg_row *row, const char *column, const char *text)
{
	exg_row_set(row, exg_column_named(column), text);
}

static void set_number(struct exg_row *row, const char *column, double number)
{
	set_named(row, column, isnan(number) ? "" : exg_figure(number, 4).text);
}

/* A table whose header is written even without rows. */
struct fit_table {
	struct exg_row *row;
	struct exg_table_writer *writer;
};

static struct fit_table open_table(const char *columns, FILE *out)
{
	const struct fit_table table = {exg_row_new(), exg_table_writer_new(out)};
	EXG_AUTOFREE char *names = exg_strdup(columns);

	for (char *rest = names, *name; (name = strsep(&rest, " "));) {
		set_named(table.row, name, "");
		fprintf(out, "%s%c", name, rest ? '\t' : '\n');
	}
	exg_table_writer_continue(table.writer, table.row);
	return table;
}

static void set_costs(struct exg_row *row, const struct exg_model *model,
                      const struct exg_costs *costs, bool old)
{
	EXG_SCOPED(buffer) text = {0};

	EXG_EACH_OF (column, exg_cost_columns) {
		exg_buffer_clear(&text);
		exg_costs_write(model, costs, column->part, &text);
		set_named(row, old ? column->old_name : column->name, exg_buffer_text(&text));
	}
	set_number(row, old ? "old_throughput" : "throughput", exg_costs_throughput(model, costs));
	set_number(row, old ? "old_" EXG_ISSUE_WIDTH_COLUMN : EXG_ISSUE_WIDTH_COLUMN,
	           model->raw.issue_width);
}

/* Those of its cases, unless the opcode has no variants in the model and the change adds none. */
static void set_variants(struct exg_row *row, const struct exg_change *change,
                         const struct exg_fitted_opcode *fitted)
{
	enum { MOST_NAMED = 16 };
	EXG_SCOPED(buffer) words = {0};
	const struct exg_opcode_info *info = &exg_opcode_get(fitted->opcode)->info;

	for (size_t i = 0, named = 0;
	     i < fitted->cases.count && named < MOST_NAMED &&
	     (change->when.predicate || fitted->class->id != info->sched_class);
	     i++) {
		const char *variant = fitted->cases.items[i]->row->sample.variant;

		if (!*variant || strchr(variant, ' ') ||
		    exg_has_word(exg_buffer_text(&words), variant))
			continue;
		exg_buffer_put_item(&words, " ", variant);
		named++;
	}
	exg_row_set(row, EXG_COL_VARIANT, exg_buffer_text(&words));
}

void exg_write_mended(const struct exg_fit *fit, FILE *out)
{
	const struct fit_table table = open_table(
		"opcode variant when old_latency latency old_advances advances old_uops uops "
		"old_resources resources old_throughput throughput old_issue_width issue_width "
		"change impact summary cpu insts sched_class",
		out);
	struct exg_row *row = table.row;
	struct exg_model widened = *fit->model;
	EXG_SCOPED(buffer) text = {0};

	widened.raw.issue_width = fit->issue_width;
	exg_row_set(row, EXG_COL_CPU, fit->model->cpu);
	for (size_t i = 0; i < fit->changes.count; i++) {
		const struct exg_change *change = &fit->changes.items[i];

		set_costs(row, fit->model, &change->class->costs, true);
		set_costs(row, &widened, &change->costs, false);
		set_named(row, EXG_WHEN_COLUMN, exg_condition_name(change->when));
		exg_row_setf(row, exg_column_named("change"), "%zu", i + 1);
		exg_buffer_clear(&text);
		exg_word_change(change, &text);
		set_named(row, "summary", text.data);
		EXG_EACH (fitted, &change->opcodes) {
			exg_buffer_clear(&text);
			exg_exact_write(fitted->example, &text);
			exg_row_set(row, EXG_COL_INSTS, text.data);
			exg_row_set(row, EXG_COL_OPCODE, exg_opcode_name(fitted->opcode));
			exg_row_set(row, EXG_COL_SCHED_CLASS, fitted->class->name);
			set_variants(row, change, fitted);
			set_number(row, "impact", fitted->impact);
			exg_table_write(table.writer, row);
		}
	}
	exg_table_writer_free(table.writer);
	exg_row_free(row);
}

void exg_write_left(const struct exg_fit *fit, const struct exg_cases *cases, FILE *out)
{
	const struct fit_table table =
		open_table("opcode mode config value bound ports old_model model why cpu", out);
	struct exg_row *row = table.row;

	EXG_EACH (item, cases) {
		const struct exg_sample *sample = &item->row->sample;

		if (!item->fitted.left)
			continue;
		exg_row_set(row, EXG_COL_OPCODE, sample->opcode);
		exg_row_set(row, EXG_COL_MODE, sample->mode_name);
		exg_row_set(row, EXG_COL_CONFIG, sample->label);
		exg_row_set(row, EXG_COL_BOUND, sample->bound);
		exg_row_set(row, EXG_COL_PORTS, sample->ports);
		exg_row_set(row, EXG_COL_CPU, fit->model->cpu);
		set_number(row, "value", sample->value);
		set_number(row, "old_model", item->row->expected.value);
		set_number(row, "model", item->fitted.expected);
		set_named(row, "why", item->fitted.left);
		exg_table_write(table.writer, row);
	}
	exg_table_writer_free(table.writer);
	exg_row_free(row);
}
