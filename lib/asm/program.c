#include "asm/program.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "x86/exact.h"

void exg_program_clear(struct exg_program *program)
{
	exg_buffer_clear(&program->bytes);
	exg_buffer_clear(&program->texts);
	exg_object_clear(&program->object);
	program->count = program->labels.count = 0;
	program->compiled = false;
}

void exg_program_free(struct exg_program *program)
{
	exg_buffer_free(&program->bytes);
	exg_buffer_free(&program->texts);
	free(program->items);
	free(program->labels.items);
	free(program->object.relocations.items);
}

const unsigned char *exg_program_bytes(const struct exg_program *program, size_t position)
{
	return (const unsigned char *)exg_buffer_text(&program->bytes) + position;
}

const char *exg_program_text(const struct exg_program *program, size_t text)
{
	return exg_buffer_text(&program->texts) + text;
}

/* Ends the text before, so that offset 0 is always the empty one. */
static size_t start_text(struct exg_program *program)
{
	exg_buffer_putc(&program->texts, '\0');
	return program->texts.length;
}

size_t exg_program_store(struct exg_program *program, const char *text)
{
	size_t offset = start_text(program);

	exg_buffer_puts(&program->texts, text);
	return offset;
}

size_t exg_program_find(const struct exg_program *program, size_t first, size_t end,
                        size_t position)
{
	while (first < end) {
		size_t middle = (first + end) / 2;

		if (program->items[middle].position < position)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

struct exg_asm_piece *exg_program_add(struct exg_program *program, enum exg_piece_kind kind,
                                      struct exg_asm_place place)
{
	struct exg_asm_piece *piece = EXG_PUSH(program);

	*piece = (struct exg_asm_piece){
		.kind = kind,
		.position = place.position,
		.size = place.size,
		.section = place.section,
		.line = place.line,
		.target = EXG_NOWHERE,
		.relative = -1,
		.uses = kind == EXG_PIECE_UNDECODED ? exg_uses_unknown() : 0,
	};
	return piece;
}

static bool is_prefix(unsigned opcode)
{
	return exg_ends_with(exg_opcode_name(opcode), "_PREFIX");
}

static bool is_instruction_pointer(int64_t reg)
{
	const char *name = exg_register_name((unsigned)reg);

	return exg_equal(name, "RIP") || exg_equal(name, "EIP");
}

static void find_flow(struct exg_asm_piece *piece, const struct exg_opcode_info *info)
{
	const struct exg_operand *operands = piece->inst.operands;

	for (unsigned i = 0; i < info->operand_count; i++) {
		if (info->operands[i].role != EXG_ROLE_BRANCH_TARGET)
			continue;
		piece->relative = (int)i;
		piece->target = piece->position + piece->size + (size_t)operands[i].value;
		if (info->call)
			piece->flow = EXG_CALL;
		else
			piece->flow = info->conditional_branch ? EXG_BRANCH : EXG_JUMP;
		return;
	}
	if (info->call || info->indirect_branch)
		piece->flow = EXG_INDIRECT;
	else if (info->returns)
		piece->flow = EXG_RETURN;
	if (info->memory_operand >= 0 &&
	    is_instruction_pointer(operands[info->memory_operand + EXG_MEM_BASE].value))
		piece->relative = info->memory_operand + EXG_MEM_DISP;
}

struct exg_asm_piece *exg_program_add_inst(struct exg_program *program, const struct exg_inst *inst,
                                           const char *text, struct exg_asm_place place)
{
	struct exg_asm_piece *piece = exg_program_add(
		program, is_prefix(inst->opcode) ? EXG_PIECE_PREFIX : EXG_PIECE_INSTRUCTION, place);
	struct exg_opcode_info info;

	exg_opcode_describe(inst->opcode, &info);
	piece->inst = *inst;
	piece->uses = exg_uses_of(inst, &info);
	piece->touches_memory = info.may_load || info.may_store;
	find_flow(piece, &info);
	piece->text = exg_program_store(program, text ? text : "");
	if (!text)
		exg_inst_print(program->target, inst, &program->texts);
	piece->exact = start_text(program);
	exg_exact_write(inst, &program->texts);
	return piece;
}

/* Such bytes would swallow the start of whatever runs after them. */
static bool is_cut_short(struct exg_target *target, const unsigned char *bytes, size_t size)
{
	static const unsigned char guesses[] = {0x00, 0x58, 0xc1, 0xf1};
	unsigned char longer[EXG_MAX_INST_BYTES];
	struct exg_inst inst;

	for (size_t i = 0; size < sizeof longer && i < sizeof guesses; i++) {
		memset(longer, guesses[i], sizeof longer);
		memcpy(longer, bytes, size);
		if (exg_inst_decode(target, longer, sizeof longer, &inst, NULL) > size)
			return true;
	}
	return false;
}

struct exg_asm_piece *exg_program_decode(struct exg_program *program, struct exg_asm_place place)
{
	const unsigned char *bytes = exg_program_bytes(program, place.position);
	struct exg_asm_piece *piece;
	struct exg_inst inst;
	size_t size = exg_inst_decode(program->target, bytes, place.size, &inst, NULL);

	if (size) {
		place.size = size;
		piece = exg_program_add_inst(program, &inst, NULL, place);
	} else if (is_cut_short(program->target, bytes, place.size)) {
		piece = exg_program_add(program, EXG_PIECE_ERROR, place);
		piece->text =
			exg_program_store(program, "the last instruction's bytes are cut short");
	} else {
		piece = exg_program_add(program, EXG_PIECE_UNDECODED, place);
	}
	piece->written_as_data = true;
	return piece;
}

void exg_program_copy(struct exg_program *program, const struct exg_program *from, size_t index,
                      size_t line)
{
	const struct exg_asm_piece *original = &from->items[index];
	struct exg_asm_piece *piece = EXG_PUSH(program);
	/* The two texts lie side by side. */
	size_t gap = original->exact - original->text;

	*piece = *original;
	piece->line = line;
	piece->position = program->bytes.length;
	piece->text = start_text(program);
	piece->exact = piece->text + gap;
	exg_buffer_add(&program->texts, exg_program_text(from, original->text),
	               gap + strlen(exg_program_text(from, original->exact)));
	exg_buffer_add(&program->bytes, exg_program_bytes(from, original->position), piece->size);
}

bool exg_decode_whole(struct exg_target *target, const unsigned char *bytes, size_t size,
                      struct exg_inst *inst)
{
	for (;;) {
		size_t taken = exg_inst_decode(target, bytes, size, inst, NULL);

		if (taken == 0 || taken == size || !is_prefix(inst->opcode))
			return taken && taken == size;
		bytes += taken;
		size -= taken;
	}
}

/* LLVM does not say where an operand lies: it is in the bytes that change it and nothing else. */
struct exg_asm_field exg_relative_field(const struct exg_program *program,
                                        const struct exg_asm_piece *piece)
{
	unsigned char bytes[EXG_MAX_INST_BYTES];
	struct exg_asm_field field = {0, 0};
	struct exg_inst before, after;

	if (piece->size > sizeof bytes)
		return field;
	memcpy(bytes, exg_program_bytes(program, piece->position), piece->size);
	if (!exg_decode_whole(program->target, bytes, piece->size, &before))
		return field;
	for (size_t at = piece->size; at-- > 0 && field.size < sizeof(int32_t);) {
		bytes[at] ^= 0xff;

		bool inside = exg_decode_whole(program->target, bytes, piece->size, &after) &&
		              after.opcode == before.opcode &&
		              after.operands[piece->relative].value !=
		                      before.operands[piece->relative].value;

		bytes[at] ^= 0xff;
		if (inside)
			field = (struct exg_asm_field){at, field.size + 1};
		else if (field.size)
			break;
	}
	return field;
}
