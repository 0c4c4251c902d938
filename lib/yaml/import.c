/* import.c: llvm-exegesis's benchmarks as rows. */

#include "isa/names.h"
#include "yaml/private.h"

/* The cells of every row, in order. Scripts may count on their places. */
static const exg_column columns[] = {
	EXG_COL_OPCODE,      EXG_COL_NAME,
	EXG_COL_MODE,        EXG_COL_CONFIG,
	EXG_COL_VALUE,       EXG_COL_PORTS,
	EXG_COL_STATUS,      EXG_COL_REASON,
	EXG_COL_SRC,         EXG_COL_DST,
	EXG_COL_VARIANT,     EXG_COL_SPREAD,
	EXG_COL_BOUND,       EXG_COL_METHOD,
	EXG_COL_CPU,         EXG_COL_TRIPLE,
	EXG_COL_SCHED_CLASS, EXG_COL_OPCODE_INDEX,
	EXG_COL_FORM,        EXG_COL_ASM,
	EXG_COL_INSTS,       EXG_COL_REGISTER_INITIAL_VALUES,
	EXG_COL_PER_SNIPPET, EXG_COL_MIN_INSTRUCTIONS,
	EXG_COL_INFO,        EXG_COL_ASSEMBLED_SNIPPET,
};

/* What is known of the present document. */
struct document {
	/* The last of each; one that is absent is empty, at line 0. */
	struct exg_yaml_scalar fields[EXG_YAML_FIELD_COUNT];
	unsigned measurements;
	bool touches_memory, some_not_finite;
	unsigned long unknown_line; /* of the first name that this LLVM lacks, or 0 */
};

struct exg_importer {
	struct exg_batches *batches;
	const struct exg_batch *batch;
	size_t next;               /* of its scalars */
	struct exg_target *target; /* of the last CPU, unless borrowed */
	bool borrows_target;
	struct document document;
	struct exg_error *error, unknown_name;
	struct exg_buffer cells[EXG_KNOWN_COLUMN_COUNT], counters, scratch;
};

struct exg_importer *exg_importer_open(struct exg_input *input, struct exg_target *target)
{
	struct exg_importer *importer = exg_alloc(1, sizeof *importer);

	*importer =
		(struct exg_importer){exg_batches_open(input), .target = target, target != NULL};
	return importer;
}

void exg_importer_close(struct exg_importer *importer)
{
	exg_batches_close(importer->batches);
	if (!importer->borrows_target)
		exg_target_close(importer->target);
	EXG_EACH_OF (cell, importer->cells)
		exg_buffer_free(cell);
	exg_buffer_free(&importer->counters);
	exg_buffer_free(&importer->scratch);
	free(importer);
}

static bool has(const struct exg_importer *importer, enum exg_yaml_field field)
{
	return importer->document.fields[field].line;
}

static const char *text_of(const struct exg_importer *importer, enum exg_yaml_field field)
{
	return importer->batch->texts.data + importer->document.fields[field].offset;
}

static struct exg_origin origin_of(const struct exg_importer *importer, enum exg_yaml_field field)
{
	return (struct exg_origin){importer->batch->at.file, importer->document.fields[field].line};
}

static bool refuse(struct exg_importer *importer, enum exg_yaml_field field, const char *wanted)
{
	return exg_fail_at(importer->error, origin_of(importer, field), "'%.80s' is not %s",
	                   text_of(importer, field), wanted);
}

/* The error has the name. */
static void note_unknown_name(struct exg_importer *importer, enum exg_yaml_field field)
{
	if (importer->document.unknown_line)
		return;
	importer->unknown_name = *importer->error;
	importer->document.unknown_line = origin_of(importer, field).line;
}

static bool read_mode_and_machine(struct exg_importer *importer)
{
	const char *name = text_of(importer, EXG_YAML_MODE), *cpu = text_of(importer, EXG_YAML_CPU);
	const char *triple = text_of(importer, EXG_YAML_TRIPLE);
	enum exg_mode mode = EXG_LATENCY;

	if (*name && !exg_mode_parse(name, &mode, importer->error))
		return exg_locate(importer->error, origin_of(importer, EXG_YAML_MODE));
	exg_buffer_puts(&importer->cells[EXG_COL_MODE], *name ? exg_mode_name(mode) : "");
	if (!exg_starts_nocase(triple, "x86_64") && !exg_starts_nocase(triple, "amd64"))
		return refuse(importer, EXG_YAML_TRIPLE,
		              "an x86-64 triple, the only kind that exg reads");
	if (importer->borrows_target ||
	    (importer->target && exg_equal_nocase(cpu, exg_target_cpu(importer->target))))
		return true;
	exg_target_close(importer->target);
	importer->target = exg_target_open(cpu, NULL, importer->error);
	return importer->target || exg_locate(importer->error, origin_of(importer, EXG_YAML_CPU));
}

/* The first instruction gives the row its opcode. */
static bool read_instruction(struct exg_importer *importer)
{
	const char *text = text_of(importer, EXG_YAML_INSTRUCTION);
	struct exg_buffer *cells = importer->cells;
	const bool is_first = !cells[EXG_COL_INSTS].length;
	struct exg_opcode_info info;
	struct exg_inst inst;
	enum exg_exact_result result = exg_exact_parse(text, strlen(text), &inst, importer->error);

	if (result == EXG_EXACT_MALFORMED)
		return exg_locate(importer->error, origin_of(importer, EXG_YAML_INSTRUCTION));
	exg_buffer_separate(&cells[EXG_COL_INSTS], "; ");
	exg_buffer_separate(&cells[EXG_COL_ASM], "; ");
	if (result == EXG_EXACT_UNKNOWN_NAME) {
		text += strspn(text, " \t");
		note_unknown_name(importer, EXG_YAML_INSTRUCTION);
		exg_buffer_puts(&cells[EXG_COL_INSTS], text);
		exg_buffer_puts(&cells[EXG_COL_ASM], text);
		exg_buffer_add(&cells[EXG_COL_OPCODE], text, is_first ? strcspn(text, " \t") : 0);
		return true;
	}
	exg_exact_write(&inst, &cells[EXG_COL_INSTS]);
	/* An opcode's operands change between releases of LLVM, and then it cannot be printed. */
	if (exg_inst_is_well_formed(&inst))
		exg_inst_print(importer->target, &inst, &cells[EXG_COL_ASM]);
	else
		exg_exact_write(&inst, &cells[EXG_COL_ASM]);
	exg_opcode_describe(inst.opcode, &info);
	importer->document.touches_memory |= info.may_load || info.may_store;
	if (is_first) {
		exg_buffer_puts(&cells[EXG_COL_OPCODE], info.name);
		exg_buffer_printf(&cells[EXG_COL_OPCODE_INDEX], "%u", inst.opcode);
		exg_sched_class_name(importer->target,
		                     exg_sched_class_resolve(importer->target, &inst),
		                     &cells[EXG_COL_SCHED_CLASS]);
	}
	return true;
}

static bool read_register(struct exg_importer *importer)
{
	const char *text = text_of(importer, EXG_YAML_REGISTER), *sign = text + strcspn(text, "= ");
	EXG_AUTOFREE char *name = exg_strndup(text, (size_t)(sign - text));

	if (!exg_starts_nocase(sign, "=0x") || !sign[3] ||
	    sign[3 + strspn(sign + 3, EXG_HEX_DIGITS)])
		return refuse(importer, EXG_YAML_REGISTER,
		              "a register's value; write one like RAX=0x1");
	if (!exg_register_find(name) && !exg_equal(name, "%noreg")) {
		exg_fail(importer->error, "unknown register '%.80s'", name);
		note_unknown_name(importer, EXG_YAML_REGISTER);
	}
	exg_buffer_put_item(&importer->cells[EXG_COL_REGISTER_INITIAL_VALUES], " ", text);
	return true;
}

/* As in llvm-exegesis, nan and inf are numbers. */
static bool read_number(struct exg_importer *importer, enum exg_yaml_field field)
{
	const char *text = text_of(importer, field);
	char *end;

	importer->document.some_not_finite |=
		!isfinite(strtod(text, &end)) && field == EXG_YAML_VALUE;
	return (end != text && !*end && *text > ' ') ||
	       refuse(importer, field, "a number; write one like 0.25");
}

static bool check_count(struct exg_importer *importer, enum exg_yaml_field field)
{
	const char *text = text_of(importer, field);
	uint64_t count;

	return exg_parse_unsigned(text + (*text == '-'), 0, &count) ||
	       refuse(importer, field, "a whole number");
}

static bool end_measurement(struct exg_importer *importer)
{
	struct document *document = &importer->document;
	struct exg_buffer *cells = importer->cells, *per_snippet = &cells[EXG_COL_PER_SNIPPET];
	const bool is_uops = exg_equal(cells[EXG_COL_MODE].data, "uops");
	const enum exg_yaml_field name =
		has(importer, EXG_YAML_DEBUG_STRING) ? EXG_YAML_DEBUG_STRING : EXG_YAML_MEASURED;
	struct exg_pair_text earlier;

	exg_buffer_clear(&importer->scratch);
	exg_pairs_escape(&importer->scratch, text_of(importer, name));

	const char *key = exg_buffer_text(&importer->scratch),
		   *value = text_of(importer, EXG_YAML_VALUE);

	if (exg_pairs_find(exg_buffer_text(per_snippet), key, strlen(key), &earlier))
		return exg_fail_at(importer->error, origin_of(importer, EXG_YAML_MEASURED),
		                   "'%.80s' is measured twice; keep one", key);
	if (is_uops ? exg_equal(key, EXG_UOPS_KEY) : document->measurements == 0)
		exg_buffer_puts(&cells[EXG_COL_VALUE], value);
	else
		exg_buffer_join(&cells[EXG_COL_PORTS], " ", "%s=%s", key, value);
	exg_buffer_join(per_snippet, " ", "%s=%s%s", key, text_of(importer, EXG_YAML_PER_SNIPPET),
	                exg_buffer_text(&importer->counters));
	exg_buffer_clear(&importer->counters);
	document->fields[EXG_YAML_PER_SNIPPET] = (struct exg_yaml_scalar){0};
	document->fields[EXG_YAML_DEBUG_STRING] = (struct exg_yaml_scalar){0};
	document->measurements++;
	return true;
}

static bool take_scalar(struct exg_importer *importer, const struct exg_yaml_scalar *scalar)
{
	const enum exg_yaml_field field = scalar->field;

	importer->document.fields[field] = *scalar;
	switch (field) {
	case EXG_YAML_INSTRUCTION:
		return read_instruction(importer);
	case EXG_YAML_REGISTER:
		return read_register(importer);
	case EXG_YAML_VALUE:
	case EXG_YAML_PER_SNIPPET:
		return read_number(importer, field);
	case EXG_YAML_COUNTER:
		exg_buffer_printf(&importer->counters, ",%s=%s", scalar->name,
		                  text_of(importer, field));
		return check_count(importer, field);
	case EXG_YAML_MIN_INSTRUCTIONS:
	case EXG_YAML_REPETITIONS:
		return check_count(importer, field);
	case EXG_YAML_MEASUREMENT:
		return end_measurement(importer);
	case EXG_YAML_SNIPPET:
		return exg_is_machine_code(text_of(importer, field)) ||
		       exg_fail_at(importer->error, origin_of(importer, field),
		                   "assembled_snippet must be an even number of hex digits");
	default:
		return true;
	}
}

/* Returns the status. */
static const char *write_reason(struct exg_importer *importer, struct exg_buffer *reason)
{
	const char *error = text_of(importer, EXG_YAML_ERROR);

	if (importer->document.unknown_line) {
		exg_buffer_printf(reason, EXG_UNKNOWN_NAME_REASON "%s",
		                  importer->unknown_name.text);
	} else if (*error) {
		exg_buffer_printf(reason, EXG_IMPORTED_REASON "%s", error);
		return "error";
	} else if (!importer->document.measurements) {
		exg_buffer_puts(reason, EXG_UNMEASURED_REASON "the document has no measurements");
	} else if (importer->document.some_not_finite) {
		exg_buffer_puts(reason, EXG_UNMEASURED_REASON "a value is NaN or infinite");
	}
	return reason->length ? "skipped" : "ok";
}

static void fill_row(struct exg_importer *importer, struct exg_row *row)
{
	const struct document *document = &importer->document;
	const enum exg_yaml_field repeats = has(importer, EXG_YAML_MIN_INSTRUCTIONS)
	                                            ? EXG_YAML_MIN_INSTRUCTIONS
	                                            : EXG_YAML_REPETITIONS;
	const char *const texts[EXG_KNOWN_COLUMN_COUNT] = {
		[EXG_COL_STATUS] = write_reason(importer, &importer->cells[EXG_COL_REASON]),
		[EXG_COL_CONFIG] = text_of(importer, EXG_YAML_CONFIG),
		[EXG_COL_CPU] = importer->borrows_target ? text_of(importer, EXG_YAML_CPU)
	                                                 : exg_target_cpu(importer->target),
		[EXG_COL_TRIPLE] = text_of(importer, EXG_YAML_TRIPLE),
		[EXG_COL_FORM] = document->touches_memory ? "mem"
	                         : document->unknown_line ? ""
	                                                  : "reg",
		[EXG_COL_MIN_INSTRUCTIONS] = text_of(importer, repeats),
		[EXG_COL_INFO] = text_of(importer, EXG_YAML_INFO),
		[EXG_COL_ASSEMBLED_SNIPPET] = text_of(importer, EXG_YAML_SNIPPET),
	};

	exg_row_reset(row, origin_of(importer, EXG_YAML_DOCUMENT));
	EXG_EACH_OF (column, columns) {
		const char *text = texts[*column] ? texts[*column]
		                                  : exg_buffer_text(&importer->cells[*column]);

		exg_row_append(row, *column, text, strlen(text));
		exg_buffer_clear(&importer->cells[*column]);
	}
	exg_info_to_row(texts[EXG_COL_INFO], row);
}

/* The mode and the CPU are needed first, wherever they stand. */
static bool read_document(struct exg_importer *importer)
{
	const struct exg_yaml_scalar *scalars = importer->batch->scalars.items;
	struct document *document = &importer->document;
	size_t at = importer->next;

	for (*document = (struct document){0}; !has(importer, EXG_YAML_DOCUMENT); importer->next++)
		if (scalars[importer->next].field < EXG_YAML_MEASURED)
			document->fields[scalars[importer->next].field] = scalars[importer->next];
	if (!read_mode_and_machine(importer))
		return false;
	if (!has(importer, EXG_YAML_INSTRUCTION))
		return exg_fail_at(importer->error, origin_of(importer, EXG_YAML_DOCUMENT),
		                   "this document has no instructions; list at least one");
	while (at < importer->next && take_scalar(importer, &scalars[at]))
		at++;
	return at == importer->next;
}

enum exg_read exg_import(struct exg_importer *importer, struct exg_row *row,
                         struct exg_error *error)
{
	importer->error = error;
	while (!importer->batch || importer->next == importer->batch->scalars.count) {
		if (importer->batch && importer->batch->failed) {
			*error = importer->batch->error;
			return EXG_READ_FAILED;
		}
		if (!(importer->batch = exg_batches_next(importer->batches)))
			return EXG_READ_END;
		importer->next = 0;
	}
	if (!read_document(importer))
		return EXG_READ_FAILED;
	fill_row(importer, row);
	*error->text = '\0';
	if (importer->document.unknown_line)
		exg_fail_at(error,
		            (struct exg_origin){importer->batch->at.file,
		                                importer->document.unknown_line},
		            "%s", importer->unknown_name.text);
	return EXG_READ_OK;
}
