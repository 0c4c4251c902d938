#include "report/info.h"

#include <math.h>

#include "base/text.h"
#include "report/grid.h"
#include "report/info_columns.h"
#include "view/view.h"

enum { MEMBERS_COLUMN = 20, ENCODINGS_WIDTH = 30 };

/* The table follows llvm-mca's layout, so that the two can be compared line by line. */
struct table_line {
	struct exg_buffer text;
	size_t next_stop;
};

static bool is_shown(const struct exg_info *info, size_t column)
{
	const struct exg_info_column *about = &exg_info_columns[column];

	return (about->group & info->groups) == about->group &&
	       (about->title || info->format != EXG_INFO_TABLE);
}

/* A cell that overflows pushes only as far as it must. */
static void end_cell(struct table_line *line, int width)
{
	line->next_stop += (size_t)width;
	do
		exg_buffer_putc(&line->text, ' ');
	while (line->text.length < line->next_stop);
}

static void end_line(const struct exg_info *info, struct table_line *line, enum exg_style style)
{
	exg_print_styled(info->out, exg_buffer_text(&line->text), style, info->colour);
	putc('\n', info->out);
	exg_buffer_free(&line->text);
	line->next_stop = 0;
}

static void print_resources(const struct exg_info *info)
{
	const struct exg_model *model = info->model;
	struct table_line line = {0};

	fputs("Resources:\n", info->out);
	for (unsigned i = 1; i < model->raw.resource_count; i++) {
		const struct exg_sched_resource *resource = &model->resources[i].raw;

		exg_buffer_printf(&line.text, "[%u]", i - 1);
		end_cell(&line, 6);
		exg_buffer_printf(&line.text, "- %s:%u", resource->name, resource->copies);
		if (resource->members)
			end_cell(&line, MEMBERS_COLUMN - 6);
		for (unsigned k = 0; resource->members && k < resource->copies; k++)
			exg_buffer_printf(&line.text, "%s%s", k ? ", " : "",
			                  model->resources[resource->members[k]].raw.name);
		end_line(info, &line, EXG_PLAIN);
	}
	putc('\n', info->out);
}

static void print_legend(const struct exg_info *info)
{
	unsigned number = 0;

	if (info->groups & EXG_INFO_FULL)
		print_resources(info);
	fprintf(info->out, "Instruction Info for %s:\n", info->model->cpu);
	for (size_t column = 0; column < exg_info_column_count; column++)
		if (is_shown(info, column))
			fprintf(info->out, "[%u]: %s\n", ++number, exg_info_columns[column].title);
}

static void print_heads(const struct exg_info *info, const struct exg_snippet *snippet)
{
	struct table_line line = {0};
	unsigned number = 0;

	exg_buffer_printf(&line.text, "%s:", snippet->name);
	putc('\n', info->out);
	end_line(info, &line, EXG_BOLD);
	for (size_t column = 0; column < exg_info_column_count; column++) {
		if (!is_shown(info, column))
			continue;
		exg_buffer_printf(&line.text, "[%u]", ++number);
		end_cell(&line, exg_info_columns[column].width);
	}
	if (info->groups & EXG_INFO_ENCODING) {
		exg_buffer_puts(&line.text, "Encodings:");
		end_cell(&line, ENCODINGS_WIDTH);
	}
	exg_buffer_puts(&line.text, "Instructions:");
	end_line(info, &line, EXG_PLAIN);
}

static void add_table_cell(struct table_line *line, const struct exg_info_column *column,
                           struct exg_info_cell cell)
{
	if (column->kind == EXG_INFO_TEXT)
		exg_buffer_puts(&line->text, cell.text);
	else if (isnan(cell.number))
		exg_buffer_puts(&line->text, " -");
	else if (column->kind == EXG_INFO_COUNT)
		exg_buffer_printf(&line->text, " %.0f", cell.number);
	else if (column->kind == EXG_INFO_REAL)
		exg_buffer_printf(&line->text, "%s%.2f%s", cell.upper ? "<=" : "", cell.number,
		                  cell.disagrees ? "!" : "");
	else if (cell.number != 0)
		exg_buffer_printf(&line->text, " %s", *cell.text ? cell.text : "*");
	end_cell(line, column->width);
}

static void print_instruction(const struct exg_info *info, const struct exg_info_line *subject,
                              struct exg_buffer *scratch)
{
	const struct exg_source_instruction *instruction = subject->instruction;
	const struct exg_buffer *disagreements = &subject->measured.disagreements;
	struct table_line line = {0};

	for (size_t column = 0; column < exg_info_column_count; column++)
		if (is_shown(info, column))
			add_table_cell(&line, &exg_info_columns[column],
			               exg_info_cell(subject, column, scratch));
	if (info->groups & EXG_INFO_ENCODING) {
		for (size_t i = 0; i < instruction->size; i++)
			exg_buffer_printf(&line.text, "%s%02x", i ? " " : "",
			                  instruction->bytes[i]);
		end_cell(&line, ENCODINGS_WIDTH);
	}
	exg_buffer_puts(&line.text, instruction->text);
	if (info->groups & EXG_INFO_FULL && *instruction->comment)
		exg_buffer_printf(&line.text, "  %s", instruction->comment);
	if (disagreements->length)
		exg_buffer_printf(&line.text, "  ! %s", disagreements->data);
	end_line(info, &line, disagreements->length ? EXG_RED : EXG_PLAIN);
}

static void write_tsv_row(struct exg_info *info, const struct exg_snippet *snippet,
                          const struct exg_info_line *subject, struct exg_buffer *scratch)
{
	struct exg_row *row = exg_row_new();

	exg_row_set(row, EXG_COL_NAME, snippet->name);
	exg_row_setf(row, exg_column_named("line"), "%lu", subject->instruction->at.line);
	exg_row_set(row, exg_column_named("instruction"), subject->instruction->text);
	for (size_t column = 0; column < exg_info_column_count; column++) {
		const struct exg_info_column *about = &exg_info_columns[column];

		if (!is_shown(info, column))
			continue;

		const struct exg_info_cell cell = exg_info_cell(subject, column, scratch);
		const int decimals = about->kind == EXG_INFO_REAL ? EXG_LONG_DECIMALS : 0;

		exg_row_set(row, exg_column_named(about->name),
		            about->kind == EXG_INFO_TEXT
		                    ? cell.text
		                    : exg_number_text(cell.number, decimals, scratch));
	}
	exg_row_set(row, EXG_COL_CPU, info->model->cpu);
	exg_table_write(info->writer, row);
	exg_row_free(row);
}

static void write_json_item(struct exg_info *info, size_t index,
                            const struct exg_info_line *subject, struct exg_buffer *scratch)
{
	exg_json_open(&info->json, NULL, '{', true);
	exg_json_number(&info->json, "Instruction", (double)index);
	for (size_t column = 0; column < exg_info_column_count; column++) {
		const struct exg_info_column *about = &exg_info_columns[column];

		if (!is_shown(info, column))
			continue;

		const struct exg_info_cell cell = exg_info_cell(subject, column, scratch);

		if (about->kind == EXG_INFO_TEXT)
			exg_json_text(&info->json, about->json_key, cell.text);
		else if (about->kind == EXG_INFO_FLAG)
			exg_json_bool(&info->json, about->json_key, cell.number != 0);
		else
			exg_json_number(&info->json, about->json_key, cell.number);
	}
	exg_json_close(&info->json, '}');
}

static void begin_json_region(struct exg_json *json, const struct exg_snippet *snippet)
{
	exg_json_open(json, NULL, '{', false);
	exg_json_text(json, "Name", snippet->name);
	exg_json_open(json, "Instructions", '[', false);
	for (size_t i = 0; i < snippet->count; i++)
		exg_json_text(json, NULL, snippet->instructions[i].text);
	exg_json_close(json, ']');
	exg_json_open(json, "InstructionInfoView", '{', false);
	exg_json_open(json, "InstructionList", '[', false);
}

/* As in llvm-mca, the units alone, with each copy apart. */
static void begin_json(struct exg_info *info)
{
	const struct exg_model *model = info->model;
	struct exg_json *json = &info->json;
	char name[2 * EXG_PORT_NAME_SIZE];

	json->out = info->out;
	exg_json_open(json, NULL, '{', false);
	exg_json_open(json, "SimulationParameters", '{', true);
	exg_json_text(json, "-mcpu", model->cpu);
	exg_json_close(json, '}');
	exg_json_open(json, "TargetInfo", '{', false);
	exg_json_text(json, "CPUName", model->cpu);
	exg_json_open(json, "Resources", '[', true);
	for (unsigned unit = 0; unit < model->unit_count; unit++)
		for (unsigned copy = 0; copy < model->unit_copies[unit]; copy++) {
			const char *whole = model->resources[model->unit_resource[unit]].raw.name;

			snprintf(name, sizeof name, "%s.%u", whole, copy);
			exg_json_text(json, NULL, model->unit_copies[unit] > 1 ? name : whole);
		}
	exg_json_close(json, ']');
	exg_json_close(json, '}');
	exg_json_open(json, "CodeRegions", '[', false);
}

static void begin_snippet(struct exg_info *info, const struct exg_snippet *snippet)
{
	const bool first = !info->snippets++;

	if (info->format == EXG_INFO_TABLE) {
		if (first)
			print_legend(info);
		print_heads(info, snippet);
	} else if (info->format == EXG_INFO_JSON) {
		if (first)
			begin_json(info);
		begin_json_region(&info->json, snippet);
	} else if (first) {
		info->writer = exg_table_writer_new(info->out);
	}
}

static bool has_prefix(const struct exg_snippet *snippet, size_t index, const char *prefix)
{
	const struct exg_source_instruction *own = &snippet->instructions[index];

	return exg_starts_with(own->text, prefix) ||
	       (index && exg_ends_with(exg_opcode_name(own[-1].inst.opcode), "_PREFIX") &&
	        exg_starts_with(own[-1].text, prefix));
}

/* The model ignores a prefix, but the cost does not. A locked form has an opcode of its own. */
static void look_up(const struct exg_info *info, const struct exg_snippet *snippet, size_t index,
                    struct exg_measured *measured)
{
	struct exg_inst inst = snippet->instructions[index].inst;
	char locked[128];

	exg_measured_clear(measured);
	snprintf(locked, sizeof locked, "LOCK_%s", exg_opcode_name(inst.opcode));
	if (has_prefix(snippet, index, "rep") ||
	    (has_prefix(snippet, index, "lock") && !exg_opcode_find(locked, &inst.opcode)))
		return;
	exg_measured_look_up(info->measured, &inst, exg_model_class_of(info->model, &inst),
	                     measured);
}

void exg_info_write(struct exg_info *info, const struct exg_snippet *snippet)
{
	struct exg_info_line subject = {.model = info->model};
	struct exg_buffer scratch = {0};

	begin_snippet(info, snippet);
	for (size_t i = 0; i < snippet->count; i++) {
		const struct exg_inst *inst = &snippet->instructions[i].inst;

		subject.instruction = &snippet->instructions[i];
		subject.class = exg_model_class_of(info->model, inst);
		exg_opcode_describe(inst->opcode, &subject.opcode);
		if (info->measured)
			look_up(info, snippet, i, &subject.measured);
		if (info->format == EXG_INFO_TABLE)
			print_instruction(info, &subject, &scratch);
		else if (info->format == EXG_INFO_TSV)
			write_tsv_row(info, snippet, &subject, &scratch);
		else
			write_json_item(info, i, &subject, &scratch);
	}
	for (const char *bracket = "]}}"; info->format == EXG_INFO_JSON && *bracket; bracket++)
		exg_json_close(&info->json, *bracket);
	exg_buffer_free(&subject.measured.disagreements);
	exg_buffer_free(&scratch);
}

void exg_info_finish(struct exg_info *info)
{
	exg_table_writer_free(info->writer);
	if (info->format == EXG_INFO_JSON && info->snippets) {
		exg_json_close(&info->json, ']');
		exg_json_close(&info->json, '}');
	}
}
