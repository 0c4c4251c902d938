#include "asm/program.h"

/* Longer code is cut into stretches, which bounds the memory for its pieces. */
enum { STRETCH_BYTES = 256 << 10 };

/* Where a function begins, by a symbol or by the unwinder's index. */
struct function_start {
	size_t section, position;
	size_t size;   /* 0 when unknown */
	size_t symbol; /* into the program's names, or 0 */
	size_t rank;   /* of several names, the lowest is shown */
};

struct function_starts {
	struct function_start *items;
	size_t count, capacity;
};

static bool holds_functions(const struct exg_object_section *section)
{
	return section->code && section->has_bytes && !exg_starts_with(section->name, ".plt") &&
	       !exg_has_word(".init .fini .iplt", section->name);
}

static void add_symbols(struct exg_program *program, struct function_starts *starts)
{
	const struct exg_object *object = &program->object;

	EXG_EACH (symbol, &object->symbols) {
		/* Assembly that lacks .type, as nasm's does, only exports its functions. */
		if (!symbol->section || !*symbol->name ||
		    (symbol->kind != EXG_SYMBOL_FUNCTION && !symbol->global))
			continue;

		const struct exg_object_section *section = &object->sections.items[symbol->section];

		if (!holds_functions(section) || symbol->offset >= section->size)
			continue;

		struct function_start start = {symbol->section, section->position + symbol->offset,
		                               symbol->size,
		                               exg_buffer_store(&program->names, symbol->name),
		                               2 * strspn(symbol->name, "_") + !symbol->global};

		*EXG_PUSH(starts) = start;
		*EXG_PUSH(&program->labels) =
			(struct exg_asm_label){start.section, start.position, start.symbol, true};
	}
}

/* A stripped file still lists its functions in .eh_frame_hdr: after a header of three words, pairs
 * of offsets from that section, of which the first is the function's. */
static void add_unwinders_index(const struct exg_program *program, struct function_starts *starts)
{
	static const unsigned char usual_encodings[] = {1, 0x1b, 0x03, 0x3b};
	const struct exg_object *object = &program->object;
	int32_t pair[2];

	EXG_EACH (index, &object->sections) {
		if (!index->has_bytes || !exg_equal(index->name, ".eh_frame_hdr"))
			continue;

		const unsigned char *bytes = exg_program_bytes(program, index->position);

		for (size_t at = 3 * sizeof *pair;
		     at + sizeof pair <= index->size &&
		     memcmp(bytes, usual_encodings, sizeof usual_encodings) == 0;
		     at += sizeof pair) {
			memcpy(pair, bytes + at, sizeof pair);

			uint64_t address = index->address + (uint64_t)(int64_t)pair[0];
			size_t number = exg_object_section_at(object, address);
			const struct exg_object_section *code = &object->sections.items[number];

			if (holds_functions(code))
				*EXG_PUSH(starts) = (struct function_start){
					number, code->position + (address - code->address),
					.rank = SIZE_MAX};
		}
	}
}

static int by_position(const void *a, const void *b)
{
	const struct function_start *left = a, *right = b;

	if (left->position != right->position)
		return EXG_COMPARE(left->position, right->position);
	return left->rank != right->rank ? EXG_COMPARE(left->rank, right->rank)
	                                 : EXG_COMPARE(left->symbol, right->symbol);
}

/* A stretch ends after a return once it is half full, and between instructions in any case. */
static size_t stretch_size(const struct exg_program *program, size_t position, size_t size)
{
	size_t taken = 0;
	struct exg_inst inst;

	if (size <= STRETCH_BYTES)
		return size;
	while (taken < STRETCH_BYTES) {
		const unsigned char *bytes = exg_program_bytes(program, position + taken);
		size_t length = exg_inst_decode(program->target, bytes, size - taken, &inst, NULL);

		taken += length ? length : 1;
		if (length && taken > STRETCH_BYTES / 2 &&
		    exg_starts_with(exg_opcode_name(inst.opcode), "RET"))
			break;
	}
	return taken;
}

static void add_function(struct exg_program *program, struct function_start start, size_t size)
{
	while (size) {
		size_t taken = stretch_size(program, start.position, size);

		*EXG_PUSH(&program->functions) = (struct exg_asm_function){
			start.symbol, start.section, start.position, .size = taken};
		start.position += taken;
		size -= taken;
	}
}

static void add_functions(struct exg_program *program, const struct function_starts *starts)
{
	for (size_t i = 0, next; i < starts->count; i = next) {
		struct function_start start = starts->items[i];
		const struct exg_object_section *section =
			&program->object.sections.items[start.section];
		size_t room = section->position + section->size - start.position;

		/* Entries in the middle of a function of known size do not end it. */
		for (next = i + 1; next < starts->count &&
		                   (starts->items[next].position == start.position ||
		                    (starts->items[next].section == start.section &&
		                     !starts->items[next].symbol &&
		                     starts->items[next].position - start.position < start.size));)
			next++;
		if (next < starts->count)
			room = MIN(room, starts->items[next].position - start.position);

		size_t size = start.size && start.size < room ? start.size : room;

		add_function(program, start, size);
		add_function(
			program,
			(struct function_start){start.section, .position = start.position + size},
			room - size);
	}
}

static const char *why_no_code(const struct exg_object *object)
{
	EXG_EACH (section, &object->sections) {
		if (exg_starts_with(section->name, ".gnu.lto_"))
			return "this object was built with -flto, and holds no machine code; "
			       "compile it without -flto, or give the linked program";
		if (section->code && !section->has_bytes && section->size)
			return "this is a separate debug file, and holds no machine code; give the "
			       "program or library that it belongs to";
	}
	if (object->sections.count == 0)
		return "this ELF file has no table of sections, as after sstrip or in a core dump; "
		       "give the file that the linker wrote";
	return "this ELF file has no machine code";
}

bool exg_binary_to_program(const char *path, const void *bytes, size_t size,
                           struct exg_program *program, struct exg_error *error)
{
	const struct exg_object *object = &program->object;
	EXG_AUTOFREE struct function_starts starts = {0};

	exg_buffer_add(&program->bytes, bytes, size);
	if (!exg_object_read(&program->object, program->bytes.data, size, error))
		return false;
	program->form = EXG_FROM_BINARY;
	program->compiled = true;
	for (size_t i = 0; i < object->sections.count; i++)
		if (holds_functions(&object->sections.items[i]) && object->sections.items[i].size)
			*EXG_PUSH(&starts) = (struct function_start){
				i, object->sections.items[i].position, .rank = SIZE_MAX};
	if (starts.count == 0)
		return exg_fail(error, "%s", why_no_code(object));
	if (object->stripped && object->linked)
		exg_object_add_debug_symbols(&program->object, program->bytes.data, size, path);
	add_symbols(program, &starts);
	add_unwinders_index(program, &starts);
	qsort(starts.items, starts.count, sizeof *starts.items, by_position);
	add_functions(program, &starts);
	return true;
}

/* The number of the symbol that an entry of the PLT jumps to, or 0. */
static size_t symbol_of_stub(const struct exg_program *program, uint64_t address)
{
	enum { ENTRY_START = 7, JUMP_BYTES = 6 }; /* endbr64 and bnd may precede the jump */
	const struct exg_object *object = &program->object;
	const struct exg_object_section *stubs =
		&object->sections.items[exg_object_section_at(object, address)];
	size_t offset = address - stubs->address;

	if (!stubs->has_bytes || !exg_starts_with(stubs->name, ".plt"))
		return 0;
	for (size_t at = offset; at < offset + ENTRY_START && at + JUMP_BYTES <= stubs->size;
	     at++) {
		const unsigned char *jump = exg_program_bytes(program, stubs->position + at);
		int32_t distance;

		if (jump[0] != 0xff || jump[1] != 0x25)
			continue;
		memcpy(&distance, jump + 2, sizeof distance);

		size_t slot = exg_program_position_of(program, stubs->address + at + JUMP_BYTES +
		                                                       (uint64_t)(int64_t)distance);
		const struct exg_relocation *link = exg_object_relocation(object, slot, slot + 1);

		return link ? link->symbol : 0;
	}
	return 0;
}

/* The symbol that a branch or call names, or NULL; one in the PLT gets its real destination. */
static const char *follow(const struct exg_program *program, struct exg_asm_piece *piece)
{
	const struct exg_object *object = &program->object;
	const struct exg_relocation *link =
		exg_object_relocation(object, piece->position, exg_piece_end(piece));
	size_t number = object->linked
	                        ? symbol_of_stub(program, exg_program_linked_target(program, piece))
	                        : 0;

	if (number) {
		const struct exg_object_symbol *symbol = &object->symbols.items[number];

		piece->destination =
			symbol->kind == EXG_SYMBOL_FUNCTION
				? exg_program_position_in(program, symbol->section, symbol->offset)
				: EXG_NOWHERE;
		return symbol->name;
	}

	const struct exg_asm_function *function =
		exg_program_function_at(program, piece->destination);

	if (function && function->position == piece->destination && function->symbol)
		return exg_program_name(program, function->symbol);
	return link ? object->symbols.items[link->symbol].name : NULL;
}

static void name_callee(struct exg_program *program, struct exg_asm_piece *piece)
{
	const char *symbol = follow(program, piece);

	if (symbol && *symbol && exg_flow_of(piece) == EXG_CALL) {
		piece->text = exg_buffer_store(&program->texts, "callq ");
		exg_function_name(symbol, &program->texts);
	}
}

void exg_binary_decode(struct exg_program *program, struct exg_asm_function *function)
{
	struct exg_asm_place place = {function->position, function->size, function->section, 0};

	if (program->form != EXG_FROM_BINARY ||
	    (function->first < function->end && function->end <= program->count &&
	     program->items[function->first].position == function->position))
		return;
	function->first = program->count;
	while (place.size) {
		exg_program_relax_call(program, place);

		struct exg_asm_piece *piece = exg_program_decode(program, place);

		/* Data among the code must not hide the instructions after it. */
		if (piece->kind == EXG_PIECE_UNDECODED || piece->kind == EXG_PIECE_ERROR) {
			program->count--;
			piece = exg_program_add(program, EXG_PIECE_UNDECODED, place);
			piece->size = 1;
		}
		piece->written_as_data = false;
		if (piece->relative >= 0)
			exg_program_resolve(program, piece);
		if (exg_is_direct(piece))
			name_callee(program, piece);
		place.position += piece->size;
		place.size -= piece->size;
	}
	function->end = program->count;
	exg_program_mark_padding(program, function->first);
}
