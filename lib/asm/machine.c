#include "asm/text.h"

enum { MOST_SECTIONS_SEARCHED = 16 };

static void decode_all(struct exg_program *program, struct exg_asm_place place)
{
	/* The limit on a snippet's size will refuse it, so it is not worth decoding. */
	if (place.size > EXG_JOB_CODE_BYTES) {
		exg_program_add(program, EXG_PIECE_UNDECODED, place);
		return;
	}
	while (place.size) {
		size_t size = exg_program_decode(program, place)->size;

		place.position += size;
		place.size -= size;
	}
}

bool exg_hex_to_program(const struct exg_source *source, struct exg_program *program,
                        struct exg_row *header, struct exg_asm_failure *failure)
{
	size_t line = source->count - 1;

	if (!exg_hex_parse_weighted(exg_source_code(source, line), &program->bytes, header,
	                            &failure->error))
		return exg_refuse(failure, EXG_BAD_SYNTAX, exg_source_origin(source, line), "%s",
		                  failure->error.text);
	program->form = EXG_FROM_HEX;
	decode_all(program, (struct exg_asm_place){.size = program->bytes.length, .line = line});
	for (size_t i = 0; i < program->count; i++)
		if (program->items[i].target > program->bytes.length)
			program->items[i].target = EXG_NOWHERE;
	return true;
}

/* By address, since lines may have been left out between a branch and its target. */
static void find_target(const struct exg_dump *dump, const struct exg_dump_entry *entry,
                        struct exg_asm_piece *piece)
{
	uint64_t address = entry->address + (piece->target - entry->position);
	/* In an object file, 32 bits of zero wait for the linker. */
	bool unlinked = piece->target == exg_piece_end(piece) && piece->size > sizeof(int32_t);

	if (unlinked || !exg_dump_find(dump, entry->section, address, &piece->target))
		piece->target = EXG_NOWHERE;
	piece->destination = piece->target;
	/* Only a linked file, whose code is never at 0, has addresses that hold across sections. */
	for (size_t section = 0;
	     !unlinked && dump->items[0].address && section < MOST_SECTIONS_SEARCHED &&
	     piece->destination == EXG_NOWHERE;
	     section++)
		exg_dump_find(dump, section, address, &piece->destination);
}

static void add_entry(struct exg_program *program, const struct exg_dump *dump,
                      const struct exg_dump_entry *entry)
{
	size_t first = program->count;

	if (entry->function) {
		if (program->labels.count)
			exg_program_mark_padding(program, 0);
		*EXG_PUSH(&program->labels) =
			(struct exg_asm_label){entry->section, entry->position,
		                               exg_buffer_store(&program->names, ""), true};
		exg_buffer_add(&program->names, entry->function, entry->name_length);
		program->compiled = true;
	}
	decode_all(program, (struct exg_asm_place){entry->position, entry->size, entry->section,
	                                           entry->line});
	for (size_t i = first; i < program->count; i++)
		if (exg_is_direct(&program->items[i]))
			find_target(dump, entry, &program->items[i]);
}

bool exg_dump_to_program(const struct exg_source *source, struct exg_dump_form form,
                         struct exg_program *program, struct exg_asm_failure *failure)
{
	EXG_SCOPED(dump) dump = {0};

	if (!exg_dump_read(source, form, &dump, &failure->error))
		return exg_failed(failure, EXG_BAD_SYNTAX);
	program->form = EXG_FROM_DUMP;
	exg_buffer_add(&program->bytes, dump.bytes.data, dump.bytes.length);
	EXG_EACH (entry, &dump) {
		add_entry(program, &dump, entry);
		if (!exg_check_instruction_count(program->count, source, entry->line, failure))
			return false;
	}
	if (program->labels.count)
		exg_program_mark_padding(program, 0);
	return true;
}
