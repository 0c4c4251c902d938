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

struct exg_importer {
	struct exg_target *target; /* of the last CPU, unless borrowed */
	bool borrows_target;
	const struct exg_benchmark *benchmark;
	struct exg_error *error;
	struct exg_buffer cells[EXG_KNOWN_COLUMN_COUNT], scratch;
	const char *mode;
	bool touches_memory, all_finite;
	struct exg_error unknown_name; /* the first in this benchmark, if unknown_line is not 0 */
	unsigned long unknown_line;
};

struct exg_importer *exg_importer_new(struct exg_target *target)
{
	struct exg_importer *importer = exg_alloc(1, sizeof *importer);

	importer->target = target;
	importer->borrows_target = target != NULL;
	return importer;
}

void exg_importer_free(struct exg_importer *importer)
{
	if (!importer)
		return;
	if (!importer->borrows_target)
		exg_target_close(importer->target);
	for (size_t i = 0; i < EXG_COUNT(columns); i++)
		exg_buffer_free(&importer->cells[columns[i]]);
	exg_buffer_free(&importer->scratch);
	free(importer);
}

static const char *text_of(const struct exg_importer *importer, struct exg_scalar scalar)
{
	return exg_scalar_text(importer->benchmark, scalar);
}

static struct exg_origin origin_of(const struct exg_importer *importer, struct exg_scalar scalar)
{
	return (struct exg_origin){importer->benchmark->at.file, scalar.line};
}

static bool fail_with(struct exg_importer *importer, struct exg_scalar scalar,
                      const struct exg_error *cause)
{
	return exg_fail_at(importer->error, origin_of(importer, scalar), "%s", cause->text);
}

static bool refuse(struct exg_importer *importer, struct exg_scalar scalar, const char *wanted)
{
	return exg_fail_at(importer->error, origin_of(importer, scalar), "'%.80s' is not %s",
	                   text_of(importer, scalar), wanted);
}

static void note_unknown_name(struct exg_importer *importer, struct exg_scalar scalar,
                              const struct exg_error *cause)
{
	if (importer->unknown_line)
		return;
	importer->unknown_name = *cause;
	importer->unknown_line = scalar.line;
}

static bool read_machine(struct exg_importer *importer)
{
	const struct exg_benchmark *benchmark = importer->benchmark;
	const char *triple = text_of(importer, benchmark->llvm_triple);
	const char *cpu = text_of(importer, benchmark->cpu_name);
	struct exg_error cause;

	if (strncasecmp(triple, "x86_64", 6) != 0 && strncasecmp(triple, "amd64", 5) != 0)
		return refuse(importer, benchmark->llvm_triple,
		              "an x86-64 triple, the only kind that exg reads");
	if (importer->borrows_target ||
	    (importer->target && exg_equal_nocase(cpu, exg_target_cpu(importer->target))))
		return true;
	exg_target_close(importer->target);
	importer->target = exg_target_open(cpu, NULL, &cause);
	return importer->target || fail_with(importer, benchmark->cpu_name, &cause);
}

static bool read_mode(struct exg_importer *importer)
{
	struct exg_error cause;
	enum exg_mode mode;

	importer->mode = text_of(importer, importer->benchmark->mode);
	if (!*importer->mode)
		return true;
	if (!exg_mode_parse(importer->mode, &mode, &cause))
		return fail_with(importer, importer->benchmark->mode, &cause);
	importer->mode = exg_mode_name(mode);
	return true;
}

static void describe_key_instruction(struct exg_importer *importer, const struct exg_inst *inst)
{
	exg_buffer_puts(&importer->cells[EXG_COL_OPCODE], exg_opcode_name(inst->opcode));
	exg_buffer_printf(&importer->cells[EXG_COL_OPCODE_INDEX], "%u", inst->opcode);
	exg_sched_class_name(importer->target, exg_sched_class_resolve(importer->target, inst),
	                     &importer->cells[EXG_COL_SCHED_CLASS]);
}

static bool read_instruction(struct exg_importer *importer, struct exg_scalar scalar, bool is_key)
{
	const char *text = text_of(importer, scalar);
	struct exg_buffer *cells = importer->cells;
	struct exg_opcode_info info;
	struct exg_error cause;
	struct exg_inst inst;
	enum exg_exact_result result = exg_exact_parse(text, strlen(text), &inst, &cause);

	if (result == EXG_EXACT_MALFORMED)
		return fail_with(importer, scalar, &cause);
	exg_buffer_separate(&cells[EXG_COL_INSTS], "; ");
	exg_buffer_separate(&cells[EXG_COL_ASM], "; ");
	if (result == EXG_EXACT_UNKNOWN_NAME) {
		text += strspn(text, " \t");
		note_unknown_name(importer, scalar, &cause);
		exg_buffer_puts(&cells[EXG_COL_INSTS], text);
		exg_buffer_puts(&cells[EXG_COL_ASM], text);
		if (is_key)
			exg_buffer_add(&cells[EXG_COL_OPCODE], text, strcspn(text, " \t"));
		return true;
	}
	exg_exact_write(&inst, &cells[EXG_COL_INSTS]);
	/* An opcode's operands change between releases of LLVM, and then it cannot be printed. */
	if (exg_inst_is_well_formed(&inst))
		exg_inst_print(importer->target, &inst, &cells[EXG_COL_ASM]);
	else
		exg_exact_write(&inst, &cells[EXG_COL_ASM]);
	exg_opcode_describe(inst.opcode, &info);
	importer->touches_memory |= info.may_load || info.may_store;
	if (is_key)
		describe_key_instruction(importer, &inst);
	return true;
}

static bool is_hex_value(const char *text)
{
	size_t length = 3;

	if (strncasecmp(text, "=0x", length) != 0)
		return false;
	while (isxdigit((unsigned char)text[length]))
		length++;
	return length > 3 && text[length] == '\0';
}

static bool read_register(struct exg_importer *importer, struct exg_scalar scalar)
{
	const char *text = text_of(importer, scalar), *sign = text + strcspn(text, "= ");
	struct exg_error cause;

	if (!is_hex_value(sign))
		return refuse(importer, scalar, "a register's value; write one like RAX=0x1");
	exg_buffer_clear(&importer->scratch);
	exg_buffer_add(&importer->scratch, text, (size_t)(sign - text));
	if (!exg_register_find(importer->scratch.data) &&
	    !exg_equal(importer->scratch.data, "%noreg")) {
		exg_fail(&cause, "unknown register '%.80s'", importer->scratch.data);
		note_unknown_name(importer, scalar, &cause);
	}
	exg_buffer_join(&importer->cells[EXG_COL_REGISTER_INITIAL_VALUES], " ", "%s", text);
	return true;
}

static bool read_key(struct exg_importer *importer)
{
	const struct exg_benchmark *benchmark = importer->benchmark;

	if (benchmark->instructions.count == 0)
		return exg_fail_at(importer->error, benchmark->at,
		                   "this document has no instructions; list at least one");
	for (size_t i = 0; i < benchmark->instructions.count; i++)
		if (!read_instruction(importer, benchmark->instructions.items[i], i == 0))
			return false;
	for (size_t i = 0; i < benchmark->register_initial_values.count; i++)
		if (!read_register(importer, benchmark->register_initial_values.items[i]))
			return false;
	return true;
}

/* As in llvm-exegesis, nan and inf are numbers. */
static bool read_number(struct exg_importer *importer, struct exg_scalar scalar, double *number)
{
	const char *text = text_of(importer, scalar);
	char *end;

	*number = strtod(text, &end);
	return !scalar.line || (end != text && !*end && *text > ' ') ||
	       refuse(importer, scalar, "a number; write one like 0.25");
}

static bool check_count(struct exg_importer *importer, struct exg_scalar scalar)
{
	const char *text = text_of(importer, scalar);
	uint64_t count;

	return !scalar.line || exg_parse_unsigned(text + (*text == '-'), 0, &count) ||
	       refuse(importer, scalar, "a whole number");
}

static bool add_per_snippet(struct exg_importer *importer, size_t position, const char *key)
{
	const struct exg_benchmark *benchmark = importer->benchmark;
	const struct exg_yaml_measurement *measurement = &benchmark->measurements.items[position];
	struct exg_buffer *cell = &importer->cells[EXG_COL_PER_SNIPPET];
	struct exg_pair_text earlier;
	double ignored;

	if (exg_pairs_find(exg_buffer_text(cell), key, strlen(key), &earlier))
		return exg_fail_at(importer->error, origin_of(importer, measurement->key),
		                   "'%.80s' is measured twice; keep one", key);
	exg_buffer_join(cell, " ", "%s=%s", key, text_of(importer, measurement->per_snippet_value));
	for (size_t i = position ? measurement[-1].counters_end : 0; i < measurement->counters_end;
	     i += 2) {
		const struct exg_scalar *counter = &benchmark->counters.items[i];

		if (!check_count(importer, counter[1]))
			return false;
		exg_buffer_printf(cell, ",%s=%s", text_of(importer, counter[0]),
		                  text_of(importer, counter[1]));
	}
	return read_number(importer, measurement->per_snippet_value, &ignored);
}

static bool read_measurement(struct exg_importer *importer, size_t position)
{
	const struct exg_yaml_measurement *measurement =
		&importer->benchmark->measurements.items[position];
	const char *name =
		text_of(importer, measurement->debug_string.line ? measurement->debug_string
	                                                         : measurement->key);
	const char *value = text_of(importer, measurement->value);
	double number;

	if (!read_number(importer, measurement->value, &number))
		return false;
	importer->all_finite &= isfinite(number) != 0;
	exg_buffer_clear(&importer->scratch);
	exg_pairs_escape(&importer->scratch, name);

	const char *key = exg_buffer_text(&importer->scratch);

	if (exg_equal(importer->mode, "uops") ? exg_equal(key, EXG_UOPS_KEY) : position == 0) {
		exg_buffer_puts(&importer->cells[EXG_COL_VALUE], value);
	} else {
		exg_buffer_join(&importer->cells[EXG_COL_PORTS], " ", "%s=%s", key, value);
	}
	return add_per_snippet(importer, position, key);
}

static bool read_rest(struct exg_importer *importer)
{
	const struct exg_benchmark *benchmark = importer->benchmark;
	const char *snippet = text_of(importer, benchmark->assembled_snippet);

	for (size_t i = 0; i < benchmark->measurements.count; i++)
		if (!read_measurement(importer, i))
			return false;
	if (!exg_is_machine_code(snippet))
		return exg_fail_at(importer->error,
		                   origin_of(importer, benchmark->assembled_snippet),
		                   "assembled_snippet must be an even number of hex digits");
	return check_count(importer, benchmark->min_instructions) &&
	       check_count(importer, benchmark->num_repetitions);
}

static void set_status(struct exg_importer *importer)
{
	const char *error = text_of(importer, importer->benchmark->error);
	const char *status = "skipped", *word = EXG_UNMEASURED_REASON, *detail;

	if (importer->unknown_line) {
		word = EXG_UNKNOWN_NAME_REASON;
		detail = importer->unknown_name.text;
	} else if (*error) {
		status = "error";
		word = EXG_IMPORTED_REASON;
		detail = error;
	} else if (importer->benchmark->measurements.count == 0) {
		detail = "the document has no measurements";
	} else if (!importer->all_finite) {
		detail = "a value is NaN or infinite";
	} else {
		status = "ok";
		word = detail = "";
	}
	exg_buffer_puts(&importer->cells[EXG_COL_STATUS], status);
	exg_buffer_printf(&importer->cells[EXG_COL_REASON], "%s%s", word, detail);
}
static void fill_row(struct exg_importer *importer, struct exg_row *row)
{
	const struct exg_benchmark *benchmark = importer->benchmark;
	const char *const texts[EXG_KNOWN_COLUMN_COUNT] = {
		[EXG_COL_MODE] = importer->mode,
		[EXG_COL_CONFIG] = text_of(importer, benchmark->config),
		[EXG_COL_CPU] = importer->borrows_target ? text_of(importer, benchmark->cpu_name)
	                                                 : exg_target_cpu(importer->target),
		[EXG_COL_TRIPLE] = text_of(importer, benchmark->llvm_triple),
		[EXG_COL_FORM] = importer->touches_memory ? "mem"
	                         : importer->unknown_line ? ""
	                                                  : "reg",
		[EXG_COL_MIN_INSTRUCTIONS] = text_of(
			importer, benchmark->min_instructions.line ? benchmark->min_instructions
								   : benchmark->num_repetitions),
		[EXG_COL_INFO] = text_of(importer, benchmark->info),
		[EXG_COL_ASSEMBLED_SNIPPET] = text_of(importer, benchmark->assembled_snippet),
	};

	set_status(importer);
	exg_row_reset(row, benchmark->at);
	for (const exg_column *column = columns; column < columns + EXG_COUNT(columns); column++) {
		const char *text = texts[*column] ? texts[*column]
		                                  : exg_buffer_text(&importer->cells[*column]);

		exg_row_append(row, *column, text, strlen(text));
	}
	exg_info_to_row(texts[EXG_COL_INFO], row);
}

enum exg_import exg_import(struct exg_importer *importer, const struct exg_benchmark *benchmark,
                           struct exg_row *row, struct exg_error *error)
{
	importer->benchmark = benchmark;
	importer->error = error;
	importer->unknown_line = 0;
	importer->touches_memory = false;
	importer->all_finite = true;
	for (size_t i = 0; i < EXG_COUNT(columns); i++)
		exg_buffer_clear(&importer->cells[columns[i]]);
	if (!read_mode(importer) || !read_machine(importer) || !read_key(importer) ||
	    !read_rest(importer))
		return EXG_IMPORT_FAILED;
	fill_row(importer, row);
	if (!importer->unknown_line)
		return EXG_IMPORTED;
	exg_fail_at(error, (struct exg_origin){benchmark->at.file, importer->unknown_line}, "%s",
	            importer->unknown_name.text);
	return EXG_IMPORT_SKIPPED;
}
