/* Makes assembly of a disassembly that shows no bytes. */
#include "snippet/dump_lines.h"

struct dump_translation {
	struct exg_dump_form form;
	struct exg_dump_line function; /* the last heading */
	size_t restarts;               /* how often the addresses have begun anew */
	bool is_relocated;             /* the present instruction is */
	struct exg_map *names;         /* of the functions so far */
	struct exg_buffer *out;
};

static const char uncounted[] = ".error \"this function's instructions do not add up to its "
				"branches' targets; give the compiler's assembly, or a listing "
				"with addresses or bytes\"; int3";

/* Static functions may share a name, and a stripped file has the heading <.text>, which the
 * assembler has defined already; a number after it makes a clone, as a compiler would. */
static void put_heading(struct dump_translation *job)
{
	EXG_SCOPED(buffer) name = {0};

	exg_buffer_add(&name, job->function.rest, job->function.name_length);
	if (*name.data == '.')
		exg_map_is_new(job->names, name.data);
	while (!exg_map_is_new(job->names, name.data))
		exg_buffer_printf(&name, ".part.%zu", job->names->count);
	exg_put_function_label(name.data, name.length, job->out);
}

static void put_label(const struct dump_translation *job, uint64_t address)
{
	exg_buffer_printf(job->out, ".Lat%" PRIx64, address);
	if (job->restarts)
		exg_buffer_printf(job->out, "_%zu", job->restarts);
}

/* A branch ends in an address, which objdump follows with "<main+0x10>", or in a name. */
static void put_branch(const struct dump_translation *job, const char *text, bool names_target)
{
	const char *target = exg_dump_branch_target(text);
	uint64_t address;
	const char *after = exg_dump_address(target, &address);
	const char *symbol = after && exg_starts_with(after, " <") && exg_ends_with(after, ">")
	                             ? after + 2
	                             : NULL;
	/* In an object file, a call shows the next address until it is linked. */
	bool unlinked = job->is_relocated ||
	                (symbol && exg_starts_with(text, "call") && strchr(symbol, '+'));

	exg_buffer_add(job->out, text, (size_t)(target - text));
	if (unlinked)
		exg_buffer_puts(job->out, ".Loutside");
	else if (symbol && !job->form.has_addresses &&
	         !exg_dump_local_target(job->function, text, &address))
		exg_put_quoted(symbol, strlen(symbol) - 1, job->out);
	else if (!symbol && (!after || *after || names_target))
		exg_put_quoted(target, strlen(target), job->out);
	else
		put_label(job, address);
}

/* perf shows an address relative to rip as the bare name of what is there. */
static void put_perf_operands(const char *text, struct exg_buffer *out)
{
	const char *operands = strrchr(text, ' '), *at = operands;

	exg_buffer_add(out, text, (size_t)(operands - text));
	for (size_t length; *at; at += length) {
		length = 1;
		if (at > operands && strchr(" ,*", at[-1]) &&
		    (isalpha((unsigned char)*at) || strchr("_.", *at))) {
			length = strcspn(at, ",{");
			exg_put_quoted(at, strcspn(at, "+-@,{"), out);
			exg_buffer_puts(out, "(%rip)");
		} else {
			exg_buffer_putc(out, *at);
		}
	}
}

static void put_instruction(const struct dump_translation *job, struct exg_dump_line line)
{
	char *copy = exg_strndup(line.rest, strcspn(line.rest, ";")), *text = exg_trim(copy);

	/* The call for a thread-local variable is padded with prefixes that LLVM does not take. */
	if (exg_starts_with(text, "data16 ") && strstr(text, " call "))
		text = strstr(text, "call ");
	if (line.has_address) {
		put_label(job, line.address);
		exg_buffer_puts(job->out, ": ");
	}
	if (exg_dump_branch_target(text))
		put_branch(job, text, line.names_target);
	else if (job->form.from_perf && !job->form.intel && strchr(text, ' ') &&
	         strpbrk(text, ",*$%_+"))
		put_perf_operands(text, job->out);
	else if (exg_dump_is_padding(text) && !exg_starts_with(text, "nop"))
		exg_buffer_puts(job->out, strstr(text, "nop")); /* LLVM takes no data16 */
	else
		exg_dialect_translate(&(struct exg_dialect){0}, text, strlen(text), job->out);
	free(copy);
}

/* Fails if an instruction's place or target cannot be known. */
static bool check_place(const struct dump_translation *job, struct exg_dump_line line,
                        uint64_t reached, struct exg_error *error)
{
	const char *target = exg_dump_branch_target(line.rest);

	if (target && exg_ends_with(target, ">") &&
	    (*target == '<' || (!job->form.has_addresses && !job->function.rest)))
		return exg_fail(error, "this branch shows no address, so where it leads is not "
		                       "known; let the listing show the bytes");
	return line.address >= reached || !job->form.has_source || job->form.from_perf ||
	       exg_fail(error, "the addresses go back here; in gdb, use disassemble /s, not /m");
}

bool exg_dump_translate(const struct exg_source *source, struct exg_dump_form form,
                        struct exg_buffer *out, struct exg_error *error)
{
	EXG_SCOPED(map) names = {0};
	struct dump_translation job = {.form = form, .names = &names, .out = out};
	uint64_t reached = 0;
	bool has_instruction = false;

	for (size_t i = 0; i < source->count; i++) {
		struct exg_dump_line line = exg_dump_line_of(source, i, form);
		bool instruction = line.kind == EXG_DUMP_INSTRUCTION;

		if (instruction && !check_place(&job, line, reached, error))
			return exg_locate(error, exg_source_origin(source, i));
		if (instruction || line.kind == EXG_DUMP_FUNCTION || line.kind == EXG_DUMP_SECTION)
			reached = line.address;
		/* perf counts from each function's start, and an object from each section's. */
		if (form.from_perf || !form.has_addresses)
			job.restarts += line.kind == EXG_DUMP_FUNCTION && job.function.rest;
		else
			job.restarts += has_instruction && instruction && !line.address;
		has_instruction |= instruction;
		job.is_relocated = exg_dump_is_relocated(source, i);
		if (form.offsets) {
			line.has_address = true;
			line.address = form.offsets[i];
		}
		if (instruction && line.address == EXG_UNKNOWN_OFFSET) {
			if (exg_dump_branch_target(line.rest))
				exg_buffer_puts(out, uncounted);
		} else if (instruction) {
			put_instruction(&job, line);
		} else if (line.kind == EXG_DUMP_FUNCTION) {
			job.function = line;
			put_heading(&job);
		} else if (line.kind == EXG_DUMP_OTHER && !form.has_source) {
			exg_buffer_puts(out, exg_source_code(source, i));
		}
		exg_buffer_putc(out, '\n');
	}
	return true;
}
