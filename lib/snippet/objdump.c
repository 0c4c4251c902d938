#include "snippet/objdump.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "snippet/limits.h"

enum { LONGEST_ADDRESS = 16 };

enum line_kind { OTHER, IGNORED, SECTION, FUNCTION, INSTRUCTION };

struct line {
	enum line_kind kind;
	uint64_t address;
	const char *rest; /* an instruction's bytes and text, or a function's "name>:" */
};

/* What the tools print around the instructions. */
static const char *const ignored_starts[] = {"...", "Dump of assembler code", "End of assembler",
                                             "In archive", "$ "};

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

/* Returns what follows the address, or NULL when there is none. */
static const char *read_address(const char *text, uint64_t *address)
{
	size_t length = 0;

	text += exg_starts_with(text, "0x") ? 2 : 0;
	for (*address = 0; exg_hex_digit(text[length]) >= 0; length++)
		*address = *address << 4 | (unsigned)exg_hex_digit(text[length]);
	return length && length <= LONGEST_ADDRESS ? text + length : NULL;
}

static enum line_kind kind_without_address(const char *code)
{
	if (exg_starts_with(code, "Disassembly of section"))
		return SECTION;
	for (size_t i = 0; i < EXG_COUNT(ignored_starts); i++)
		if (exg_starts_with(code, ignored_starts[i]))
			return IGNORED;
	return !*code || strstr(code, "file format ") ? IGNORED : OTHER;
}

/* "401126: ...", gdb's "=> 0x401126 <+4>: ..." and the heading "401126 <main>:". */
static struct line classify(const char *code)
{
	struct line line = {kind_without_address(code), 0, NULL};
	const char *rest = read_address(exg_starts_with(code, "=>") ? skip_blanks(code + 2) : code,
	                                &line.address);

	if (line.kind != OTHER || !rest)
		return line;
	if (exg_starts_with(rest, " <") && exg_ends_with(rest, ">:"))
		return (struct line){FUNCTION, line.address, rest + 2};
	if (exg_starts_with(rest, " <") && strstr(rest, ">:"))
		rest = strstr(rest, ">:") + 1;
	if (*rest == ':') {
		line.rest = skip_blanks(rest + 1);
		line.kind = exg_starts_with(line.rest, "R_X86_64_") ? IGNORED : INSTRUCTION;
	}
	return line;
}

static bool starts_with_byte(const char *text)
{
	return exg_hex_digit(text[0]) >= 0 && exg_hex_digit(text[1]) >= 0 &&
	       (text[2] == '\0' || isblank((unsigned char)text[2]));
}

/* "1: addl %eax, %ebx" is plain assembly too, so a dump without bytes must show more. */
enum exg_dump_style exg_dump_style(const struct exg_source *source)
{
	bool only_dump_lines = true, telling = false;

	for (size_t i = 0; i < source->count; i++) {
		const char *code = exg_source_code(source, i);
		struct line line = classify(code);

		if (line.kind == INSTRUCTION && starts_with_byte(line.rest))
			return EXG_DUMP_WITH_BYTES;
		only_dump_lines &= line.kind != OTHER;
		telling |=
			line.kind == FUNCTION ||
			(line.kind == INSTRUCTION &&
		         (exg_ends_with(code, ">") || (isdigit((unsigned char)*code) &&
		                                       code[strspn(code, "0123456789")] != ':')));
	}
	return only_dump_lines && telling ? EXG_DUMP_WITHOUT_BYTES : EXG_NOT_A_DUMP;
}

/* Returns the text after the bytes. */
static const char *read_bytes(const char *text, struct exg_buffer *bytes)
{
	while (starts_with_byte(text)) {
		exg_buffer_add_from_hex(bytes, text, 2);
		text += text[2] == ' ' ? 3 : 2;
	}
	return skip_blanks(text);
}

/* next holds what the headings above this line have said. */
static void add_instruction(struct exg_dump *dump, struct line line, struct exg_dump_entry *next)
{
	struct exg_dump_entry *last = dump->count ? &dump->items[dump->count - 1] : NULL;
	bool same_section = last && last->section == next->section;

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

bool exg_dump_read(const struct exg_source *source, struct exg_dump *dump, struct exg_error *error)
{
	struct exg_dump_entry next = {0};

	for (; next.line < source->count && dump->count <= EXG_MAX_SOURCE_INSTRUCTIONS;
	     next.line++) {
		struct line line = classify(exg_source_code(source, next.line));
		struct exg_origin at = exg_source_origin(source, next.line);

		if (line.kind == OTHER ||
		    (line.kind == INSTRUCTION && !starts_with_byte(line.rest)))
			return exg_fail_at(error, at,
			                   "this line shows no address and bytes, as the objdump "
			                   "lines around it do; remove it or make it a comment");
		next.section += line.kind == SECTION;
		if (line.kind == FUNCTION) {
			exg_buffer_putc(&dump->names, '\0');
			next.function = dump->names.length;
			exg_buffer_add(&dump->names, line.rest, strlen(line.rest) - strlen(">:"));
		} else if (line.kind == INSTRUCTION) {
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

void exg_dump_translate(const char *code, struct exg_buffer *out)
{
	struct line line = classify(code);

	if (line.kind == FUNCTION) {
		int length = (int)strcspn(line.rest, "\">\\");

		exg_buffer_printf(out, ".type \"%.*s\", @function; \"%.*s\":", length, line.rest,
		                  length, line.rest);
	}
	if (line.kind != INSTRUCTION)
		return;
	exg_buffer_printf(out, ".Lat%" PRIx64 ": ", line.address);

	/* A branch ends in "401126 <main+0x10>". */
	const char *symbol = strstr(line.rest, " <"), *word = symbol;
	uint64_t target;

	while (word && word > line.rest && !isblank((unsigned char)word[-1]))
		word--;
	if (!symbol || read_address(word, &target) != symbol) {
		exg_buffer_puts(out, line.rest);
		return;
	}
	exg_buffer_add(out, line.rest, (size_t)(word - line.rest));
	/* In an object file, a call shows the next address until it is linked. */
	exg_buffer_printf(out, "%s%" PRIx64,
	                  exg_starts_with(line.rest, "call") ? ".Loutside" : ".Lat", target);
}
