#include "asm/encode.h"

#include "base/layout.h"

enum {
	LINE = 64, /* a cache line, and the widest operand */
	PAGE = 4096,
	LOWEST_ADDRESS = 16 * PAGE, /* that a process may map */
	/* Room for an array of unknown size. The odd lines keep arrays from aliasing at 4 KiB. */
	ARRAY_ROOM = 16 * PAGE + 5 * LINE,
	LARGEST_ROOM = 256 * PAGE,
	TABLE_BYTES = 4 * PAGE, /* how much comes along of data that may be indexed */
};

enum placed_kind { SECTION, SYMBOL, POINTER, DISTANCE, GIVEN_BYTES };

static bool can_stay_in_place(const struct exg_object *object)
{
	for (size_t i = 0; object->fixed_addresses && i < object->sections.count; i++) {
		const struct exg_object_section *section = &object->sections.items[i];

		if (section->loaded && section->has_bytes &&
		    (section->address < LOWEST_ADDRESS || section->address > EXG_SCRATCH_ADDRESS ||
		     section->size > EXG_SCRATCH_ADDRESS - section->address))
			return false;
	}
	return object->fixed_addresses;
}

struct exg_named_data exg_data_start(struct exg_excerpt code, struct exg_buffer *fixups,
                                     struct exg_buffer *memory)
{
	/* The first address lies some way in, which leaves room for negative offsets. */
	return (struct exg_named_data){code, fixups, memory, .used = 16 * PAGE,
	                               .in_place = can_stay_in_place(&code.program->object)};
}

void exg_named_data_free(struct exg_named_data *data)
{
	exg_map_free(&data->numbers);
	free(data->addresses.items);
}

/* An offset from a symbol may be any size, so the area wraps around. */
static uint64_t wrap(uint64_t address)
{
	return EXG_DATA_ADDRESS + (address - EXG_DATA_ADDRESS) % EXG_DATA_SIZE;
}

static bool is_new(struct exg_named_data *data, enum placed_kind kind, uint64_t which,
                   uint64_t detail, size_t *number)
{
	const uint64_t key[] = {kind, which, detail};

	*number = exg_map_add(&data->numbers, key, sizeof key);
	if (*number < data->addresses.count)
		return false;
	*EXG_PUSH(&data->addresses) = 0;
	return true;
}

static uint64_t room_for(struct exg_named_data *data, enum placed_kind kind, uint64_t which,
                         uint64_t size)
{
	size_t number;

	if (is_new(data, kind, which, 0, &number)) {
		data->addresses.items[number] = wrap(EXG_DATA_ADDRESS + data->used);
		data->used += (MIN(size, LARGEST_ROOM) + LINE - 1) / LINE * LINE;
	}
	return data->addresses.items[number];
}

static uint64_t address_of(struct exg_named_data *data, struct exg_referent to)
{
	if (!to.section)
		return wrap(room_for(data, SYMBOL, to.symbol, ARRAY_ROOM) + to.offset);

	const struct exg_object_section *section =
		&data->code.program->object.sections.items[to.section];

	if (data->in_place && section->address + to.offset < EXG_SCRATCH_ADDRESS)
		return section->address + to.offset;
	return wrap(room_for(data, SECTION, to.section,
	                     section->size + LINE + section->address % LINE) +
	            section->address % LINE + to.offset);
}

/* Copies up to `size` bytes of a section, with the pointers among them made valid. */
static size_t copy_bytes(struct exg_named_data *data, struct exg_referent from, size_t size,
                         unsigned char *bytes)
{
	const struct exg_program *program = data->code.program;
	size_t start = exg_program_position_in(program, from.section, from.offset);
	const struct exg_relocation *link;
	struct exg_referent to;

	if (start == EXG_NOWHERE)
		return 0;
	size = MIN(size, program->object.sections.items[from.section].size - from.offset);
	memcpy(bytes, exg_program_bytes(program, start), size);
	for (size_t at = start; (link = exg_object_relocation(&program->object, at, start + size));
	     at = link->position + 1) {
		if (!exg_pointer_referent(&program->object, link, &to) ||
		    link->position + sizeof(uint64_t) > start + size)
			continue;

		uint64_t pointer = address_of(data, to);

		memcpy(bytes + (link->position - start), &pointer, sizeof pointer);
	}
	return size;
}

static void copy_to_memory(struct exg_named_data *data, struct exg_referent from, bool one_operand)
{
	/* A corpus of blocks would be mostly the strings that they take the address of. */
	size_t size = one_operand || data->code.span->kind == EXG_SPAN_BLOCK ? LINE : TABLE_BYTES;
	unsigned char bytes[TABLE_BYTES];
	size_t number;

	/* An index often starts at 1, and the displacement then lies before the table. */
	if ((int64_t)from.offset < 0)
		from.offset = 0;
	if (from.section &&
	    is_new(data, GIVEN_BYTES, from.section << 16 | size, from.offset, &number) &&
	    (size = copy_bytes(data, from, size, bytes)))
		exg_memory_add(data->memory, address_of(data, from), size, bytes, size);
}

void exg_data_give_at(struct exg_named_data *data, uint64_t number)
{
	if (data->in_place)
		copy_to_memory(data, exg_referent_at(&data->code.program->object, number), false);
}

static uint64_t pointer_slot(struct exg_named_data *data, size_t symbol, uint64_t pointer)
{
	size_t known = data->numbers.count;
	uint64_t slot = room_for(data, POINTER, symbol, sizeof pointer);

	if (data->numbers.count > known)
		exg_memory_add(data->memory, slot, sizeof pointer, &pointer, sizeof pointer);
	return slot;
}

/* Gives what is referred to its bytes, and returns its address. */
static uint64_t place_referent(struct exg_named_data *data, const struct exg_asm_piece *piece,
                               const struct exg_reference *reference)
{
	bool one_operand = reference->meaning == EXG_RELATIVE && exg_touches_memory(piece);
	struct exg_referent pointee;

	/* Data that the input lacks gets aligned memory of its own, one place for each target. */
	if (reference->meaning == EXG_DISTANCE)
		return room_for(data, DISTANCE, reference->to.offset,
		                exg_touches_memory(piece) ? LINE : ARRAY_ROOM);

	uint64_t address = address_of(data, reference->to);

	copy_to_memory(data, reference->to, one_operand);
	if (one_operand && exg_pointer_at(data->code.program, reference->to, &pointee))
		copy_to_memory(data, pointee, false);
	return address;
}

static void place_reference(struct exg_named_data *data, const struct exg_placed_piece *placed,
                            const struct exg_reference *reference)
{
	struct exg_asm_field field = reference->field;
	bool relative = reference->meaning != EXG_ABSOLUTE;
	uint64_t address = 0; /* where every thread-local variable lies */

	if (reference->meaning == EXG_THREAD_OFFSET)
		return;
	if (reference->meaning != EXG_POINTER_TO_THREAD_OFFSET)
		address = place_referent(data, placed->piece, reference);
	if (reference->meaning == EXG_POINTER_TO_IT ||
	    reference->meaning == EXG_POINTER_TO_THREAD_OFFSET)
		address = pointer_slot(data, reference->to.symbol, address);
	exg_fixups_add(data->fixups,
	               (struct exg_code_fixup){
			       placed->offset + field.offset, field.size, relative,
			       address - (relative ? placed->piece->size - field.offset : 0)});
}

static bool place_piece(struct exg_named_data *data, const struct exg_placed_piece *placed)
{
	const struct exg_asm_piece *piece = placed->piece;
	struct exg_references references;

	if (placed->program != data->code.program || exg_is_direct(piece))
		return true;
	if (!exg_references_of(placed->program, piece, &references))
		return false;
	EXG_EACH (reference, &references)
		/* A label in the body moves with each copy. */
		if (reference->has_relocation || !exg_excerpt_holds(data->code, piece->position) ||
		    !exg_excerpt_holds(data->code, piece->target))
			place_reference(data, placed, reference);
	for (unsigned i = 0;
	     data->in_place && piece->relative < 0 && i < piece->instruction.mc.operand_count; i++)
		if (piece->instruction.mc.operands[i].kind == EXG_OPERAND_INTEGER)
			exg_data_give_at(data, (uint64_t)piece->instruction.mc.operands[i].value);
	return true;
}

bool exg_data_place(struct exg_named_data *data, const struct exg_asm_body *body)
{
	EXG_EACH (placed, body) {
		if (!place_piece(data, placed))
			return exg_excerpt_fail(
				data->code, placed->piece, EXG_NO_ENCODING,
				"this kind of reference to a symbol is not supported; "
				"use a register, or SYMBOL(%%rip)");
		if (data->memory->length > EXG_JOB_MEMORY_TEXT)
			return exg_excerpt_fail(data->code, placed->piece, EXG_PAST_LIMIT,
			                        "the snippet's data is past the limit of %d MiB in "
			                        "hex; measure less of it",
			                        EXG_JOB_MEMORY_TEXT >> 20);
	}
	return true;
}

bool exg_data_is_named(const struct exg_named_data *data, const struct exg_asm_piece *piece)
{
	return piece->relative >= 0 || exg_object_relocation(&data->code.program->object,
	                                                     piece->position, exg_piece_end(piece));
}

bool exg_data_address(struct exg_named_data *data, const struct exg_asm_piece *piece,
                      uint64_t *address)
{
	struct exg_references references;
	const struct exg_reference *only = &references.items[0];

	if (!exg_references_of(data->code.program, piece, &references) || references.count != 1 ||
	    (only->meaning != EXG_ABSOLUTE && only->meaning != EXG_RELATIVE))
		return false;
	*address = place_referent(data, piece, only);
	return true;
}

bool exg_data_load(struct exg_named_data *data, const struct exg_asm_piece *piece,
                   const struct exg_operand *memory, size_t size, unsigned char *bytes)
{
	const struct exg_program *program = data->code.program;
	struct exg_references references;
	struct exg_reference *only = &references.items[0];
	struct exg_referent pointee;

	if ((memory[EXG_MEM_BASE].value && piece->relative < 0) || memory[EXG_MEM_INDEX].value ||
	    memory[EXG_MEM_SEGMENT].value || !exg_references_of(program, piece, &references) ||
	    references.count != 1)
		return false;

	bool direct = only->meaning == EXG_ABSOLUTE || only->meaning == EXG_RELATIVE;

	if (size == sizeof(uint64_t) && direct && exg_pointer_at(program, only->to, &pointee))
		*only = (struct exg_reference){.meaning = EXG_POINTER_TO_IT, .to = pointee};
	if (size == sizeof(uint64_t) && only->meaning == EXG_POINTER_TO_IT) {
		uint64_t address = place_referent(data, piece, only);

		memcpy(bytes, &address, size);
		return true;
	}
	return direct && only->to.section &&
	       !program->object.sections.items[only->to.section].writable &&
	       copy_bytes(data, only->to, size, bytes) == size;
}
