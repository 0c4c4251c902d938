#include "asm/program.h"

#include <elf.h>

enum { GOT_CALL_BYTES = 6 };
size_t exg_program_position_in(const struct exg_program *program, size_t section, uint64_t offset)
{
	const struct exg_object_section *holder =
		section ? &program->object.sections.items[section] : NULL;

	return holder && holder->has_bytes && offset < holder->size ? holder->position + offset
	                                                            : EXG_NOWHERE;
}

size_t exg_program_position_of(const struct exg_program *program, uint64_t linked_address)
{
	size_t section = exg_object_section_at(&program->object, linked_address);

	return exg_program_position_in(
		program, section, linked_address - program->object.sections.items[section].address);
}

uint64_t exg_program_linked_target(const struct exg_program *program,
                                   const struct exg_asm_piece *piece)
{
	const struct exg_object_section *own = &program->object.sections.items[piece->section];

	return own->address + (exg_piece_end(piece) - own->position) +
	       (uint64_t)piece->instruction.mc.operands[piece->relative].value;
}

void exg_program_resolve(const struct exg_program *program, struct exg_asm_piece *piece)
{
	const struct exg_object *object = &program->object;
	const struct exg_object_section *own = &object->sections.items[piece->section];
	size_t end = exg_piece_end(piece), section = piece->section;
	const struct exg_relocation *link = exg_object_relocation(object, piece->position, end);
	uint64_t offset = exg_program_linked_target(program, piece) - own->address;

	if (link) {
		section = object->symbols.items[link->symbol].section;
		offset = object->symbols.items[link->symbol].offset + (uint64_t)link->addend +
		         (end - link->position);
	}
	piece->target = section == piece->section && offset <= own->size ? own->position + offset
	                                                                 : EXG_NOWHERE;
	piece->destination = object->linked && !link
	                             ? exg_program_position_of(program, own->address + offset)
	                             : exg_program_position_in(program, section, offset);
}

bool exg_decode_whole(struct exg_target *target, const unsigned char *bytes, size_t size,
                      struct exg_inst *inst)
{
	for (;;) {
		size_t taken = exg_inst_decode(target, bytes, size, inst, NULL);

		if (taken == 0 || taken == size ||
		    !(exg_opcode_get(inst->opcode)->traits & EXG_PREFIX))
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

/* The function that a slot of the GOT will hold, or EXG_NOWHERE. */
static size_t function_in_slot(const struct exg_program *program, struct exg_asm_place call)
{
	const struct exg_object *object = &program->object;
	const struct exg_object_section *own = &object->sections.items[call.section];
	const size_t end = call.position + GOT_CALL_BYTES;
	const struct exg_relocation *link = exg_object_relocation(object, call.position, end);

	if (object->linked) {
		int32_t distance;

		memcpy(&distance, exg_program_bytes(program, end - sizeof distance),
		       sizeof distance);

		const uint64_t address =
			own->address + (end - own->position) + (uint64_t)(int64_t)distance;
		const size_t slot = exg_program_position_of(program, address);

		if (!exg_starts_with(
			    object->sections.items[exg_object_section_at(object, address)].name,
			    ".got"))
			return EXG_NOWHERE;
		link = exg_object_relocation(object, slot, slot + 1);
		if (link && link->type == R_X86_64_RELATIVE)
			return exg_program_position_of(program, (uint64_t)link->addend);
	} else if (link && link->type != R_X86_64_GOTPCREL && link->type != R_X86_64_GOTPCRELX) {
		return EXG_NOWHERE;
	}
	if (!link)
		return EXG_NOWHERE;

	const struct exg_object_symbol *symbol = &object->symbols.items[link->symbol];

	if (!object->sections.items[symbol->section].code ||
	    (object->linked && symbol->kind != EXG_SYMBOL_FUNCTION))
		return EXG_NOWHERE;
	return exg_program_position_in(program, symbol->section, symbol->offset);
}

void exg_program_relax_call(struct exg_program *program, struct exg_asm_place place)
{
	static const unsigned char through_got[] = {0xff, 0x15}, direct[] = {0x67, 0xe8};
	const struct exg_object *object = &program->object;
	char *bytes = program->bytes.data + place.position;
	size_t callee;

	if (place.size < GOT_CALL_BYTES || memcmp(bytes, through_got, sizeof through_got) != 0 ||
	    (callee = function_in_slot(program, place)) == EXG_NOWHERE)
		return;
	memcpy(bytes, direct, sizeof direct);
	if (object->linked) {
		/* Code lies in memory as it does in the file. */
		const int32_t distance = (int32_t)(callee - (place.position + GOT_CALL_BYTES));

		memcpy(bytes + sizeof direct, &distance, sizeof distance);
	}
}
