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

/* An empty row with the columns whose names stand in the list, with spaces between them. */
static struct exg_row *row_of_columns(const char *list)
{
	struct exg_row *row = exg_row_new();
	char *names = exg_strdup(list), *rest = names;

	for (const char *name; (name = strsep(&rest, " "));)
		set_named(row, name, "");
	free(names);
	return row;
}

static void write_header_alone(const struct exg_row *row, FILE *out)
{
	for (size_t i = 0; i < exg_row_width(row); i++)
		fprintf(out, "%s%c", exg_column_name(exg_row_column(row, i)),
		        i + 1 < exg_row_width(row) ? '\t' : '\n');
}

static void set_costs(struct exg_row *row, const struct exg_model *model,
                      const struct exg_costs *costs, bool old)
{
	struct exg_buffer text = {0};

	for (size_t i = 0; i < EXG_COUNT(exg_cost_columns); i++) {
		exg_buffer_clear(&text);
		exg_costs_write(model, costs, exg_cost_columns[i].part, &text);
		set_named(row, old ? exg_cost_columns[i].old_name : exg_cost_columns[i].name,
		          exg_buffer_text(&text));
	}
	set_number(row, old ? "old_throughput" : "throughput", exg_costs_throughput(model, costs));
	set_number(row, old ? "old_" EXG_ISSUE_WIDTH_COLUMN : EXG_ISSUE_WIDTH_COLUMN,
	           model->raw.issue_width);
	exg_buffer_free(&text);
}

/* Those of its cases, unless the opcode has no variants in the model and the change adds none. */
static void set_variants(struct exg_row *row, const struct exg_change *change,
                         const struct exg_fitted_opcode *fitted)
{
	enum { MOST_NAMED = 16 };
	struct exg_buffer words = {0};
	const struct exg_opcode_info *info = &exg_opcode_get(fitted->opcode)->info;

	for (size_t i = 0, named = 0;
	     i < fitted->case_count && named < MOST_NAMED &&
	     (change->when.predicate || fitted->class->id != info->sched_class);
	     i++) {
		const char *variant = fitted->cases[i]->row->sample.variant;

		if (!*variant || strchr(variant, ' ') ||
		    exg_has_word(exg_buffer_text(&words), variant))
			continue;
		exg_buffer_join(&words, " ", "%s", variant);
		named++;
	}
	exg_row_set(row, EXG_COL_VARIANT, exg_buffer_text(&words));
	exg_buffer_free(&words);
}

void exg_write_mended(const struct exg_fit *fit, FILE *out)
{
	struct exg_row *row = row_of_columns(
		"opcode variant when old_latency latency old_advances advances old_uops uops "
		"old_resources resources old_throughput throughput old_issue_width issue_width "
		"change impact summary cpu insts sched_class");
	struct exg_table_writer *writer = exg_table_writer_new(out);
	struct exg_model widened = *fit->model;
	struct exg_buffer text = {0};

	widened.raw.issue_width = fit->issue_width;
	if (!fit->changes.count)
		write_header_alone(row, out);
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
		for (size_t k = 0; k < change->opcodes.count; k++) {
			const struct exg_fitted_opcode *fitted = &change->opcodes.items[k];

			exg_buffer_clear(&text);
			exg_exact_write(fitted->example, &text);
			exg_row_set(row, EXG_COL_INSTS, text.data);
			exg_row_set(row, EXG_COL_OPCODE, exg_opcode_name(fitted->opcode));
			exg_row_set(row, EXG_COL_SCHED_CLASS, fitted->class->name);
			set_variants(row, change, fitted);
			set_number(row, "impact", fitted->impact);
			exg_table_write(writer, row);
		}
	}
	exg_buffer_free(&text);
	exg_table_writer_free(writer);
	exg_row_free(row);
}

void exg_write_left(const struct exg_fit *fit, const struct exg_cases *cases, FILE *out)
{
	struct exg_row *row =
		row_of_columns("opcode mode config value bound ports old_model model why cpu");
	struct exg_table_writer *writer = exg_table_writer_new(out);
	bool written = false;

	for (const struct exg_case *item = cases->items; item < cases->items + cases->count;
	     item++) {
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
		exg_table_write(writer, row);
		written = true;
	}
	if (!written)
		write_header_alone(row, out);
	exg_table_writer_free(writer);
	exg_row_free(row);
}
