#include "snippet/dump_lines.h"

/* next holds what the headings above this line have said. */
static void add_instruction(struct exg_dump *dump, struct exg_dump_line line,
                            struct exg_dump_entry *next)
{
	struct exg_dump_entry *last = dump->count ? &dump->items[dump->count - 1] : NULL;
	bool same_section = last && last->section == next->section;

	if (!line.has_address)
		line.address = dump->bytes.length;
	next->address = line.address;
	next->position = dump->bytes.length;

	bool has_text = *exg_dump_bytes(line.rest, &dump->bytes);

	next->size = dump->bytes.length - next->position;
	if (same_section && !has_text && line.address == last->address + last->size) {
		last->size += next->size;
		return;
	}
	next->section += same_section && line.address <= last->address;
	*EXG_PUSH(dump) = *next;
	next->function = NULL;
}

/* Some tools spill a long instruction's bytes onto lines without an address, behind a dash or the
 * number of its line. */
static bool add_spilled_bytes(struct exg_dump *dump, const char *code, size_t line, size_t *last)
{
	const char *numbered = code + strspn(code, "0123456789");
	const char *after_number = exg_skip_blanks(numbered);
	size_t before = dump->bytes.length;

	if (!dump->count || line != *last + 1)
		return false;
	if (after_number > numbered + 1 && exg_dump_bytes(after_number, NULL) > after_number)
		code = after_number;
	exg_dump_bytes(code + (*code == '-'), &dump->bytes);
	dump->items[dump->count - 1].size += dump->bytes.length - before;
	*last += dump->bytes.length > before;
	return dump->bytes.length > before;
}

/* The addresses prove that the bytes were read rightly. `unread` is a line, if not 0, that had the
 * next address and no bytes. */
static bool check_last_entry(const struct exg_source *source, const struct exg_dump *dump,
                             size_t unread, struct exg_error *error)
{
	const struct exg_dump_entry *last = &dump->items[dump->count - 1], *before = last - 1;

	if (dump->count < 2 || before->section != last->section)
		return true;
	if (last->address < before->address + before->size)
		return exg_fail_at(
			error, exg_source_origin(source, before->line),
			"these bytes reach past the next line's address; give objdump -d's "
			"listing, or the binary file");
	if (unread && last->address > before->address + before->size)
		return exg_fail_at(
			error, exg_source_origin(source, unread),
			"this line does not show all its bytes; give objdump -d's listing, "
			"or the binary file");
	return true;
}

bool exg_dump_read(const struct exg_source *source, struct exg_dump_form form,
                   struct exg_dump *dump, struct exg_error *error)
{
	struct exg_dump_entry next = {0};
	size_t last_with_bytes = 0, unread = 0;

	for (; next.line < source->count && dump->count <= EXG_MAX_SOURCE_INSTRUCTIONS;
	     next.line++) {
		struct exg_dump_line line = exg_dump_line_of(source, next.line, form);

		if (line.kind == EXG_DUMP_OTHER && !form.has_source)
			return exg_fail_at(error, exg_source_origin(source, next.line),
			                   "this line shows no address and bytes, as the objdump "
			                   "lines around it do; remove it or make it a comment");
		if (form.has_loose_columns && line.kind == EXG_DUMP_OTHER &&
		    add_spilled_bytes(dump, exg_source_code(source, next.line), next.line,
		                      &last_with_bytes))
			continue;
		/* Without addresses, no distance across a gap is known. */
		next.section += line.kind == EXG_DUMP_SECTION ||
		                (line.kind == EXG_DUMP_GAP && !form.has_addresses);
		if (line.kind == EXG_DUMP_FUNCTION) {
			next.function = line.rest;
			next.name_length = line.name_length;
		} else if (line.kind == EXG_DUMP_INSTRUCTION) {
			add_instruction(dump, line, &next);
			if (!check_last_entry(source, dump, unread, error))
				return false;
			last_with_bytes = next.line;
			unread = 0;
		} else if (line.has_address && dump->count &&
		           line.address - dump->items[dump->count - 1].address ==
		                   dump->items[dump->count - 1].size) {
			unread = next.line;
		}
	}
	return true;
}

bool exg_dump_find(const struct exg_dump *dump, size_t section, uint64_t address, size_t *position)
{
	size_t low = 0, high = dump->count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct exg_dump_entry *entry = &dump->items[middle];

		if (entry->section < section ||
		    (entry->section == section && entry->address <= address))
			low = middle + 1;
		else
			high = middle;
	}

	const struct exg_dump_entry *found = low ? &dump->items[low - 1] : NULL;

	if (!found || found->section != section || address - found->address > found->size)
		return false;
	*position = found->position + (address - found->address);
	return true;
}

void exg_dump_free(struct exg_dump *dump)
{
	free(dump->items);
	exg_buffer_free(&dump->bytes);
}
