#include "asm/text.h"

struct text_job {
	struct exg_lines *lines;
	const struct exg_source *source;
	struct exg_text_options options;
	struct exg_buffer text;
	struct exg_dialect dialect;
	struct exg_assembly assembly;
	struct exg_asm_failure *failure;
};

bool exg_check_instruction_count(size_t count, const struct exg_source *source, size_t line,
                                 struct exg_asm_failure *failure)
{
	return count <= EXG_MAX_SOURCE_INSTRUCTIONS ||
	       exg_refuse(failure, EXG_PAST_LIMIT, exg_source_origin(source, line),
	                  "past the limit of %d instructions; split the file",
	                  EXG_MAX_SOURCE_INSTRUCTIONS);
}

/* Counts what is plainly written out, so that LLVM need not read it all to find it too long. */
static bool is_short_enough(const struct text_job *job)
{
	size_t count = 0;

	for (size_t line = 0; line < job->source->count; line++) {
		const char *code = exg_source_code(job->source, line);

		if (*code == '\0' || *code == '.' || exg_ends_with(code, ":"))
			continue;
		for (; code; code = strchr(code + 1, ';'))
			count++;
		if (!exg_check_instruction_count(count, job->source, line, job->failure))
			return false;
	}
	return true;
}

/* LLVM gets the bytes of an EXG-INST line, and restore_exact puts the instruction back. */
static bool write_text(struct text_job *job)
{
	const struct exg_source *source = job->source;
	EXG_AUTOFREE size_t *lengths =
		exg_code_lengths(job->lines->known.target, source, job->options.intel);

	for (size_t line = 0; line < source->count; line++) {
		EXG_SCOPED(buffer) bytes = {0};
		struct exg_inst inst;

		if (source->items[line].annotation != EXG_EXACT)
			exg_dialect_translate(&job->dialect, exg_source_code(source, line),
			                      lengths[line], &job->text);
		else if (!exg_lines_exact(job->lines, source, line, &inst, &bytes, job->failure))
			return false;
		exg_put_byte_directive(bytes.data, bytes.length, &job->text);
		exg_buffer_putc(&job->text, '\n');
	}
	return true;
}

static void restore_exact(struct text_job *job)
{
	EXG_EACH (statement, &job->assembly.statements) {
		const size_t line = exg_statement_line(job->source, statement->line);
		const char *exact = exg_source_arguments(job->source, line);

		if (statement->kind == EXG_STATEMENT_DATA && !job->options.dump.is_dump &&
		    job->source->items[line].annotation == EXG_EXACT) {
			statement->kind = EXG_STATEMENT_INSTRUCTION;
			exg_exact_parse(exact, strlen(exact), &statement->inst,
			                &job->failure->error);
		}
	}
}

static bool translate(struct text_job *job)
{
	size_t line;

	if (job->options.dump.is_dump)
		return exg_dump_translate(job->source, job->options.dump, &job->text,
		                          &job->failure->error) ||
		       exg_failed(job->failure, EXG_BAD_SYNTAX);
	if (exg_looks_nasm(job->source, &line))
		return exg_refuse(
			job->failure, EXG_BAD_SYNTAX, exg_source_origin(job->source, line),
			"this is NASM source; assemble it with nasm -f elf64, and give the "
			"object");
	return write_text(job);
}

static struct exg_origin origin_of(const struct text_job *job, unsigned long line)
{
	return exg_source_origin(job->source, exg_statement_line(job->source, line));
}

static bool passes_guard(const struct text_job *job, struct exg_target *target)
{
	struct exg_guard_outcome tried = exg_guard_try(target, &job->text, job->options.intel);

	if (tried.verdict == EXG_GUARD_TOO_LARGE)
		return exg_refuse(job->failure, EXG_PAST_LIMIT, origin_of(job, tried.line),
		                  "the text expands past the limit of %d MiB or %d ms; use fewer "
		                  "repeats, or less data",
		                  EXG_GUARD_MIB, EXG_GUARD_MILLISECONDS);
	if (tried.verdict == EXG_GUARD_CRASHED)
		return exg_refuse(job->failure, EXG_BAD_SYNTAX, origin_of(job, tried.line),
		                  "LLVM's assembler crashes here; check the operands");
	return true;
}

static bool has_object(const struct text_job *job)
{
	const struct exg_assembly *assembly = &job->assembly;

	for (size_t i = 0; assembly->object.length == 0 && i < assembly->statements.count; i++) {
		const struct exg_statement *statement = &assembly->statements.items[i];

		if (statement->kind == EXG_STATEMENT_ERROR)
			return exg_refuse(job->failure, EXG_BAD_SYNTAX,
			                  origin_of(job, statement->line), "%s",
			                  assembly->texts.data + statement->text);
	}
	return assembly->object.length || exg_refuse(job->failure, EXG_BAD_SYNTAX, job->source->at,
	                                             "LLVM cannot assemble this");
}

/* Turns each line in error into an .error directive, which LLVM steps over. */
static void replace_lines_in_error(struct text_job *job)
{
	const struct exg_assembly *assembly = &job->assembly;
	EXG_AUTOFREE const char **messages = exg_alloc(job->source->count + 1, sizeof(char *));
	EXG_SCOPED(buffer) old = job->text;
	char *rest = old.data;

	for (size_t i = assembly->statements.count; i-- > 0;) {
		const struct exg_statement *statement = &assembly->statements.items[i];

		if (statement->kind == EXG_STATEMENT_ERROR && statement->line <= job->source->count)
			messages[statement->line] = assembly->texts.data + statement->text;
	}
	job->text = (struct exg_buffer){0};
	for (size_t line = 1; rest && *rest; line++) {
		const char *code = strsep(&rest, "\n");
		const char *message = line <= job->source->count ? messages[line] : NULL;

		if (message)
			exg_buffer_printf(&job->text, ".error \"%.*s\"\n",
			                  (int)strcspn(message, "\"\\\n"), message);
		else
			exg_buffer_printf(&job->text, "%s\n", code);
	}
}

/* Some errors, such as a label defined twice, leave LLVM without an object. One in a compiled
 * function must not hide the others, and they show one stage of the assembler at a time. */
static bool make_object(struct text_job *job)
{
	enum { MOST_TRIES = 4 };
	struct exg_target *target = job->lines->known.target;

	if (!translate(job))
		return false;
	for (int tries = 1; passes_guard(job, target); tries++) {
		exg_assembly_free(&job->assembly);
		exg_text_assemble(target, &job->text, job->options.intel, &job->assembly);
		if (job->assembly.object.length || tries == MOST_TRIES)
			return has_object(job);
		replace_lines_in_error(job);
	}
	return false;
}

/* Learns a listing's offsets from a first assembly. */
static void count_offsets(struct text_job *job)
{
	const struct exg_statement *statements = job->assembly.statements.items;
	EXG_AUTOFREE size_t *sizes = exg_alloc(job->source->count, sizeof *sizes);

	for (size_t i = 0; i + 1 < job->assembly.statements.count; i++)
		sizes[exg_statement_line(job->source, statements[i].line)] +=
			statements[i + 1].offset - statements[i].offset;
	exg_dump_count_offsets(job->source, sizes, &job->options.dump);
	exg_buffer_clear(&job->text);
}

static bool assemble(struct text_job *job, struct exg_program *program)
{
	if (!is_short_enough(job) || !make_object(job))
		return false;
	if (job->options.dump.is_dump && !job->options.dump.has_addresses) {
		count_offsets(job);
		if (!make_object(job))
			return false;
	}
	exg_buffer_add(&program->bytes, job->assembly.object.data, job->assembly.object.length);
	if (!exg_object_read(&program->object, program->bytes.data, program->bytes.length,
	                     &job->failure->error))
		return exg_refuse(job->failure, EXG_BAD_SYNTAX, job->source->at,
		                  "the directives make an object that LLVM cannot read back");
	restore_exact(job);
	program->form = job->options.dump.is_dump ? EXG_FROM_DUMP : EXG_FROM_TEXT;
	program->compiled = job->dialect.saw_function;
	exg_statements_to_program(&job->assembly, job->source, job->options.generated, program);
	return !program->count ||
	       exg_check_instruction_count(program->count, job->source,
	                                   program->items[program->count - 1].line, job->failure);
}

bool exg_text_to_program(struct exg_lines *lines, const struct exg_source *source,
                         struct exg_text_options options, struct exg_program *program,
                         struct exg_asm_failure *failure)
{
	struct text_job job = {lines, source, options, .dialect.intel = options.intel,
	                       .failure = failure};
	bool assembled = assemble(&job, program);

	exg_buffer_free(&job.text);
	exg_assembly_free(&job.assembly);
	free(job.options.dump.offsets);
	return assembled;
}
