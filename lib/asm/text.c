#include "asm/text.h"

#include "snippet/dialect.h"
#include "snippet/snippet.h"

/* LLVM gets the bytes of an EXG-INST line, and the instruction is put back afterwards. */
struct exact_line {
	unsigned long line; /* from 1, as LLVM counts */
	struct exg_inst inst;
};

struct text_job {
	const struct exg_source *source;
	struct exg_text_options options;
	struct exg_buffer text;
	struct exg_dialect dialect;
	EXG_LIST(struct exact_line) exact;
	struct exg_assembly assembly;
	struct exg_asm_failure *failure;
};

static bool too_many_instructions(const struct text_job *job, size_t line)
{
	return exg_refuse(job->failure, EXG_PAST_LIMIT, exg_source_origin(job->source, line),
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
		if (count > EXG_MAX_SOURCE_INSTRUCTIONS)
			return too_many_instructions(job, line);
	}
	return true;
}

static bool write_exact(struct text_job *job, struct exg_lines *lines, size_t line)
{
	struct exact_line *exact = EXG_PUSH(&job->exact);
	struct exg_buffer bytes = {0};
	bool agrees = exg_lines_exact(lines, job->source, line, &exact->inst, &bytes, job->failure);

	exact->line = line + 1;
	for (size_t i = 0; i < bytes.length; i++)
		exg_buffer_printf(&job->text, "%s%u", i ? "," : ".byte ",
		                  (unsigned char)bytes.data[i]);
	exg_buffer_free(&bytes);
	return agrees;
}

static bool write_text(struct text_job *job, struct exg_lines *lines)
{
	size_t *lengths = exg_code_lengths(lines->known.target, job->source, job->options.intel);
	bool written = true;

	for (size_t line = 0; written && line < job->source->count; line++) {
		if (job->source->items[line].annotation == EXG_EXACT)
			written = write_exact(job, lines, line);
		else
			exg_dialect_translate(&job->dialect, exg_source_code(job->source, line),
			                      lengths[line], &job->text);
		exg_buffer_putc(&job->text, '\n');
	}
	free(lengths);
	return written;
}

static bool translate(struct text_job *job, struct exg_lines *lines)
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
	return write_text(job, lines);
}

static struct exg_origin origin_of(const struct text_job *job, unsigned long line)
{
	struct exg_origin at = job->source->at;

	if (line)
		at = exg_source_origin(job->source, exg_statement_line(job->source, line));
	return at;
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
static int by_line(const void *key, const void *item)
{
	return EXG_COMPARE(*(const unsigned long *)key, ((const struct exact_line *)item)->line);
}

static void restore_exact(struct text_job *job)
{
	for (size_t i = 0; job->exact.count && i < job->assembly.statements.count; i++) {
		struct exg_statement *statement = &job->assembly.statements.items[i];
		const struct exact_line *exact = bsearch(&statement->line, job->exact.items,
		                                         job->exact.count, sizeof *exact, by_line);

		if (exact && statement->kind == EXG_STATEMENT_DATA) {
			statement->kind = EXG_STATEMENT_INSTRUCTION;
			statement->inst = exact->inst;
		}
	}
}

/* Turns each line in error into an .error directive, which LLVM steps over. */
static void disarm_errors(struct text_job *job)
{
	const struct exg_assembly *assembly = &job->assembly;
	const char **messages = exg_alloc(job->source->count + 1, sizeof(char *));
	struct exg_buffer old = job->text;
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
	exg_buffer_free(&old);
	free((void *)messages);
}

/* Some errors, such as a label defined twice, leave LLVM without an object. One in a compiled
 * function must not hide the others, and they show one stage of the assembler at a time. */
static bool make_object(struct text_job *job, struct exg_lines *lines, struct exg_target *target)
{
	enum { MOST_TRIES = 4 };

	if (!translate(job, lines))
		return false;
	for (int tries = 1; passes_guard(job, target); tries++) {
		exg_assembly_free(&job->assembly);
		exg_text_assemble(target, &job->text, job->options.intel, &job->assembly);
		if (job->assembly.object.length || tries == MOST_TRIES)
			return has_object(job);
		disarm_errors(job);
	}
	return false;
}

/* Learns a listing's offsets from a first assembly. */
static void count_offsets(struct text_job *job)
{
	const struct exg_statement *statements = job->assembly.statements.items;
	size_t *sizes = exg_alloc(job->source->count, sizeof *sizes);

	for (size_t i = 0; i + 1 < job->assembly.statements.count; i++)
		sizes[exg_statement_line(job->source, statements[i].line)] +=
			statements[i + 1].offset - statements[i].offset;
	exg_dump_count_offsets(job->source, sizes, &job->options.dump);
	free(sizes);
	exg_buffer_clear(&job->text);
}

static bool assemble(struct text_job *job, struct exg_lines *lines, struct exg_program *program)
{
	if (!is_short_enough(job) || !make_object(job, lines, program->target))
		return false;
	if (job->options.dump.is_dump && !job->options.dump.has_addresses) {
		count_offsets(job);
		if (!make_object(job, lines, program->target))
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
	return exg_statements_to_program(&job->assembly, job->source, job->options.generated,
	                                 program) ||
	       too_many_instructions(job, program->items[program->count - 1].line);
}

bool exg_text_to_program(struct exg_lines *lines, const struct exg_source *source,
                         struct exg_text_options options, struct exg_program *program,
                         struct exg_asm_failure *failure)
{
	struct text_job job = {.source = source,
	                       .options = options,

	                       .dialect.intel = options.intel,
	                       .failure = failure};
	bool assembled = assemble(&job, lines, program);

	exg_buffer_free(&job.text);
	exg_assembly_free(&job.assembly);
	free(job.exact.items);
	free(job.options.dump.offsets);
	return assembled;
}
