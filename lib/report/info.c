/* The model's view of each instruction. The table follows llvm-mca's layout, so that the two can be
 * compared line by line, and JSON has its keys. */
#include "report/info.h"

enum { MEMBERS_COLUMN = 20, ENCODINGS_WIDTH = 30 };

/* One instruction, with all that is known of it. */
struct subject {
	const struct exg_model *model;
	const struct exg_source_instruction *instruction;
	const struct exg_class *class;
	const struct exg_opcode_info *opcode;
	struct exg_measured measured;
};

struct info_cell {
	double number; /* NAN for none; 0 or 1 for a flag */
	const char *text;
	bool upper, disagrees; /* of a measured value */
};

struct column {
	const char *name, *json_key;
	const char *title; /* in the table's legend; NULL for a column that the table lacks */
	unsigned group;    /* 0 for always */
	enum { COUNT, REAL, FLAG, TEXT } kind;
	int width; /* in the table */
};

struct table_line {
	struct exg_buffer text;
	size_t next_stop;
};

/* clang-format off */
enum {
	UOPS, LATENCY, THROUGHPUT, MAY_LOAD, MAY_STORE, SIDE_EFFECTS, BYPASS_LATENCY, RESOURCES,
	OPCODE, CLASS, LOAD_BARRIER, STORE_BARRIER, MEASURED_UOPS, MEASURED_LATENCY,
	MEASURED_THROUGHPUT, UOPS_VERDICT, LATENCY_VERDICT, THROUGHPUT_VERDICT, DISAGREEMENTS,
	SIZE, BYTES, COMMENT
};

static const struct column columns[] = {
	[UOPS] = {"uops", "NumMicroOpcodes", "#uOps", 0, COUNT, 7},
	[LATENCY] = {"latency", "Latency", "Latency", 0, COUNT, 7},
	[THROUGHPUT] = {"rthroughput", "RThroughput", "RThroughput", 0, REAL, 7},
	[MAY_LOAD] = {"may_load", "mayLoad", "MayLoad", 0, FLAG, 7},
	[MAY_STORE] = {"may_store", "mayStore", "MayStore", 0, FLAG, 7},
	[SIDE_EFFECTS] = {"side_effects", "hasUnmodeledSideEffects", "HasSideEffects (U)", 0, FLAG, 7},
	[BYPASS_LATENCY] = {"bypass_latency", "BypassLatency", "Bypass Latency",
		EXG_INFO_FULL, COUNT, 7},
	[RESOURCES] = {"resources", "Resources", "Resources (name, name[cycles] or name[from,to])",
		EXG_INFO_FULL, TEXT, 43},
	[OPCODE] = {"opcode", "Opcode", "LLVM Opcode Name", EXG_INFO_FULL, TEXT, 27},
	[CLASS] = {"sched_class", "SchedClass", NULL, EXG_INFO_FULL, TEXT, 0},
	[LOAD_BARRIER] = {"load_barrier", "LoadBarrier", "LoadBarrier", EXG_INFO_BARRIERS, FLAG, 7},
	[STORE_BARRIER] = {"store_barrier", "StoreBarrier", "StoreBarrier", EXG_INFO_BARRIERS, FLAG, 7},
	[MEASURED_UOPS] = {"measured_uops", "MeasuredMicroOpcodes",
		"Measured #uOps (! marks a disagreement)", EXG_INFO_MEASURED, REAL, 9},
	[MEASURED_LATENCY] = {"measured_latency", "MeasuredLatency",
		"Measured Latency, of the slowest operands", EXG_INFO_MEASURED, REAL, 9},
	[MEASURED_THROUGHPUT] = {"measured_rthroughput", "MeasuredRThroughput",
		"Measured RThroughput", EXG_INFO_MEASURED, REAL, 9},
	[UOPS_VERDICT] = {"uops_verdict", "MicroOpcodesVerdict", NULL, EXG_INFO_MEASURED, TEXT, 0},
	[LATENCY_VERDICT] = {"latency_verdict", "LatencyVerdict", NULL, EXG_INFO_MEASURED, TEXT, 0},
	[THROUGHPUT_VERDICT] = {"rthroughput_verdict", "RThroughputVerdict", NULL, EXG_INFO_MEASURED, TEXT, 0},
	[DISAGREEMENTS] = {"disagreements", "Disagreements", NULL, EXG_INFO_MEASURED, TEXT, 0},
	[SIZE] = {"size", "EncodingSize", "Encoding Size", EXG_INFO_ENCODING, COUNT, 7},
	[BYTES] = {"hex", "Encoding", NULL, EXG_INFO_ENCODING, TEXT, 0},
	[COMMENT] = {"comment", "Comment", NULL, EXG_INFO_FULL, TEXT, 0},
};
/* clang-format on */

static struct info_cell number(double value)
{
	return (struct info_cell){.number = value, .text = ""};
}

static struct info_cell text(const char *value)
{
	return (struct info_cell){.number = NAN, .text = value};
}

static struct info_cell resources(const struct subject *subject, struct exg_buffer *out)
{
	for (unsigned i = 0; i < subject->class->raw.use_count; i++) {
		const struct exg_sched_use *use = &subject->class->raw.uses[i];

		if (!use->release)
			continue;
		exg_buffer_separate(out, ",");
		exg_buffer_puts(out, subject->model->resources[use->resource].raw.name);
		if (use->acquire)
			exg_buffer_printf(out, "[%u,%u]", use->acquire, use->release);
		else if (use->release > 1)
			exg_buffer_printf(out, "[%u]", use->release);
	}
	return text(exg_buffer_text(out));
}

static struct info_cell barrier(const struct subject *subject, const char *fence)
{
	return number(exg_equal(subject->opcode->name, fence) ||
	              exg_equal(subject->opcode->name, "MFENCE"));
}

static struct info_cell measured_cell(const struct subject *subject, size_t column)
{
	static const enum exg_mode modes[] = {EXG_UOPS, EXG_LATENCY, EXG_INVERSE_THROUGHPUT};
	const enum exg_mode mode = modes[(column - MEASURED_UOPS) % EXG_COUNT(modes)];
	const struct exg_judged *row = subject->measured.slowest[mode];
	const enum exg_verdict verdict = subject->measured.verdicts[mode];

	if (!row)
		return text("");
	if (column >= UOPS_VERDICT)
		return text(exg_verdict_name(verdict, false));
	return (struct info_cell){row->sample.value, "", row->sample.upper, exg_disagrees(verdict)};
}

static struct info_cell cell_of(const struct subject *subject, size_t column,
                                struct exg_buffer *scratch)
{
	const struct exg_class *class = subject->class;

	exg_buffer_clear(scratch);
	switch (column) {
	case UOPS:
		return number(class->modelled ? (double)class->raw.uops : NAN);
	case LATENCY:
		return number(class->modelled ? (double)exg_info_latency(class) : NAN);
	case THROUGHPUT:
		return number(class->modelled ? class->throughput : NAN);
	case MAY_LOAD:
		return number(subject->opcode->may_load);
	case MAY_STORE:
		return number(subject->opcode->may_store);
	case SIDE_EFFECTS:
		return (struct info_cell){.number = subject->opcode->side_effects, .text = "U"};
	case BYPASS_LATENCY:
		return number(class->modelled ? (double)exg_bypass_latency(class) : NAN);
	case RESOURCES:
		return resources(subject, scratch);
	case OPCODE:
		return text(subject->opcode->name);
	case CLASS:
		return text(class->name);
	case LOAD_BARRIER:
		return barrier(subject, "LFENCE");
	case STORE_BARRIER:
		return barrier(subject, "SFENCE");
	case DISAGREEMENTS:
		return text(exg_buffer_text(&subject->measured.disagreements));
	case SIZE:
		return number((double)subject->instruction->size);
	case BYTES:
		exg_buffer_put_hex(scratch, subject->instruction->bytes,
		                   subject->instruction->size);
		return text(exg_buffer_text(scratch));
	case COMMENT:
		return text(subject->instruction->comment);
	default:
		return measured_cell(subject, column);
	}
}

static bool is_shown(const struct exg_info *info, size_t column)
{
	return (columns[column].group & info->groups) == columns[column].group &&
	       (columns[column].title || info->sink.format != EXG_FORMAT_TEXT);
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
	exg_print(&info->sink, exg_buffer_text(&line->text), style);
	putc('\n', info->sink.stream);
	exg_buffer_free(&line->text);
	line->next_stop = 0;
}

static void print_resources(const struct exg_info *info)
{
	const struct exg_model *model = info->model;
	struct table_line line = {0};

	fputs("Resources:\n", info->sink.stream);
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
	putc('\n', info->sink.stream);
}

static void print_legend(const struct exg_info *info)
{
	unsigned number = 0;

	if (info->groups & EXG_INFO_FULL)
		print_resources(info);
	fprintf(info->sink.stream, "Instruction Info for %s:\n", info->model->cpu);
	for (size_t column = 0; column < EXG_COUNT(columns); column++)
		if (is_shown(info, column))
			fprintf(info->sink.stream, "[%u]: %s\n", ++number, columns[column].title);
}

static void print_heads(const struct exg_info *info, const struct exg_snippet *snippet)
{
	struct table_line line = {0};
	unsigned number = 0;

	exg_buffer_printf(&line.text, "%s:", snippet->name);
	putc('\n', info->sink.stream);
	end_line(info, &line, EXG_BOLD);
	for (size_t column = 0; column < EXG_COUNT(columns); column++) {
		if (!is_shown(info, column))
			continue;
		exg_buffer_printf(&line.text, "[%u]", ++number);
		end_cell(&line, columns[column].width);
	}
	if (info->groups & EXG_INFO_ENCODING) {
		exg_buffer_puts(&line.text, "Encodings:");
		end_cell(&line, ENCODINGS_WIDTH);
	}
	exg_buffer_puts(&line.text, "Instructions:");
	end_line(info, &line, EXG_PLAIN);
}

static void add_table_cell(struct table_line *line, const struct column *column,
                           struct info_cell cell)
{
	if (column->kind == TEXT)
		exg_buffer_puts(&line->text, cell.text);
	else if (isnan(cell.number))
		exg_buffer_puts(&line->text, " -");
	else if (column->kind == COUNT)
		exg_buffer_printf(&line->text, " %.0f", cell.number);
	else if (column->kind == REAL)
		exg_buffer_printf(&line->text, "%s%.2f%s", cell.upper ? "<=" : "", cell.number,
		                  cell.disagrees ? "!" : "");
	else if (cell.number != 0)
		exg_buffer_printf(&line->text, " %s", *cell.text ? cell.text : "*");
	end_cell(line, column->width);
}

static void print_instruction(const struct exg_info *info, const struct subject *subject,
                              struct exg_buffer *scratch)
{
	const struct exg_source_instruction *instruction = subject->instruction;
	const struct exg_buffer *disagreements = &subject->measured.disagreements;
	struct table_line line = {0};

	for (size_t column = 0; column < EXG_COUNT(columns); column++)
		if (is_shown(info, column))
			add_table_cell(&line, &columns[column], cell_of(subject, column, scratch));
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

static void write_row(struct exg_info *info, const struct exg_snippet *snippet,
                      const struct subject *subject, struct exg_buffer *scratch)
{
	static const char *const first[] = {"name", "line", "instruction"};
	struct exg_view *view = &info->view;

	if (!view->sink) {
		view->sink = &info->sink;
		for (size_t i = 0; i < EXG_COUNT(first); i++)
			exg_view_column(view, (struct exg_view_column){.name = first[i]});
		for (size_t i = 0; i < EXG_COUNT(columns); i++)
			if (is_shown(info, i))
				exg_view_column(view,
				                (struct exg_view_column){.name = columns[i].name});
		exg_view_column(view, (struct exg_view_column){.name = "cpu"});
	}
	exg_view_text(view, snippet->name, EXG_PLAIN);
	exg_view_textf(view, EXG_PLAIN, "%lu", subject->instruction->at.line);
	exg_view_text(view, subject->instruction->text, EXG_PLAIN);
	for (size_t i = 0; i < EXG_COUNT(columns); i++)
		if (is_shown(info, i) && columns[i].kind == TEXT)
			exg_view_text(view, cell_of(subject, i, scratch).text, EXG_PLAIN);
		else if (is_shown(info, i))
			exg_view_number(view, cell_of(subject, i, scratch).number,
			                columns[i].kind == REAL ? EXG_LONG_DECIMALS : 0);
	exg_view_text(view, info->model->cpu, EXG_PLAIN);
	exg_view_end_row(view);
}

static json_t *json_item(const struct exg_info *info, size_t index, const struct subject *subject,
                         struct exg_buffer *scratch)
{
	json_t *item = json_pack("{sI}", "Instruction", (json_int_t)index);

	for (size_t i = 0; i < EXG_COUNT(columns); i++) {
		const struct info_cell cell = cell_of(subject, i, scratch);
		const int decimals = columns[i].kind == REAL ? EXG_LONG_DECIMALS : 0;

		if (is_shown(info, i))
			json_object_set_new(item, columns[i].json_key,
			                    columns[i].kind == TEXT ? exg_json_string(cell.text)
			                    : columns[i].kind == FLAG
			                            ? json_boolean(cell.number != 0)
			                            : exg_json_real(cell.number, decimals));
	}
	return item;
}

/* As in llvm-mca, the resources are the units alone, with each copy apart. */
static json_t *json_document(const struct exg_model *model, json_t *regions)
{
	json_t *units = json_array();

	for (unsigned unit = 0; unit < model->unit_count; unit++)
		for (unsigned copy = 0; copy < model->unit_copies[unit]; copy++) {
			const char *name = model->resources[model->unit_resource[unit]].raw.name;

			json_array_append_new(units, model->unit_copies[unit] > 1
			                                     ? json_sprintf("%s.%u", name, copy)
			                                     : json_string(name));
		}
	return json_pack("{s{ss} s{ss so} so}", "SimulationParameters", "-mcpu", model->cpu,
	                 "TargetInfo", "CPUName", model->cpu, "Resources", units, "CodeRegions",
	                 regions);
}

static bool has_prefix(const struct exg_snippet *snippet, size_t index, const char *prefix)
{
	const struct exg_source_instruction *own = &snippet->instructions[index];

	return exg_starts_with(own->text, prefix) ||
	       (index && exg_opcode_get(own[-1].inst.opcode)->traits & EXG_PREFIX &&
	        exg_starts_with(own[-1].text, prefix));
}

/* The model ignores a prefix, but the cost does not. A locked form has an opcode of its own. */
static void look_up(const struct exg_info *info, const struct exg_snippet *snippet, size_t index,
                    struct exg_measured *measured)
{
	struct exg_inst inst = snippet->instructions[index].inst;
	const bool is_locked = has_prefix(snippet, index, "lock");

	if (is_locked)
		exg_locked_opcode(&inst);
	if (!has_prefix(snippet, index, "rep") &&
	    (!is_locked || exg_opcode_get(inst.opcode)->traits & EXG_LOCKED))
		exg_measured_look_up(info->measured, &inst, exg_model_class_of(info->model, &inst),
		                     measured);
}

void exg_info_write(struct exg_info *info, const struct exg_snippet *snippet)
{
	const enum exg_format format = info->sink.format;
	json_t *texts = NULL, *items = NULL;
	struct exg_buffer scratch = {0};

	if (format == EXG_FORMAT_TEXT) {
		if (!info->count++)
			print_legend(info);
		print_heads(info, snippet);
	} else if (format == EXG_FORMAT_JSON) {
		info->regions = info->regions ? info->regions : json_array();
		texts = json_array();
		items = json_array();
		json_array_append_new(info->regions,
		                      json_pack("{so so s{so}}", "Name",
		                                exg_json_string(snippet->name), "Instructions",
		                                texts, "InstructionInfoView", "InstructionList",
		                                items));
	}
	for (size_t i = 0; i < snippet->count; i++) {
		const struct exg_source_instruction *instruction = &snippet->instructions[i];
		struct subject subject = {info->model, instruction,
		                          exg_model_class_of(info->model, &instruction->inst),
		                          .opcode =
		                                  &exg_opcode_get(instruction->inst.opcode)->info};

		if (info->measured)
			look_up(info, snippet, i, &subject.measured);
		if (format == EXG_FORMAT_TEXT) {
			print_instruction(info, &subject, &scratch);
		} else if (format == EXG_FORMAT_JSON) {
			json_array_append_new(texts, exg_json_string(instruction->text));
			json_array_append_new(items, json_item(info, i, &subject, &scratch));
		} else {
			write_row(info, snippet, &subject, &scratch);
		}
		exg_buffer_free(&subject.measured.disagreements);
	}
	exg_buffer_free(&scratch);
}

void exg_info_finish(struct exg_info *info)
{
	if (info->view.sink)
		exg_view_end(&info->view);
	if (info->regions)
		exg_json_write(info->sink.stream, json_document(info->model, info->regions));
}
