/* The model's view of each instruction. The table follows llvm-mca's layout, so that the two can be
 * compared line by line, and JSON has its keys. */
#include "report/info.h"

enum { MEMBERS_COLUMN = 20, ENCODINGS_WIDTH = 30 };

struct info_cell {
	double number;         /* NAN for none; 0 or 1 for a flag */
	const char *text;      /* of a flag, its mark if that is not a star */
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
	SIZE, BYTES, COMMENT, COLUMN_COUNT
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

/* One instruction, with all that is known of it. */
struct subject {
	const struct exg_source_instruction *instruction;
	struct info_cell cells[COLUMN_COUNT];
	struct exg_buffer resources, hex;
	struct exg_measured measured;
};

static const char *resources_of(const struct exg_model *model, const struct exg_class *class,
                                struct exg_buffer *out)
{
	for (unsigned i = 0; i < class->raw.use_count; i++) {
		const struct exg_sched_use *use = &class->raw.uses[i];

		if (!use->release)
			continue;
		exg_buffer_put_item(out, ",", model->resources[use->resource].raw.name);
		if (use->acquire)
			exg_buffer_printf(out, "[%u,%u]", use->acquire, use->release);
		else if (use->release > 1)
			exg_buffer_printf(out, "[%u]", use->release);
	}
	return exg_buffer_text(out);
}

static void fill_cells(struct subject *subject, struct exg_model *model)
{
	static const enum exg_mode modes[] = {EXG_UOPS, EXG_LATENCY, EXG_INVERSE_THROUGHPUT};
	const struct exg_source_instruction *instruction = subject->instruction;
	const struct exg_class *class = exg_model_class_of(model, &instruction->inst);
	const struct exg_opcode_info *opcode = &exg_opcode_get(instruction->inst.opcode)->info;
	struct info_cell *cells = subject->cells;

	cells[UOPS].number = class->modelled ? (double)class->raw.uops : NAN;
	cells[LATENCY].number = class->modelled ? (double)exg_info_latency(class) : NAN;
	cells[THROUGHPUT].number = class->modelled ? class->throughput : NAN;
	cells[BYPASS_LATENCY].number = class->modelled ? (double)exg_bypass_latency(class) : NAN;
	cells[MAY_LOAD].number = opcode->may_load;
	cells[MAY_STORE].number = opcode->may_store;
	cells[SIDE_EFFECTS] = (struct info_cell){opcode->side_effects, .text = "U"};
	cells[RESOURCES].text = resources_of(model, class, &subject->resources);
	cells[OPCODE].text = opcode->name;
	cells[CLASS].text = class->name;
	cells[LOAD_BARRIER].number = exg_has_word("LFENCE MFENCE", opcode->name);
	cells[STORE_BARRIER].number = exg_has_word("SFENCE MFENCE", opcode->name);
	cells[DISAGREEMENTS].text = exg_buffer_text(&subject->measured.disagreements);
	cells[SIZE].number = (double)instruction->size;
	exg_buffer_put_hex(&subject->hex, instruction->bytes, instruction->size);
	cells[BYTES].text = subject->hex.data;
	cells[COMMENT].text = instruction->comment;
	for (size_t i = 0; i < EXG_COUNT(modes); i++) {
		const struct exg_judged *row = subject->measured.slowest[modes[i]];
		const enum exg_verdict verdict = subject->measured.verdicts[modes[i]];

		cells[MEASURED_UOPS + i] =
			(struct info_cell){row ? row->sample.value : NAN, NULL,
		                           row && row->sample.upper, exg_disagrees(verdict)};
		cells[UOPS_VERDICT + i].text = row ? exg_verdict_name(verdict, false) : "";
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
	for (size_t column = 0; column < COLUMN_COUNT; column++)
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
	for (size_t column = 0; column < COLUMN_COUNT; column++) {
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
		exg_buffer_printf(&line->text, " %s", cell.text ? cell.text : "*");
	end_cell(line, column->width);
}

static void print_instruction(const struct exg_info *info, const struct subject *subject)
{
	const struct exg_source_instruction *instruction = subject->instruction;
	const struct exg_buffer *disagreements = &subject->measured.disagreements;
	struct table_line line = {0};

	for (size_t column = 0; column < COLUMN_COUNT; column++)
		if (is_shown(info, column))
			add_table_cell(&line, &columns[column], subject->cells[column]);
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
                      const struct subject *subject)
{
	struct exg_view *view = &info->view;

	view->sink = &info->sink;
	exg_view_put(view, "name", snippet->name);
	exg_view_put_number(view, "line", (double)subject->instruction->at.line, 0);
	exg_view_put(view, "instruction", subject->instruction->text);
	for (size_t i = 0; i < COLUMN_COUNT; i++)
		if (is_shown(info, i) && columns[i].kind == TEXT)
			exg_view_put(view, columns[i].name, subject->cells[i].text);
		else if (is_shown(info, i))
			exg_view_put_number(view, columns[i].name, subject->cells[i].number,
			                    columns[i].kind == REAL ? EXG_LONG_DECIMALS : 0);
	exg_view_put(view, "cpu", info->model->cpu);
	exg_view_end_row(view);
}

static json_t *json_item(const struct exg_info *info, size_t index, const struct subject *subject)
{
	json_t *item = json_pack("{sI}", "Instruction", (json_int_t)index);

	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		const struct info_cell cell = subject->cells[i];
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
		struct subject subject = {.instruction = &snippet->instructions[i]};

		if (info->measured)
			look_up(info, snippet, i, &subject.measured);
		fill_cells(&subject, info->model);
		if (format == EXG_FORMAT_TEXT) {
			print_instruction(info, &subject);
		} else if (format == EXG_FORMAT_JSON) {
			json_array_append_new(texts, exg_json_string(subject.instruction->text));
			json_array_append_new(items, json_item(info, i, &subject));
		} else {
			write_row(info, snippet, &subject);
		}
		exg_buffer_free(&subject.measured.disagreements);
		exg_buffer_free(&subject.resources);
		exg_buffer_free(&subject.hex);
	}
}

void exg_info_finish(struct exg_info *info)
{
	if (info->view.sink)
		exg_view_end(&info->view);
	if (info->regions)
		exg_json_write(info->sink.stream, json_document(info->model, info->regions));
}
