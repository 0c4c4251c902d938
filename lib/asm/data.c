#include "asm/data.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/layout.h"
#include "base/map.h"
#include "snippet/limits.h"

enum {
	LINE = 64, /* a cache line, and the widest operand */
	PAGE = 4096,
	/* Room for an array of unknown size. The odd lines keep arrays from aliasing at 4 KiB. */
	ARRAY_ROOM = 16 * PAGE + 5 * LINE,
	LARGEST_ROOM = 256 * PAGE,
	TABLE_BYTES = 4 * PAGE, /* how much comes along of data that may be indexed */
};

enum meaning { ABSOLUTE, RELATIVE, POINTER_TO_IT, THREAD_OFFSET, POINTER_TO_THREAD_OFFSET };

/* Every thread-local variable lies at offset 0. */
static const struct link_type {
	unsigned type, size;
	enum meaning meaning;
} link_types[] = {
	{R_X86_64_64, 8, ABSOLUTE},
	{R_X86_64_32, 4, ABSOLUTE},
	{R_X86_64_32S, 4, ABSOLUTE},
	{R_X86_64_PC32, 4, RELATIVE},
	{R_X86_64_PLT32, 4, RELATIVE},
	{R_X86_64_GOTPC32, 4, RELATIVE},
	{R_X86_64_GOTPCREL, 4, POINTER_TO_IT},
	{R_X86_64_GOTPCRELX, 4, POINTER_TO_IT},
	{R_X86_64_REX_GOTPCRELX, 4, POINTER_TO_IT},
	{R_X86_64_TPOFF32, 4, THREAD_OFFSET},
	{R_X86_64_DTPOFF32, 4, THREAD_OFFSET},
	{R_X86_64_GOTTPOFF, 4, POINTER_TO_THREAD_OFFSET},
};

enum thing { SECTION, SYMBOL, POINTER, DISTANCE, GIVEN_BYTES };

struct placement {
	struct exg_excerpt code;
	const struct exg_object *object;
	struct exg_buffer *fixups, *memory;
	struct exg_map things;
	struct {
		uint64_t *items;
		size_t count, capacity;
	} addresses; /* of each thing */
	uint64_t used;
};

/* An offset from a symbol may be any size, so the area wraps around. */
static uint64_t wrap(uint64_t address)
{
	return EXG_DATA_ADDRESS + (address - EXG_DATA_ADDRESS) % EXG_DATA_SIZE;
}

static bool is_new(struct placement *job, enum thing thing, uint64_t which, uint64_t detail,
                   size_t *number)
{
	const uint64_t key[] = {thing, which, detail};

	*number = exg_map_add(&job->things, key, sizeof key);
	if (*number < job->addresses.count)
		return false;
	*EXG_PUSH(&job->addresses) = 0;
	return true;
}

static uint64_t room_for(struct placement *job, enum thing thing, uint64_t which, uint64_t size)
{
	size_t number;

	if (is_new(job, thing, which, 0, &number)) {
		job->addresses.items[number] = wrap(EXG_DATA_ADDRESS + job->used);
		job->used += ((size < LARGEST_ROOM ? size : LARGEST_ROOM) + LINE - 1) / LINE * LINE;
	}
	return job->addresses.items[number];
}

static uint64_t section_address(struct placement *job, const Elf64_Shdr *section)
{
	return room_for(job, SECTION, (uint64_t)(section - job->object->sections),
	                section->sh_size + LINE);
}

static uint64_t symbol_address(struct placement *job, const Elf64_Sym *symbol)
{
	const Elf64_Shdr *section = exg_object_section_of(job->object, symbol);

	if (section)
		return section_address(job, section) + symbol->st_value;
	return room_for(job, SYMBOL, (uint64_t)(symbol - job->object->symbols), ARRAY_ROOM);
}

static void write_memory(struct placement *job, uint64_t address, const void *bytes, size_t size)
{
	exg_buffer_separate(job->memory, " ");
	exg_buffer_printf(job->memory, "%" PRIx64 ":%zu:", address, size);
	exg_buffer_put_hex(job->memory, bytes, size);
}

/* Gives the bytes at an offset into a section, with the pointers among them made valid. */
static void give_bytes(struct placement *job, const Elf64_Shdr *section, uint64_t offset,
                       size_t size)
{
	unsigned char bytes[TABLE_BYTES];
	size_t number;

	/* An index often starts at 1, and the displacement then lies before the table. */
	if ((int64_t)offset < 0)
		offset = 0;
	if (!section || section->sh_type == SHT_NOBITS || offset >= section->sh_size ||
	    !is_new(job, GIVEN_BYTES, section->sh_offset + offset, size, &number))
		return;

	size_t start = section->sh_offset + offset;
	const struct exg_relocation *link;

	size = size < section->sh_size - offset ? size : section->sh_size - offset;
	memcpy(bytes, exg_program_bytes(job->code.program, start), size);
	for (size_t at = start; (link = exg_object_relocation(job->object, at, start + size));
	     at = link->position + 1) {
		uint64_t pointer = wrap(symbol_address(job, link->symbol) + (uint64_t)link->addend);

		if (link->type == R_X86_64_64 && link->position + sizeof pointer <= start + size)
			memcpy(bytes + (link->position - start), &pointer, sizeof pointer);
	}
	write_memory(job, wrap(section_address(job, section) + offset), bytes, size);
}

/* address is what the instruction's operand must come to. */
static void write_fixup(struct placement *job, const struct exg_asm_piece *piece,
                        struct exg_asm_field field, bool relative, uint64_t address)
{
	size_t top = job->code.program->items[job->code.span->first].position;

	exg_buffer_separate(job->fixups, " ");
	exg_buffer_printf(job->fixups, "%zu:%zu:%s:%" PRIx64, piece->position - top + field.offset,
	                  field.size, relative ? "rel" : "abs",
	                  wrap(address) - (relative ? piece->size - field.offset : 0));
}

static uint64_t pointer_slot(struct placement *job, const Elf64_Sym *symbol, uint64_t pointer)
{
	size_t known = job->things.count;
	uint64_t slot =
		room_for(job, POINTER, (uint64_t)(symbol - job->object->symbols), sizeof pointer);

	if (job->things.count > known)
		write_memory(job, slot, &pointer, sizeof pointer);
	return slot;
}

static void place_link(struct placement *job, const struct exg_asm_piece *piece,
                       const struct exg_relocation *link, const struct link_type *type)
{
	struct exg_asm_field field = {link->position - piece->position, type->size};
	const Elf64_Sym *symbol = link->symbol;
	const Elf64_Shdr *section = exg_object_section_of(job->object, symbol);
	bool relative = type->meaning != ABSOLUTE;
	uint64_t offset = (uint64_t)link->addend + (relative ? piece->size - field.offset : 0);
	bool one_operand = type->meaning == RELATIVE && piece->touches_memory;

	if (type->meaning == THREAD_OFFSET)
		return;
	if (type->meaning == POINTER_TO_THREAD_OFFSET) {
		write_fixup(job, piece, field, true, pointer_slot(job, symbol, 0));
		return;
	}

	uint64_t address = symbol_address(job, symbol) + offset;

	give_bytes(job, section, symbol->st_value + offset, one_operand ? LINE : TABLE_BYTES);
	if (type->meaning == POINTER_TO_IT)
		address = pointer_slot(job, symbol, wrap(address));
	write_fixup(job, piece, field, relative, address);
}

/* An operand relative to rip that the linker would have had no say in. */
static bool place_distance(struct placement *job, const struct exg_asm_piece *piece)
{
	const struct exg_program *program = job->code.program;
	uint64_t address;

	/* A label in the body moves with each copy. */
	if (exg_excerpt_holds(job->code, piece->target))
		return true;
	if (piece->target != EXG_NOWHERE) {
		const Elf64_Shdr *section = &job->object->sections[piece->section];
		uint64_t offset = piece->target - section->sh_offset;

		give_bytes(job, section, offset, piece->touches_memory ? LINE : TABLE_BYTES);
		address = section_address(job, section) + offset;
	} else {
		/* Its alignment is unknown, so it gets the best; equal targets stay equal. */
		address = room_for(job, DISTANCE,
		                   piece->position + piece->size +
		                           (uint64_t)piece->inst.operands[piece->relative].value,
		                   piece->touches_memory ? LINE : ARRAY_ROOM);
	}

	struct exg_asm_field field = exg_relative_field(program, piece);

	write_fixup(job, piece, field, true, address);
	return field.size == sizeof(int32_t);
}

static const struct link_type *type_of(const struct exg_relocation *link)
{
	for (size_t i = 0; i < EXG_COUNT(link_types); i++)
		if (link_types[i].type == link->type)
			return &link_types[i];
	return NULL;
}

static bool place_piece(struct placement *job, const struct exg_asm_piece *piece)
{
	size_t end = piece->position + piece->size;
	bool distance = piece->relative >= 0;
	const struct exg_relocation *link;

	if (exg_is_direct(piece))
		return true;
	for (size_t at = piece->position; (link = exg_object_relocation(job->object, at, end));
	     at = link->position + 1) {
		const struct link_type *type = type_of(link);

		if (!type || link->position + type->size > end)
			return false;
		place_link(job, piece, link, type);
		distance =
			distance && (type->meaning == ABSOLUTE || type->meaning == THREAD_OFFSET);
	}
	return !distance || place_distance(job, piece);
}

bool exg_data_place(struct exg_excerpt code, struct exg_buffer *fixups, struct exg_buffer *memory,
                    struct exg_asm_failure *failure)
{
	/* The first thing starts some way in, which leaves room for negative offsets. */
	struct placement job = {code, &code.program->object, fixups, memory, .used = 16 * PAGE};
	bool placed = true;

	for (size_t i = code.span->first; placed && i < code.span->closing; i++) {
		const struct exg_asm_piece *piece = &code.program->items[i];

		if (!place_piece(&job, piece))
			placed = exg_fail_at(exg_blame(failure, EXG_NO_ENCODING),
			                     exg_excerpt_origin(code, piece),
			                     "this kind of reference to a symbol is not supported; "
			                     "use a register, or SYMBOL(%%rip)");
		else if (memory->length > EXG_MAX_MEMORY_TEXT)
			placed = exg_fail_at(exg_blame(failure, EXG_PAST_LIMIT),
			                     exg_excerpt_origin(code, piece),
			                     "the snippet's data is past the limit of %d MiB in "
			                     "hex; measure less of it",
			                     EXG_MAX_MEMORY_TEXT >> 20);
	}
	exg_map_free(&job.things);
	free(job.addresses.items);
	return placed;
}
