#include "asm/text.h"

/* A pass through one section's statements. */
struct section_walk {
	const struct exg_assembly *assembly;
	const struct exg_source *source;
	struct exg_program *program;
	bool generated;
	size_t data_bytes; /* among the code, in this section and those before */
	const struct exg_statement **next, **end;
	size_t section, start, stop; /* the section, and its positions */
	size_t position;
	size_t label; /* none before this one is at the position or past it */
};
size_t exg_statement_line(const struct exg_source *source, unsigned long line)
{
	return line ? MIN(line, source->count) - 1 : 0;
}

static int by_place(const void *a, const void *b)
{
	const struct exg_asm_label *left = a, *right = b;

	return left->section != right->section ? EXG_COMPARE(left->section, right->section)
	                                       : EXG_COMPARE(left->position, right->position);
}

static void add_labels(struct exg_program *program)
{
	const struct exg_object *object = &program->object;

	EXG_EACH (symbol, &object->symbols) {
		bool function = symbol->kind == EXG_SYMBOL_FUNCTION;

		if (!symbol->section || symbol->kind == EXG_SYMBOL_SECTION)
			continue;
		*EXG_PUSH(&program->labels) = (struct exg_asm_label){
			symbol->section,
			object->sections.items[symbol->section].position + symbol->offset,
			exg_buffer_store(&program->names, symbol->name), function};
		program->compiled |= function;
	}
	if (program->labels.count)
		qsort(program->labels.items, program->labels.count, sizeof(struct exg_asm_label),
		      by_place);
}

/* The position of the section's first label that is at `from` or past it, else its end. */
static size_t label_from(struct section_walk *walk, size_t from)
{
	const struct exg_asm_label wanted = {.section = walk->section, .position = from};
	const struct exg_asm_label *labels = walk->program->labels.items;
	size_t count = walk->program->labels.count;

	while (walk->label < count && by_place(&labels[walk->label], &wanted) < 0)
		walk->label++;
	if (walk->label == count || labels[walk->label].section != walk->section)
		return walk->stop;
	return MIN(labels[walk->label].position, walk->stop);
}

static size_t end_of(const struct section_walk *walk, const struct exg_statement **statement)
{
	return statement + 1 < walk->end ? MIN(walk->start + statement[1]->offset, walk->stop)
	                                 : walk->stop;
}

static void add_error(struct section_walk *walk, struct exg_asm_place place, const char *message)
{
	place.size = 0;
	exg_program_add(walk->program, EXG_PIECE_ERROR, place)->text =
		exg_buffer_store(&walk->program->texts, message);
}

/* In AT&T text, `addq rax, %rbx` loads from a symbol called rax. */
static void check_for_bare_register(struct section_walk *walk, struct exg_asm_place place)
{
	const struct exg_object *object = &walk->program->object;
	const struct exg_relocation *link =
		exg_object_relocation(object, place.position, place.position + place.size);
	const struct exg_object_symbol *symbol = &object->symbols.items[link ? link->symbol : 0];

	if (link && !walk->program->compiled && !symbol->section &&
	    exg_is_register_word(symbol->name, strlen(symbol->name)))
		add_error(walk, place, "a register needs its % in AT&T syntax");
}

static struct exg_asm_piece *add_instruction(struct section_walk *walk,
                                             const struct exg_statement *statement,
                                             struct exg_asm_place place)
{
	struct exg_program *program = walk->program;
	const unsigned char *bytes = exg_program_bytes(program, place.position);
	struct exg_inst final;

	if (!statement->text) {
		/* Compilers write tzcnt as "rep bsf", which LLVM parses as bsf. */
		const bool differs =
			statement->inst.prefixes &&
			exg_matches("BS[FR]* NOOP", exg_opcode_name(statement->inst.opcode)) &&
			exg_decode_whole(program->target, bytes, place.size, &final);

		return exg_program_add_inst(program, differs ? &final : &statement->inst, NULL,
		                            place);
	}
	check_for_bare_register(walk, place);
	exg_program_relax_call(program, place);
	/* Only the bytes say how wide a symbolic operand came out, and what it came to. */
	if (!exg_decode_whole(program->target, bytes, place.size, &final))
		final = statement->inst;
	final.prefixes = statement->inst.prefixes;

	struct exg_asm_piece *piece = exg_program_add_inst(
		program, &final, walk->assembly->texts.data + statement->text, place);

	piece->intel =
		exg_buffer_store(&program->texts, walk->assembly->texts.data + statement->intel);
	piece->symbolic = true;
	return piece;
}

static bool is_jumped_over(struct section_walk *walk, struct exg_asm_place place)
{
	const struct exg_program *program = walk->program;
	const struct exg_asm_piece *before =
		program->count ? &program->items[program->count - 1] : NULL;

	if (!before || before->section != walk->section)
		return false;
	if (walk->generated)
		return exg_flow_of(before) != EXG_STRAIGHT && exg_flow_of(before) != EXG_CALL;
	return exg_flow_of(before) == EXG_JUMP && !before->written_as_data &&
	       before->target >= place.position + place.size &&
	       label_from(walk, place.position) >= place.position + place.size;
}

/* An instruction may begin in data and end in the next statement, as after a written prefix. */
static struct exg_asm_piece *add_data(struct section_walk *walk, struct exg_asm_place place)
{
	struct exg_program *program = walk->program;
	if (is_jumped_over(walk, place))
		return exg_program_add(program, EXG_PIECE_PADDING, place);
	/* More than a snippet may hold is not worth decoding. */
	if (walk->data_bytes > EXG_JOB_CODE_BYTES)
		return exg_program_add(program, EXG_PIECE_UNDECODED, place);
	place.size = label_from(walk, place.position + 1) - place.position;

	struct exg_asm_piece *piece = exg_program_decode(program, place);

	if (piece->kind != EXG_PIECE_UNDECODED)
		return piece;
	/* Nothing says where the next instruction begins, until one is written as such. */
	for (const struct exg_statement **s = walk->next; s < walk->end; s++) {
		size_t start = walk->start + (*s)->offset;

		if (start > place.position && start < place.position + piece->size &&
		    (*s)->kind != EXG_STATEMENT_DATA)
			piece->size = start - place.position;
		if (start >= place.position + piece->size)
			break;
	}
	return piece;
}

static void add_next(struct section_walk *walk)
{
	const struct exg_statement *statement = *walk->next;
	size_t end = end_of(walk, walk->next);
	bool whole = walk->position == walk->start + statement->offset;
	struct exg_asm_place place = {walk->position, end - walk->position, walk->section,
	                              exg_statement_line(walk->source, statement->line)};
	struct exg_asm_piece *piece;

	if (statement->kind == EXG_STATEMENT_ERROR)
		add_error(walk, place, walk->assembly->texts.data + statement->text);
	if (statement->kind == EXG_STATEMENT_ERROR || walk->position >= end) {
		walk->next++;
		return;
	}
	if (whole && statement->kind == EXG_STATEMENT_INSTRUCTION)
		piece = add_instruction(walk, statement, place);
	else if (whole && statement->kind == EXG_STATEMENT_ALIGNMENT)
		piece = exg_program_add(walk->program, EXG_PIECE_PADDING, place);
	else
		piece = add_data(walk, place);
	/* A displacement from rip that was written as a number leads to nothing in this text. */
	if (piece->relative >= 0 && (exg_is_direct(piece) || piece->symbolic))
		exg_program_resolve(walk->program, piece);
	walk->position += piece->size;
}

/* Statements of one place keep the text's order, which is that of their addresses. */
static int by_offset(const void *a, const void *b)
{
	const struct exg_statement *left = *(const struct exg_statement *const *)a;
	const struct exg_statement *right = *(const struct exg_statement *const *)b;

	if (left->section != right->section)
		return EXG_COMPARE(left->section, right->section);
	return left->offset != right->offset ? EXG_COMPARE(left->offset, right->offset)
	                                     : EXG_COMPARE(left, right);
}

static void enter_section(struct section_walk *walk, const struct exg_statement **last)
{
	const struct exg_object_section *section =
		&walk->program->object.sections.items[(*walk->next)->section];

	walk->section = (*walk->next)->section;
	walk->start = section->position;
	walk->stop = walk->start + (section->has_bytes ? section->size : 0);
	walk->position = walk->start + (*walk->next)->offset;
	for (walk->end = walk->next; walk->end < last && (*walk->end)->section == walk->section;)
		walk->end++;
	for (const struct exg_statement **s = walk->next; s < walk->end; s++)
		if ((*s)->kind == EXG_STATEMENT_DATA)
			walk->data_bytes += end_of(walk, s) - walk->start - (*s)->offset;
}

void exg_statements_to_program(const struct exg_assembly *assembly, const struct exg_source *source,
                               bool generated, struct exg_program *program)
{
	size_t count = assembly->statements.count;
	EXG_AUTOFREE const struct exg_statement **sorted = exg_alloc(count, sizeof(void *));
	struct section_walk walk = {assembly,  source,         program,
	                            generated, .next = sorted, .end = sorted};

	add_labels(program);
	for (size_t i = 0; i < count; i++)
		sorted[i] = &assembly->statements.items[i];
	qsort((void *)sorted, count, sizeof(void *), by_offset);
	while (walk.next < sorted + count && program->count <= EXG_MAX_SOURCE_INSTRUCTIONS) {
		if (walk.next == walk.end)
			enter_section(&walk, sorted + count);
		add_next(&walk);
	}
}
