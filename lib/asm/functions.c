#include "asm/program.h"

/* gcc's and clang's .L3, icc's ..B1.2 and MSVC's $LL4@sum. */
static bool is_local(const struct exg_program *program, const struct exg_asm_label *label)
{
	const char *name = exg_program_name(program, label->name);

	return *name == '.' || *name == '$';
}

static bool has_compilers_labels(const struct exg_program *program)
{
	EXG_EACH (label, &program->labels)
		if (is_local(program, label) &&
		    !strstr(exg_program_name(program, label->name), ".Ltmp"))
			return true;
	return false;
}

/* Where the directives were filtered out, as web tools do, a function is a label that is not
 * local and that no code runs into. After a jump, only a compiler's own labels tell. */
static bool starts_function(const struct exg_program *program, const struct exg_asm_label *label,
                            size_t first, size_t at, bool compilers_labels)
{
	size_t last = exg_program_last_code(program, first, at);
	const struct exg_asm_piece *before = &program->items[last];

	if (label->function || is_local(program, label))
		return label->function;
	return last == at || exg_flow_of(before) == EXG_RETURN ||
	       (compilers_labels && (exg_flow_of(before) == EXG_JUMP || before->written_as_data));
}

static void end_function(struct exg_program *program, size_t symbol, size_t first, size_t end)
{
	const struct exg_asm_piece *pieces = program->items;

	if (first < end)
		*EXG_PUSH(&program->functions) = (struct exg_asm_function){
			.symbol = symbol,
			.section = pieces[first].section,
			.position = pieces[first].position,
			.size = exg_piece_end(&pieces[end - 1]) - pieces[first].position,
			.first = first,
			.end = end,
		};
}

static bool returns_to_outside(const struct exg_program *program,
                               const struct exg_asm_function *function)
{
	size_t last = exg_program_last_code(program, function->first, function->end);

	if (!function->symbol || last == function->end ||
	    exg_flow_of(&program->items[last]) != EXG_RETURN)
		return false;
	for (size_t i = 0; i < program->count; i++)
		if (exg_flow_of(&program->items[i]) == EXG_CALL &&
		    program->items[i].destination - function->position < function->size)
			return false;
	return true;
}

/* A return that no call within explains is a function's. */
static bool looks_compiled(const struct exg_program *program)
{
	enum { MOST_FUNCTIONS_TRIED = 64 };
	bool returns = false, calls = false;

	EXG_EACH (piece, program) {
		returns |= exg_flow_of(piece) == EXG_RETURN;
		calls |= exg_flow_of(piece) == EXG_CALL && piece->destination != EXG_NOWHERE;
	}
	for (size_t i = 0; calls && i < program->functions.count; i++)
		if (i == MOST_FUNCTIONS_TRIED ||
		    returns_to_outside(program, &program->functions.items[i]))
			return true;
	return returns && !calls;
}

void exg_functions_find(struct exg_program *program)
{
	const struct exg_asm_label *labels = program->labels.items;
	bool compilers_labels = has_compilers_labels(program);
	size_t next = 0;

	for (size_t top = 0, end; top < program->count; top = end) {
		size_t section = program->items[top].section, first = top, symbol = 0;

		end = exg_program_section_end(program, top);
		for (; next < program->labels.count && labels[next].section <= section; next++) {
			const struct exg_asm_label *label = &labels[next];
			size_t at = exg_program_find(program, top, end, label->position);

			if (label->section != section || at == end || (symbol && at == first) ||
			    !starts_function(program, label, top, at, compilers_labels))
				continue;
			end_function(program, symbol, first, at);
			symbol = label->name;
			first = at;
		}
		end_function(program, symbol, first, end);
	}
	program->compiled = program->compiled || looks_compiled(program);
}

static void select_by(struct exg_program *program, struct exg_function_filter *filter,
                      const struct exg_asm_label *label)
{
	struct exg_asm_function *function = exg_program_function_at(program, label->position);

	if (!function || !function->symbol || function->position != label->position ||
	    function->section != label->section)
		return;
	for (size_t i = 0; i < filter->count; i++) {
		if (!exg_function_is(exg_program_name(program, label->name), filter->names[i]))
			continue;
		filter->found[i] = function->selected = true;
		function->symbol = label->name;
	}
}

const char *exg_functions_missing(const struct exg_function_filter *filter)
{
	for (size_t i = 0; i < filter->count; i++)
		if (!filter->found[i])
			return filter->names[i];
	return NULL;
}

static void look_for_near_misses(const struct exg_program *program,
                                 struct exg_function_filter *filter)
{
	struct exg_suggestions nearest = {.typed = exg_functions_missing(filter)};
	EXG_SCOPED(buffer) names = {0};

	for (size_t i = 0; nearest.typed && i < program->functions.count; i++) {
		exg_function_name(exg_program_name(program, program->functions.items[i].symbol),
		                  &names);
		exg_buffer_putc(&names, '\0');
	}
	for (size_t at = 0; at < names.length; at += strlen(names.data + at) + 1)
		if (names.data[at])
			exg_suggest(&nearest, names.data + at);
	const bool stripped = program->form == EXG_FROM_BINARY && program->object.stripped;

	if (nearest.count || stripped || !nearest.typed)
		exg_buffer_clear(&filter->advice);
	if (nearest.count)
		exg_buffer_puts(&filter->advice, exg_suggestions_text(&nearest));
	if (stripped && nearest.typed)
		exg_buffer_printf(&filter->advice,
		                  "%s the file is stripped, and no debug file was found for it",
		                  nearest.count ? " Also," : ";");
}

void exg_functions_select(struct exg_program *program, struct exg_function_filter *filter)
{
	EXG_EACH (function, &program->functions)
		function->selected = filter->count == 0;
	for (size_t i = 0; filter->count && i < program->labels.count; i++)
		select_by(program, filter, &program->labels.items[i]);
	look_for_near_misses(program, filter);
}
