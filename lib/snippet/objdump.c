#include "snippet/objdump.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "snippet/dialect.h"
#include "snippet/limits.h"
#include "snippet/words.h"

/* Returns the text after the bytes. */
static const char *read_bytes(const char *text, struct exg_buffer *bytes)
{
	while (exg_dump_starts_with_byte(text)) {
		exg_buffer_add_from_hex(bytes, text, 2);
		text += text[2] == ' ' ? 3 : 2;
	}
	return exg_skip_blanks(text);
}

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

	bool has_text = *read_bytes(line.rest, &dump->bytes);

	next->size = dump->bytes.length - next->position;
	if (same_section && !has_text && line.address == last->address + last->size) {
		last->size += next->size;
		return;
	}
	next->section += same_section && line.address <= last->address;
	*EXG_PUSH(dump) = *next;
	next->function = 0;
}

bool exg_dump_read(const struct exg_source *source, struct exg_dump_form form,
                   struct exg_dump *dump, struct exg_error *error)
{
	struct exg_dump_entry next = {0};

	for (; next.line < source->count && dump->count <= EXG_MAX_SOURCE_INSTRUCTIONS;
	     next.line++) {
		struct exg_dump_line line =
			exg_dump_line_of(exg_source_code(source, next.line), form);

		if (line.kind == EXG_DUMP_OTHER && !form.has_source)
			return exg_fail_at(error, exg_source_origin(source, next.line),
			                   "this line shows no address and bytes, as the objdump "
			                   "lines around it do; remove it or make it a comment");
		/* Without addresses, no distance across a gap is known. */
		next.section += line.kind == EXG_DUMP_SECTION ||
		                (line.kind == EXG_DUMP_GAP && !form.has_addresses);
		if (line.kind == EXG_DUMP_FUNCTION) {
			exg_buffer_putc(&dump->names, '\0');
			next.function = dump->names.length;
			exg_buffer_add(&dump->names, line.rest, line.name_length);
		} else if (line.kind == EXG_DUMP_INSTRUCTION) {
			add_instruction(dump, line, &next);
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
	exg_buffer_free(&dump->names);
}

static void translate_heading(struct exg_dump_line line, struct exg_buffer *out)
{
	size_t quotable = strcspn(line.rest, "\"\\");
	int length = (int)(quotable < line.name_length ? quotable : line.name_length);

	exg_buffer_printf(out, ".type \"%.*s\", @function; \"%.*s\":", length, line.rest, length,
	                  line.rest);
}

/* In an object file, every section's addresses begin at 0. */
static void put_label(uint64_t address, size_t restarts, struct exg_buffer *out)
{
	exg_buffer_printf(out, ".Lat%" PRIx64, address);
	if (restarts)
		exg_buffer_printf(out, "_%zu", restarts);
}

/* A branch ends in "401126 <main+0x10>". */
static void translate_instruction(struct exg_dump_line line, size_t restarts,
                                  struct exg_buffer *out)
{
	const char *symbol = strstr(line.rest, " <"), *word = symbol;
	uint64_t target;

	if (line.has_address) {
		put_label(line.address, restarts, out);
		exg_buffer_puts(out, ": ");
	}
	while (word && word > line.rest && !isblank((unsigned char)word[-1]))
		word--;
	if (!symbol || exg_dump_address(word, &target) != symbol) {
		exg_dialect_translate(&(struct exg_dialect){0}, line.rest, strlen(line.rest), out);
		return;
	}
	exg_buffer_add(out, line.rest, (size_t)(word - line.rest));
	/* In an object file, a call shows the next address, not a function's, until it is linked.
	 */
	if (exg_starts_with(line.rest, "call") && strchr(symbol, '+'))
		exg_buffer_puts(out, ".Loutside");
	else
		put_label(target, restarts, out);
}

bool exg_dump_translate(const struct exg_source *source, struct exg_dump_form form,
                        struct exg_buffer *out, struct exg_error *error)
{
	uint64_t reached = 0;
	size_t at_zero = 0; /* instructions so far that have the address 0 */

	for (size_t i = 0; i < source->count; i++) {
		const char *code = exg_source_code(source, i);
		struct exg_dump_line line = exg_dump_line_of(code, form);

		if (line.kind == EXG_DUMP_INSTRUCTION && !form.has_addresses &&
		    exg_ends_with(code, ">"))
			return exg_fail_at(
				error, exg_source_origin(source, i),
				"with neither addresses nor bytes, where this branch leads is "
				"not known; let objdump show one of them");
		if (line.kind == EXG_DUMP_INSTRUCTION && line.address < reached && form.has_source)
			return exg_fail_at(
				error, exg_source_origin(source, i),
				"the addresses go back here; in gdb, use disassemble /s, not /m");
		if (line.kind == EXG_DUMP_INSTRUCTION || line.kind == EXG_DUMP_FUNCTION ||
		    line.kind == EXG_DUMP_SECTION)
			reached = line.address;
		at_zero += line.kind == EXG_DUMP_INSTRUCTION && line.address == 0;
		if (line.kind == EXG_DUMP_INSTRUCTION)
			translate_instruction(line, at_zero ? at_zero - 1 : 0, out);
		else if (line.kind == EXG_DUMP_FUNCTION)
			translate_heading(line, out);
		else if (line.kind == EXG_DUMP_OTHER && !form.has_source)
			exg_buffer_puts(out, code);
		exg_buffer_putc(out, '\n');
	}
	return true;
}
