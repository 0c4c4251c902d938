#include "asm/text.h"

enum { MOST_KNOWN = 4096 };

void exg_lines_free(struct exg_lines *lines)
{
	exg_map_free(&lines->texts);
	exg_program_free(&lines->known);
	exg_buffer_free(&lines->printed);
}

static bool assemble_and_remember(struct exg_lines *lines, const char *text, size_t length)
{
	struct exg_program *known = &lines->known;
	struct exg_inst inst;

	if (known->count == MOST_KNOWN) {
		exg_map_free(&lines->texts);
		exg_program_clear(known);
	}

	struct exg_asm_place place = {.position = known->bytes.length};

	if (!exg_text_parse(text, &inst) || !exg_inst_encode(known->target, &inst, &known->bytes))
		return false;
	place.size = known->bytes.length - place.position;
	/* exg-gen writes what LLVM prints, so printing it again would only cost time. */
	exg_program_add_inst(known, &inst, text, place);
	exg_map_add(&lines->texts, text, length);
	return true;
}

bool exg_lines_add(struct exg_lines *lines, const char *text, size_t line,
                   struct exg_program *program)
{
	size_t length = strlen(text), index;

	if (!exg_map_find(&lines->texts, text, length, &index)) {
		if (!assemble_and_remember(lines, text, length))
			return false;
		index = lines->known.count - 1;
	}
	exg_program_copy(program, &lines->known, index, line);
	return true;
}

static bool spells_bytes(const char *code, const char *bytes, size_t size)
{
	if (!exg_starts_with(code, ".byte"))
		return false;
	code += strlen(".byte");
	for (size_t i = 0; i < size; i++) {
		char *end;

		if (strtoul(code, &end, 0) != (unsigned char)bytes[i] || end == code)
			return false;
		code = end + strspn(end, ", \t");
	}
	return *code == '\0';
}

static bool means_the_same(struct exg_target *target, const char *code, const char *printed)
{
	struct exg_inst inst;

	return exg_text_parse(printed, &inst) && exg_text_parses_as(target, code, &inst);
}

bool exg_lines_exact(struct exg_lines *lines, const struct exg_source *source, size_t line,
                     struct exg_inst *inst, struct exg_buffer *bytes,
                     struct exg_asm_failure *failure)
{
	const char *code = exg_source_code(source, line),
		   *exact = exg_source_arguments(source, line);
	struct exg_origin at = exg_source_origin(source, line);
	struct exg_target *target = lines->known.target;
	struct exg_buffer *printed = &lines->printed;
	size_t start = bytes->length;
	enum exg_exact_result parsed = exg_exact_parse(exact, strlen(exact), inst, &failure->error);

	/* A name that this LLVM lacks may well be another's. */
	if (parsed != EXG_EXACT_OK)
		return exg_refuse(failure,
		                  parsed == EXG_EXACT_UNKNOWN_NAME ? EXG_NO_ENCODING
		                                                   : EXG_BAD_ANNOTATION,
		                  at, "EXG-INST: %s", failure->error.text);
	if (!exg_inst_encode(target, inst, bytes))
		return exg_refuse(failure, EXG_NO_ENCODING, at,
		                  "EXG-INST: %s cannot be encoded with these operands; restore "
		                  "them, or remove the comment",
		                  exg_opcode_name(inst->opcode));
	exg_buffer_clear(printed);
	exg_inst_print(target, inst, printed);
	if (exg_equal(code, exg_buffer_text(printed)) ||
	    spells_bytes(code, bytes->data + start, bytes->length - start) ||
	    means_the_same(target, code, exg_buffer_text(printed)))
		return true;
	return exg_refuse(failure, EXG_BAD_ANNOTATION, at,
	                  "the text no longer matches its EXG-INST comment, which is '%s'; change "
	                  "both, or remove the comment",
	                  exg_buffer_text(printed));
}

static bool add_exact(struct exg_lines *lines, const struct exg_source *source, size_t line,
                      struct exg_program *program, struct exg_asm_failure *failure)
{
	struct exg_asm_place place = {.position = program->bytes.length, .line = line};
	struct exg_inst inst;

	if (!exg_lines_exact(lines, source, line, &inst, &program->bytes, failure))
		return false;
	place.size = program->bytes.length - place.position;
	exg_program_add_inst(program, &inst, exg_buffer_text(&lines->printed), place);
	return true;
}

bool exg_lines_assemble(struct exg_lines *lines, const struct exg_source *source,
                        struct exg_program *program, struct exg_asm_failure *failure)
{
	for (size_t line = 0; line < source->count; line++) {
		const char *code = exg_source_code(source, line);

		if (source->items[line].annotation == EXG_EXACT) {
			if (!add_exact(lines, source, line, program, failure))
				return false;
		} else if (*code && !exg_lines_add(lines, code, line, program)) {
			return false;
		}
		/* The snippet will be refused as too long, so the other lines do not matter. */
		if (program->bytes.length > EXG_JOB_CODE_BYTES)
			break;
	}
	return true;
}
