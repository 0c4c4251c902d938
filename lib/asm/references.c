#include "asm/program.h"

#include <elf.h>

static const struct link_type {
	unsigned type, size;
	enum exg_meaning meaning;
} link_types[] = {
	{R_X86_64_64, 8, EXG_ABSOLUTE},
	{R_X86_64_32, 4, EXG_ABSOLUTE},
	{R_X86_64_32S, 4, EXG_ABSOLUTE},
	{R_X86_64_PC32, 4, EXG_RELATIVE},
	{R_X86_64_PLT32, 4, EXG_RELATIVE},
	{R_X86_64_GOTPC32, 4, EXG_RELATIVE},
	{R_X86_64_GOTPCREL, 4, EXG_POINTER_TO_IT},
	{R_X86_64_GOTPCRELX, 4, EXG_POINTER_TO_IT},
	{R_X86_64_REX_GOTPCRELX, 4, EXG_POINTER_TO_IT},
	{R_X86_64_TPOFF32, 4, EXG_THREAD_OFFSET},
	{R_X86_64_DTPOFF32, 4, EXG_THREAD_OFFSET},
	{R_X86_64_GOTTPOFF, 4, EXG_POINTER_TO_THREAD_OFFSET},
};

static const struct link_type *type_of(const struct exg_relocation *link)
{
	EXG_EACH_OF (type, link_types)
		if (type->type == link->type)
			return type;
	return NULL;
}

static struct exg_referent referent_of(const struct exg_object *object,
                                       const struct exg_relocation *link)
{
	const struct exg_object_symbol *symbol = &object->symbols.items[link->symbol];

	return (struct exg_referent){symbol->section, link->symbol,
	                             (symbol->section ? symbol->offset : 0) +
	                                     (uint64_t)link->addend};
}

struct exg_referent exg_referent_at(const struct exg_object *object, uint64_t address)
{
	size_t section = exg_object_section_at(object, address);

	return (struct exg_referent){section, 0, address - object->sections.items[section].address};
}

bool exg_pointer_referent(const struct exg_object *object, const struct exg_relocation *link,
                          struct exg_referent *to)
{
	*to = link->type == R_X86_64_RELATIVE ? exg_referent_at(object, (uint64_t)link->addend)
	                                      : referent_of(object, link);
	return link->type == R_X86_64_64 || link->type == R_X86_64_GLOB_DAT ||
	       link->type == R_X86_64_RELATIVE;
}

bool exg_pointer_at(const struct exg_program *program, struct exg_referent place,
                    struct exg_referent *to)
{
	size_t position = exg_program_position_in(program, place.section, place.offset);
	const struct exg_relocation *link =
		exg_object_relocation(&program->object, position, position + 1);

	return link && exg_pointer_referent(&program->object, link, to);
}

/* An operand relative to rip that the linker has no say in, or has already filled in. */
static struct exg_reference plain_distance(const struct exg_program *program,
                                           const struct exg_asm_piece *piece)
{
	const struct exg_object *object = &program->object;
	struct exg_reference reference = {EXG_RELATIVE,
	                                  .field = exg_relative_field(program, piece)};

	if (object->linked)
		reference.to = exg_referent_at(object, exg_program_linked_target(program, piece));
	else if (piece->target != EXG_NOWHERE)
		reference.to = (struct exg_referent){
			piece->section, 0,
			piece->target - object->sections.items[piece->section].position};
	if (!reference.to.section) {
		reference.meaning = EXG_DISTANCE;
		reference.to.offset =
			exg_piece_end(piece) +
			(uint64_t)piece->instruction.mc.operands[piece->relative].value;
	}
	return reference;
}

bool exg_references_of(const struct exg_program *program, const struct exg_asm_piece *piece,
                       struct exg_references *references)
{
	size_t end = exg_piece_end(piece);
	bool has_distance = piece->relative >= 0;
	const struct exg_relocation *link;

	references->count = 0;
	for (size_t at = piece->position; (link = exg_object_relocation(&program->object, at, end));
	     at = link->position + 1) {
		const struct link_type *type = type_of(link);

		if (!type || link->position + type->size > end ||
		    references->count == EXG_COUNT(references->items))
			return false;

		struct exg_reference *reference = &references->items[references->count++];
		bool relative = type->meaning != EXG_ABSOLUTE && type->meaning != EXG_THREAD_OFFSET;

		*reference = (struct exg_reference){type->meaning,
		                                    referent_of(&program->object, link),
		                                    {link->position - piece->position, type->size},
		                                    true};
		reference->to.offset += relative ? end - link->position : 0;
		has_distance &= !relative;
	}
	if (!has_distance)
		return true;
	if (references->count == EXG_COUNT(references->items))
		return false;
	references->items[references->count] = plain_distance(program, piece);
	return references->items[references->count++].field.size == sizeof(int32_t);
}
