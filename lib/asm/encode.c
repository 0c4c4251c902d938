#include "asm/encode.h"

static const exg_column columns[] = {
	EXG_COL_OPCODE,  EXG_COL_NAME,      EXG_COL_MODE,        EXG_COL_SRC,
	EXG_COL_DST,     EXG_COL_VARIANT,   EXG_COL_CONFIG,      EXG_COL_STATUS,
	EXG_COL_REASON,  EXG_COL_NOTE,      EXG_COL_SCHED_CLASS, EXG_COL_OPCODE_INDEX,
	EXG_COL_FORM,    EXG_COL_ASM,       EXG_COL_HEX,         EXG_COL_INSTS,
	EXG_COL_SIZES,   EXG_COL_COUNT,     EXG_COL_BREAKERS,    EXG_COL_BOUND,
	EXG_COL_HELPERS, EXG_COL_CUT,       EXG_COL_NEEDS,       EXG_COL_USES,
	EXG_COL_REGS,    EXG_COL_MEMORY,    EXG_COL_FIXUPS,      EXG_COL_ADDRESS,
	EXG_COL_REST,    EXG_COL_NEEDED_BY, EXG_COL_COUNTER,     EXG_COL_STRIDE,
	EXG_COL_DATA,    EXG_COL_FUNCTION,  EXG_COL_WEIGHT,      EXG_COL_LLVM,
};
/* The first and the last columns say which snippet a row is, so an error row keeps those. */
enum { FIRST_KEPT = 7, LAST_KEPT = 3 };

static const char *const cause_words[] = {
	[EXG_BAD_SYNTAX] = "syntax",    [EXG_BAD_ANNOTATION] = "annotation",
	[EXG_PAST_LIMIT] = "limit",     [EXG_CONTROL_FLOW] = "control-flow",
	[EXG_NO_ENCODING] = "encoding",
};

void exg_encoder_free(struct exg_encoder *encoder)
{
	EXG_EACH_OF (column, columns)
		exg_buffer_free(&encoder->cells[*column]);
	exg_program_free(&encoder->side);
	exg_asm_body_free(&encoder->body);
	exg_flow_index_clear(&encoder->flow);
	free(encoder->callees.items);
	exg_buffer_free(&encoder->scratch);
	exg_row_free(encoder->row);
}

static void set(struct exg_encoder *encoder, exg_column column, const char *text)
{
	exg_buffer_clear(&encoder->cells[column]);
	if (*text)
		exg_buffer_puts(&encoder->cells[column], text);
}

static void list_pieces(struct exg_buffer *cells, const struct exg_asm_body *body)
{
	size_t size = 0;

	for (size_t i = 0; i < body->count; i++) {
		const struct exg_program *program = body->items[i].program;
		const struct exg_asm_piece *piece = body->items[i].piece;
		const unsigned char *bytes = exg_program_bytes(program, piece->position);
		struct exg_buffer *text = &cells[EXG_COL_ASM];

		exg_buffer_put_item(text, size ? " " : "; ",
		                    exg_program_text(program, piece->text));
		if (!piece->text && piece->size > 2 &&
		    memcmp(bytes, bytes + 1, piece->size - 1) == 0)
			exg_buffer_printf(text, ".fill %zu, 1, 0x%02x", piece->size, bytes[0]);
		else if (!piece->text)
			exg_put_byte_directive(bytes, piece->size, text);
		size += piece->size;
		if (piece->kind == EXG_PIECE_PREFIX && i + 1 < body->count)
			continue;
		exg_buffer_join(&cells[EXG_COL_SIZES], " ", "%zu", size);
		size = 0;
		if (piece->kind == EXG_PIECE_INSTRUCTION) {
			exg_buffer_put_item(&cells[EXG_COL_INSTS], "; ",
			                    exg_program_text(program, piece->exact));
		}
	}
}

static void name_opcode(struct exg_encoder *encoder, unsigned opcode)
{
	set(encoder, EXG_COL_OPCODE, exg_opcode_name(opcode));
	exg_buffer_printf(&encoder->cells[EXG_COL_OPCODE_INDEX], "%u", opcode);
}

static void describe(struct exg_encoder *encoder, const struct exg_inst *inst)
{
	struct exg_target *target = encoder->side.target;
	unsigned sched_class = exg_sched_class_resolve(target, inst);

	name_opcode(encoder, inst->opcode);
	if (sched_class)
		exg_sched_class_name(target, sched_class, &encoder->cells[EXG_COL_SCHED_CLASS]);
}

static void describe_written(struct exg_encoder *encoder)
{
	bool described = false, touches_memory = false;

	for (size_t i = 0; i < encoder->body.count; i++) {
		const struct exg_asm_piece *piece = encoder->body.items[i].piece;

		if (!described && piece->kind == EXG_PIECE_INSTRUCTION) {
			describe(encoder, &piece->instruction.mc);
			described = true;
		}
		touches_memory |= exg_touches_memory(piece);
	}
	set(encoder, EXG_COL_FORM, touches_memory ? "mem" : "reg");
	if (encoder->cells[EXG_COL_COUNT].length == 0)
		set(encoder, EXG_COL_COUNT, "1");
}

static bool describe_generated(struct exg_encoder *encoder)
{
	const struct exg_excerpt code = encoder->code;
	const char *name = encoder->cells[EXG_COL_OPCODE].data;
	const struct exg_asm_piece *pieces = code.program->items, *tested = NULL;
	struct exg_error unknown;
	size_t count = 0;
	unsigned opcode;

	if (!exg_opcode_find(name, &opcode) && !exg_opcode_unknown(name, &unknown))
		return exg_refuse(code.failure, EXG_NO_ENCODING, code.source->at, "%s",
		                  unknown.text);
	for (size_t i = code.span->first; i < code.span->closing; i++)
		if (pieces[i].exact && pieces[i].instruction.mc.opcode == opcode && count++ == 0)
			tested = &pieces[i];
	/* Without this check, another instruction would be measured under this opcode's name. */
	if (!tested)
		return exg_excerpt_fail(
			code, &pieces[code.span->first], EXG_NO_ENCODING,
			"no line of the snippet is %s, and the first is %.120s; correct "
			"opcode= in its header",
			exg_opcode_name(opcode),
			exg_program_text(code.program, pieces[code.span->first].exact));
	describe(encoder, &tested->instruction.mc);
	/* LLVM lists no such read for an instruction that only leaves some flags alone. */
	if (exg_equal(exg_buffer_text(&encoder->cells[EXG_COL_SRC]), "flags"))
		encoder->body.uses |= EXG_USES_FLAGS;
	set(encoder, EXG_COL_FORM, exg_touches_memory(tested) ? "mem" : "reg");
	if (encoder->cells[EXG_COL_COUNT].length == 0)
		exg_buffer_printf(&encoder->cells[EXG_COL_COUNT], "%zu", count);
	return true;
}

static bool assemble_side(struct exg_encoder *encoder, const struct exg_side_code *side)
{
	char *rest = exg_buffer_set(&encoder->scratch, "%s", side->text);

	exg_program_clear(&encoder->side);
	for (char *text; (text = strsep(&rest, ";"));) {
		text = exg_trim(text);
		if (*text && (!exg_lines_add(encoder->lines, text, 0, &encoder->side) ||
		              encoder->side.bytes.length > EXG_JOB_CODE_BYTES))
			return exg_refuse(encoder->code.failure, EXG_BAD_ANNOTATION, side->at,
			                  "cannot encode '%.120s'; give plain AT&T instructions, "
			                  "with no labels",
			                  text);
	}
	return encoder->side.count || exg_refuse(encoder->code.failure, EXG_BAD_ANNOTATION,
	                                         side->at, "the annotation has no instructions");
}

static bool add_side(struct exg_encoder *encoder, const struct exg_side_code *side)
{
	const struct exg_buffer *bytes = &encoder->side.bytes;

	if (!assemble_side(encoder, side))
		return false;
	if (side->annotation == EXG_HELPER) {
		exg_helpers_add(&encoder->cells[EXG_COL_HELPERS], side->unit, side->links,
		                side->times, bytes->data, bytes->length);
		return true;
	}
	for (size_t i = 0; i < encoder->side.count; i++)
		encoder->body.uses |= encoder->side.items[i].uses;
	exg_buffer_put_hex(
		&encoder->cells[side->annotation == EXG_CUT ? EXG_COL_CUT : EXG_COL_REST],
		bytes->data, bytes->length);
	return true;
}

/* exg-gen's branches stay within the body, unless someone has edited a label away. */
static bool check_labels(struct exg_excerpt code)
{
	for (size_t i = code.span->first; i < code.span->closing; i++) {
		const struct exg_asm_piece *piece = &code.program->items[i];

		if (piece->symbolic && piece->target == EXG_NOWHERE && exg_is_direct(piece))
			return exg_excerpt_fail(
				code, piece, EXG_CONTROL_FLOW,
				"'%.120s' goes to outside code; define its label in the snippet",
				exg_source_code(code.source, piece->line));
	}
	return true;
}

static bool add_values(struct exg_encoder *encoder, bool generated)
{
	const struct exg_asm_span *span = encoder->code.span;
	const struct exg_snippet_setup *setup = encoder->setup;
	struct exg_buffer *cells = encoder->cells;
	EXG_SCOPED(named_data) data =
		exg_data_start(encoder->code, &cells[EXG_COL_FIXUPS], &cells[EXG_COL_MEMORY]);

	set(encoder, EXG_COL_MEMORY, exg_buffer_text(&setup->memory));
	set(encoder, EXG_COL_ADDRESS, exg_buffer_text(&setup->address));
	if (generated) {
		exg_initial_values_write(&setup->registers, &cells[EXG_COL_REGS]);
		return exg_data_place(&data, &encoder->body);
	}

	struct exg_initial_values registers = setup->registers;

	if (exg_span_is_loop(encoder->code.program, span) && span->lead_in < span->first)
		exg_constants_find(&data, &encoder->flow, &registers);
	if (exg_scalars_define(&encoder->body, &registers))
		exg_asm_body_note(&encoder->body, "upper lanes of scalars assumed to be zero");
	exg_initial_values_write(&registers, &cells[EXG_COL_REGS]);
	return exg_data_place(&data, &encoder->body);
}

static void add_code(struct exg_encoder *encoder)
{
	struct exg_buffer *cells = encoder->cells;
	struct exg_asm_body *body = &encoder->body;
	const bool generated = cells[EXG_COL_OPCODE].length;

	if (!exg_asm_body_copy(body, encoder->code) ||
	    !(generated ? check_labels(encoder->code) && describe_generated(encoder)
	                : exg_encode_written(encoder)))
		return;
	if (!generated)
		describe_written(encoder);
	EXG_EACH (code, &encoder->setup->side_codes)
		if (!add_side(encoder, code))
			return;
	list_pieces(cells, body);
	exg_buffer_put_hex(&cells[EXG_COL_HEX], body->bytes.data, body->bytes.length);
	exg_uses_add(&cells[EXG_COL_USES], body->uses);
	if (add_values(encoder, generated) && body->note.length)
		exg_buffer_put_item(&cells[EXG_COL_NOTE], "; ", body->note.data);
}

const struct exg_row *exg_encode(struct exg_encoder *encoder, const struct exg_row *header)
{
	const struct exg_asm_failure *failure = encoder->code.failure;
	struct exg_buffer *cells = encoder->cells;
	unsigned opcode;

	EXG_EACH_OF (column, columns)
		set(encoder, *column, exg_row_get(header, *column));
	set(encoder, EXG_COL_LLVM, EXG_LLVM_VERSION);
	if (!exg_snippet_header_skips(header)) {
		set(encoder, EXG_COL_STATUS, "ok");
		if (failure->cause == EXG_NO_FAILURE)
			add_code(encoder);
	}
	if (failure->cause != EXG_NO_FAILURE) {
		for (size_t i = FIRST_KEPT; i < EXG_COUNT(columns) - LAST_KEPT; i++)
			set(encoder, columns[i], "");
		set(encoder, EXG_COL_STATUS, "error");
		exg_buffer_printf(&encoder->cells[EXG_COL_REASON], "%s: %s",
		                  cause_words[failure->cause], failure->error.text);
	}
	/* A row that has no code still says which opcode it stands for, if this LLVM knows it. */
	if (cells[EXG_COL_OPCODE].length && !cells[EXG_COL_OPCODE_INDEX].length &&
	    exg_opcode_find(cells[EXG_COL_OPCODE].data, &opcode))
		name_opcode(encoder, opcode);
	exg_row_reset(encoder->row, encoder->code.source->at);
	EXG_EACH_OF (column, columns)
		exg_row_append(encoder->row, *column, exg_buffer_text(&cells[*column]),
		               cells[*column].length);
	return encoder->row;
}
