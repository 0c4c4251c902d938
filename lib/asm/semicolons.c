#include "asm/text.h"

enum { MOST_WARNINGS = 5 };

enum clause_reading {
	UNTRIED,
	INSTRUCTION,
	OTHER_CODE,
	PROSE,
	FAULTY, /* does not assemble, yet has an instruction's shape */
};

/* What follows a semicolon, up to the next. */
struct clause {
	size_t line, offset, length;
	unsigned long probe_line; /* where LLVM gets to try it, from 1; else 0 */
	enum clause_reading reading;
};

struct clauses {
	const struct exg_source *source;
	struct clause *items;
	size_t count, capacity;
	struct exg_map macros, labels;
	struct exg_buffer probe;
	unsigned long probe_lines;
};

static const char *text_of(const struct clauses *clauses, const struct clause *clause)
{
	return exg_source_code(clauses->source, clause->line) + clause->offset;
}

static bool names_one_of(const struct exg_map *names, const char *text)
{
	size_t number;

	return exg_map_find(names, text, exg_word_length(text), &number);
}

static bool is_assignment(const char *statement)
{
	return *exg_skip_blanks(statement + exg_word_length(statement)) == '=';
}

/* The blanks keep a stray quote from swallowing the line's end. */
static unsigned long add_to_probe(struct clauses *clauses, const char *statement, size_t length)
{
	exg_dialect_translate(&(struct exg_dialect){.intel = true}, statement, length,
	                      &clauses->probe);
	exg_buffer_puts(&clauses->probe, "    \n");
	return ++clauses->probe_lines;
}

static void note_definitions(struct clauses *clauses, const char *statement, size_t length)
{
	const char *code = exg_skip_labels(statement);
	const char *name = exg_skip_blanks(code + exg_word_length(code));

	if (code > statement)
		exg_map_add(&clauses->labels, statement, exg_word_length(statement));
	if (exg_first_word_in(code, ".macro"))
		exg_map_add(&clauses->macros, name, exg_word_length(name));
	/* Whether an instruction assembles may depend on a symbol's being a number. */
	if (exg_first_word_in(statement, ".set .equ .equiv"))
		add_to_probe(clauses, statement, length);
}

static enum clause_reading classify_without_assembler(const struct clauses *clauses,
                                                      const char *text, size_t length,
                                                      const char *line)
{
	const char *code = exg_skip_labels(text);

	if (length == 0 || (*code == '.' && islower((unsigned char)code[1])) ||
	    names_one_of(&clauses->macros, code) ||
	    (clauses->macros.count && memchr(text, '\\', length)))
		return OTHER_CODE;
	if (is_assignment(text))
		return is_assignment(line) ? OTHER_CODE : PROSE;
	if (code >= text + length)
		return *line == ';' ? PROSE : OTHER_CODE;
	/* A quote or a directive could spoil the later lines of the probe, so neither is tried. */
	return memchr(text, '"', length) || *code == '.' ? PROSE : UNTRIED;
}

static void find_clauses(struct clauses *clauses, size_t line, struct exg_dialect *dialect)
{
	const char *code = exg_source_code(clauses->source, line);

	for (const char *text = code; *text;) {
		size_t length = exg_statement_length(text);
		enum clause_reading reading =
			text == code || !dialect->intel
				? OTHER_CODE
				: classify_without_assembler(clauses, text, length, code);

		if (reading != OTHER_CODE)
			*EXG_PUSH(clauses) = (struct clause){
				line, (size_t)(text - code), length,
				reading == UNTRIED ? add_to_probe(clauses, text, length) : 0,
				reading};
		if (reading == PROSE)
			return;
		if (reading == OTHER_CODE && is_assignment(text))
			add_to_probe(clauses, text, length);
		exg_dialect_follow(dialect, text);
		note_definitions(clauses, text, length);
		text = exg_skip_blanks(text + length + (text[length] == ';'));
	}
}

/* A word, then a register or an address, and a comma. */
static bool has_instructions_shape(const char *text, size_t length)
{
	const char *operand = exg_skip_blanks(text + exg_word_length(text));
	size_t word = exg_word_length(operand);

	return memchr(text, ',', length) &&
	       (*operand == '[' || exg_first_word_in(exg_skip_blanks(operand + word), "ptr") ||
	        (exg_is_register_word(operand, word) && *exg_skip_blanks(operand + word) == ','));
}

/* "loop counter" would assemble, if there were such a label. */
static bool is_loop_without_label(const struct clauses *clauses, const char *text)
{
	const char *operand = exg_skip_blanks(text + exg_word_length(text));

	return exg_first_word_in(text, "loop") && isalpha((unsigned char)*operand) &&
	       !names_one_of(&clauses->labels, operand);
}

static void try_clauses(struct clauses *clauses, struct exg_target *target)
{
	EXG_AUTOFREE enum clause_reading *readings =
		exg_alloc(clauses->probe_lines + 2, sizeof *readings);
	EXG_SCOPED(assembly) assembly = {0};

	if (exg_guard_try(target, &clauses->probe, true).verdict == EXG_GUARD_PASSED)
		exg_text_assemble(target, &clauses->probe, true, &assembly);
	EXG_EACH (statement, &assembly.statements)
		if (statement->line <= clauses->probe_lines && readings[statement->line] != PROSE)
			readings[statement->line] =
				statement->kind == EXG_STATEMENT_INSTRUCTION ? INSTRUCTION : PROSE;
	EXG_EACH (clause, clauses) {
		const char *text = text_of(clauses, clause);

		/* If LLVM crashed, the clause stays, and the real attempt names its line. */
		if (!clause->probe_line || assembly.statements.count == 0)
			continue;
		if (readings[clause->probe_line] == INSTRUCTION &&
		    !is_loop_without_label(clauses, text))
			clause->reading = INSTRUCTION;
		else
			clause->reading =
				has_instructions_shape(text, clause->length) ? FAULTY : PROSE;
	}
}

static void warn(const struct clauses *clauses, const struct clause *clause)
{
	EXG_AUTOFREE char *text = exg_strndup(text_of(clauses, clause), clause->length);
	const struct exg_origin at = exg_source_origin(clauses->source, clause->line);

	exg_warn("%s:%lu: '%.80s' is taken as an instruction, though other semicolons begin "
	         "comments; write # for a comment",
	         at.file, at.line, exg_trim(text));
}

/* In a text without prose, a faulty instruction must not vanish as a comment. */
static void cut_comments(const struct clauses *clauses, size_t *lengths)
{
	bool has_prose = false;
	unsigned warnings = 0;

	for (size_t i = 0; i < clauses->count; i++)
		has_prose |= clauses->items[i].reading == PROSE;
	for (size_t i = 0; has_prose && i < clauses->count; i++) {
		const struct clause *clause = &clauses->items[i];

		if (clause->offset >= lengths[clause->line])
			continue;
		if (clause->reading == PROSE || clause->reading == FAULTY)
			lengths[clause->line] = clause->offset;
		else if (warnings++ < MOST_WARNINGS)
			warn(clauses, clause);
	}
}

size_t *exg_code_lengths(struct exg_target *target, const struct exg_source *source, bool intel)
{
	size_t *lengths = exg_alloc(source->count, sizeof *lengths);
	struct clauses clauses = {.source = source};
	struct exg_dialect dialect = {.intel = intel};

	for (size_t line = 0; line < source->count; line++) {
		lengths[line] = strlen(exg_source_code(source, line));
		find_clauses(&clauses, line, &dialect);
	}
	if (clauses.count && clauses.probe_lines)
		try_clauses(&clauses, target);
	cut_comments(&clauses, lengths);
	free(clauses.items);
	exg_map_free(&clauses.macros);
	exg_map_free(&clauses.labels);
	exg_buffer_free(&clauses.probe);
	return lengths;
}
