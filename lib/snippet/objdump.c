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

enum { LONGEST_ADDRESS = 16 };

enum line_kind { OTHER, IGNORED, GAP, SECTION, FUNCTION, INSTRUCTION };

struct dump_line {
	enum line_kind kind;
	bool has_address;
	uint64_t address;
	const char *rest; /* an instruction's bytes and text, or a function's name */
	size_t name_length;
};

static const char gdb_heading[] = "Dump of assembler code for function ";

/* What the tools print around the instructions. */
static const char *const ignored_starts[] = {"Dump of assembler code", "End of assembler",
                                             "In archive", "$ ", "(gdb)"};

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
	if (exg_starts_with(code, "Disassembly of section") ||
	    exg_starts_with(code, "Address range"))
		return SECTION;
	if (exg_starts_with(code, "..."))
		return GAP;
	for (size_t i = 0; i < EXG_COUNT(ignored_starts); i++)
		if (exg_starts_with(code, ignored_starts[i]))
			return IGNORED;
	return !*code || strstr(code, "file format ") || strstr(code, "R_X86_64_") ? IGNORED
	                                                                           : OTHER;
}

static bool starts_with_byte(const char *text)
{
	return exg_hex_digit(text[0]) >= 0 && exg_hex_digit(text[1]) >= 0 &&
	       (text[2] == '\0' || isblank((unsigned char)text[2]));
}

/* Bytes alone, or well apart from a mnemonic; "fd = open(path);" is neither. */
static bool is_bytes_without_address(const char *code, bool needs_text)
{
	const char *end = code;

	while (starts_with_byte(end) && end[2] == ' ' && starts_with_byte(end + 3))
		end += 3;
	if (!starts_with_byte(end) || strchr(code, ';'))
		return false;
	end += 2;

	const char *text = exg_skip_blanks(end);

	return *text ? (*end == '\t' || text > end + 1) &&
	                       (islower((unsigned char)*text) || strchr("({<", *text))
	             : !needs_text;
}

static struct dump_line heading(const char *name, const char *suffix, bool has_address)
{
	return (struct dump_line){FUNCTION, has_address, .rest = name,
	                          .name_length = strlen(name) - strlen(suffix)};
}

/* "401126: ...", gdb's "=> 0x401126 <+4>: ..." and the headings "401126 <main>:" and "<main>:". */
static struct dump_line classify(const char *code)
{
	struct dump_line line = {.kind = kind_without_address(code)};
	const char *rest = read_address(
		exg_starts_with(code, "=>") ? exg_skip_blanks(code + 2) : code, &line.address);

	if (exg_starts_with(code, gdb_heading) && exg_ends_with(code, ":"))
		return heading(code + strlen(gdb_heading), ":", true);
	if (*code == '<' && exg_ends_with(code, ">:"))
		return heading(code + 1, ">:", false);
	if (line.kind != OTHER || !rest)
		return line;
	if (exg_starts_with(rest, " <") && exg_ends_with(rest, ">:"))
		return heading(rest + 2, ">:", true);
	if (exg_starts_with(rest, " <") && strstr(rest, ">:"))
		rest = strstr(rest, ">:") + 1;
	/* A label in C source may read as hex. */
	if (*rest == ':' && rest[1] && rest[1] != ':' && !strchr(rest, ';')) {
		line.rest = exg_skip_blanks(rest + 1);
		line.kind = INSTRUCTION;
		line.has_address = true;
	}
	return line;
}

/* The line, once the dump's form tells instructions from source. */
static struct dump_line read_line(const char *code, struct exg_dump_form form)
{
	struct dump_line line = classify(code);

	if (line.kind == INSTRUCTION &&
	    (!form.has_addresses || (form.has_bytes && !starts_with_byte(line.rest))))
		line.kind = OTHER;
	if (line.kind == OTHER && !form.has_addresses &&
	    (!form.has_bytes || is_bytes_without_address(code, false)))
		line = (struct dump_line){INSTRUCTION, .rest = code};
	return line;
}

/* Else it was added by hand, and must not be passed over. */
static bool is_source(const char *code)
{
	const char *operands = exg_skip_blanks(code + exg_word_length(code));

	if (strchr(code, ';') || !isalpha((unsigned char)*code) || exg_ends_with(code, ":"))
		return true;
	if (*operands == '\0')
		return exg_first_word_in(code, "do else");
	return operands == code + exg_word_length(code) || strpbrk(code, "={}") ||
	       exg_syntax_sign_of(code, strlen(code)) == EXG_NO_SIGN;
}

/* "1: addl %eax, %ebx" is plain assembly too, so a dump without bytes must show more. */
static struct exg_dump_form find_columns(const struct exg_source *source)
{
	bool only_dump_lines = true, telling = false, certain = false;
	bool bare_heading = false, bare_bytes = false, only_bytes = true;

	for (size_t i = 0; i < source->count; i++) {
		const char *code = exg_source_code(source, i);
		struct dump_line line = classify(code);

		if (line.kind == INSTRUCTION && starts_with_byte(line.rest))
			return (struct exg_dump_form){true, .has_bytes = true,
			                              .has_addresses = true};
		only_dump_lines &= line.kind != OTHER;
		certain |= (line.kind == FUNCTION && line.has_address) ||
		           (line.kind == INSTRUCTION && strstr(code, ">:"));
		telling |= line.kind == INSTRUCTION &&
		           (exg_ends_with(code, ">") || (isdigit((unsigned char)*code) &&
		                                         code[strspn(code, "0123456789")] != ':'));
		bare_heading |= line.kind == FUNCTION && !line.has_address;
		bare_bytes |= is_bytes_without_address(code, true);
		only_bytes &= line.kind == OTHER ? is_bytes_without_address(code, false)
		                                 : line.kind != INSTRUCTION;
	}
	if (certain || (only_dump_lines && telling))
		return (struct exg_dump_form){true, .has_addresses = true};
	if (bare_heading || (bare_bytes && only_bytes))
		return (struct exg_dump_form){true, .has_bytes = bare_bytes};
	return (struct exg_dump_form){0};
}

struct exg_dump_form exg_dump_form_of(const struct exg_source *source)
{
	struct exg_dump_form form = find_columns(source);
	enum exg_syntax_sign highest = EXG_NO_SIGN;

	for (size_t i = 0; form.is_dump && i < source->count; i++) {
		const char *code = exg_source_code(source, i);
		struct dump_line line = read_line(code, form);
		enum exg_syntax_sign sign =
			line.kind == INSTRUCTION && !form.has_bytes
				? exg_syntax_sign_of(line.rest, strcspn(line.rest, "<"))
				: EXG_NO_SIGN;

		form.has_source = form.has_source || (line.kind == OTHER && is_source(code));
		highest = sign > highest ? sign : highest;
	}
	form.intel = highest == EXG_SIGN_OF_INTEL;
	return form;
}

/* Returns the text after the bytes. */
static const char *read_bytes(const char *text, struct exg_buffer *bytes)
{
	while (starts_with_byte(text)) {
		exg_buffer_add_from_hex(bytes, text, 2);
		text += text[2] == ' ' ? 3 : 2;
	}
	return exg_skip_blanks(text);
}

/* next holds what the headings above this line have said. */
static void add_instruction(struct exg_dump *dump, struct dump_line line,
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
		struct dump_line line = read_line(exg_source_code(source, next.line), form);

		if (line.kind == OTHER && !form.has_source)
			return exg_fail_at(error, exg_source_origin(source, next.line),
			                   "this line shows no address and bytes, as the objdump "
			                   "lines around it do; remove it or make it a comment");
		/* Without addresses, no distance across a gap is known. */
		next.section += line.kind == SECTION || (line.kind == GAP && !form.has_addresses);
		if (line.kind == FUNCTION) {
			exg_buffer_putc(&dump->names, '\0');
			next.function = dump->names.length;
			exg_buffer_add(&dump->names, line.rest, line.name_length);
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

static void translate_heading(struct dump_line line, struct exg_buffer *out)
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
static void translate_instruction(struct dump_line line, size_t restarts, struct exg_buffer *out)
{
	const char *symbol = strstr(line.rest, " <"), *word = symbol;
	uint64_t target;

	if (line.has_address) {
		put_label(line.address, restarts, out);
		exg_buffer_puts(out, ": ");
	}
	while (word && word > line.rest && !isblank((unsigned char)word[-1]))
		word--;
	if (!symbol || read_address(word, &target) != symbol) {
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
		struct dump_line line = read_line(code, form);

		if (line.kind == INSTRUCTION && !form.has_addresses && exg_ends_with(code, ">"))
			return exg_fail_at(
				error, exg_source_origin(source, i),
				"with neither addresses nor bytes, where this branch leads is "
				"not known; let objdump show one of them");
		if (line.kind == INSTRUCTION && line.address < reached && form.has_source)
			return exg_fail_at(
				error, exg_source_origin(source, i),
				"the addresses go back here; in gdb, use disassemble /s, not /m");
		if (line.kind == INSTRUCTION || line.kind == FUNCTION || line.kind == SECTION)
			reached = line.address;
		at_zero += line.kind == INSTRUCTION && line.address == 0;
		if (line.kind == INSTRUCTION)
			translate_instruction(line, at_zero ? at_zero - 1 : 0, out);
		else if (line.kind == FUNCTION)
			translate_heading(line, out);
		else if (line.kind == OTHER && !form.has_source)
			exg_buffer_puts(out, code);
		exg_buffer_putc(out, '\n');
	}
	return true;
}
