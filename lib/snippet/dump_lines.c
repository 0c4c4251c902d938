#include "snippet/dump_lines.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "snippet/dialect.h"
#include "snippet/words.h"

enum { LONGEST_ADDRESS = 16 };

static const char gdb_heading[] = "Dump of assembler code for function ";

/* What objdump --visualize-jumps draws after the address. */
static const char jump_arrows[] = " \t|/\\-+>X,'";

/* What the tools print around the instructions. */
static const char *const ignored_starts[] = {"Dump of assembler code", "End of assembler",
                                             "In archive", "$ ", "(gdb)"};

const char *exg_dump_address(const char *text, uint64_t *address)
{
	size_t length = 0;

	text += exg_starts_with(text, "0x") ? 2 : 0;
	for (*address = 0; exg_hex_digit(text[length]) >= 0; length++)
		*address = *address << 4 | (unsigned)exg_hex_digit(text[length]);
	return length && length <= LONGEST_ADDRESS ? text + length : NULL;
}

static enum exg_dump_kind kind_without_address(const char *code)
{
	if (exg_starts_with(code, "Disassembly of section") ||
	    exg_starts_with(code, "Address range"))
		return EXG_DUMP_SECTION;
	if (exg_starts_with(code, "..."))
		return EXG_DUMP_GAP;
	for (size_t i = 0; i < EXG_COUNT(ignored_starts); i++)
		if (exg_starts_with(code, ignored_starts[i]))
			return EXG_DUMP_IGNORED;
	return !*code || strstr(code, "file format ") || strstr(code, "R_X86_64_")
	               ? EXG_DUMP_IGNORED
	               : EXG_DUMP_OTHER;
}

bool exg_dump_starts_with_byte(const char *text)
{
	return exg_hex_digit(text[0]) >= 0 && exg_hex_digit(text[1]) >= 0 &&
	       (text[2] == '\0' || isblank((unsigned char)text[2]));
}

/* Bytes alone, or well apart from a mnemonic; "fd = open(path);" is neither. */
static bool is_bytes_without_address(const char *code, bool needs_text)
{
	const char *end = code;

	while (exg_dump_starts_with_byte(end) && end[2] == ' ' &&
	       exg_dump_starts_with_byte(end + 3))
		end += 3;
	if (!exg_dump_starts_with_byte(end) || strchr(code, ';'))
		return false;
	end += 2;

	const char *text = exg_skip_blanks(end);

	return *text ? (*end == '\t' || text > end + 1) &&
	                       (islower((unsigned char)*text) || strchr("({<", *text))
	             : !needs_text;
}

static struct exg_dump_line heading(const char *name, const char *suffix, bool has_address)
{
	return (struct exg_dump_line){EXG_DUMP_FUNCTION, has_address, .rest = name,
	                              .name_length = strlen(name) - strlen(suffix)};
}

/* "401126: ...", gdb's "=> 0x401126 <+4>: ..." and the headings "401126 <main>:" and "<main>:". */
static struct exg_dump_line classify(const char *code)
{
	struct exg_dump_line line = {.kind = kind_without_address(code)};
	const char *rest = exg_dump_address(
		exg_starts_with(code, "=>") ? exg_skip_blanks(code + 2) : code, &line.address);

	if (exg_starts_with(code, gdb_heading) && exg_ends_with(code, ":"))
		return heading(code + strlen(gdb_heading), ":", true);
	if (*code == '<' && exg_ends_with(code, ">:"))
		return heading(code + 1, ">:", false);
	if (line.kind != EXG_DUMP_OTHER || !rest)
		return line;
	if (exg_starts_with(rest, " <") && exg_ends_with(rest, ">:"))
		return heading(rest + 2, ">:", true);
	if (exg_starts_with(rest, " <") && strstr(rest, ">:"))
		rest = strstr(rest, ">:") + 1;
	/* A label in C source may read as hex. */
	if (*rest == ':' && rest[1] && rest[1] != ':' && !strchr(rest, ';')) {
		line.rest = rest + 1 + strspn(rest + 1, jump_arrows);
		line.kind = EXG_DUMP_INSTRUCTION;
		line.has_address = true;
	}
	return line;
}

struct exg_dump_line exg_dump_line_of(const char *code, struct exg_dump_form form)
{
	struct exg_dump_line line = classify(code);

	if (line.kind == EXG_DUMP_INSTRUCTION &&
	    (!form.has_addresses || (form.has_bytes && !exg_dump_starts_with_byte(line.rest))))
		line.kind = EXG_DUMP_OTHER;
	if (line.kind == EXG_DUMP_OTHER && !form.has_addresses &&
	    (!form.has_bytes || is_bytes_without_address(code, false)))
		line = (struct exg_dump_line){EXG_DUMP_INSTRUCTION, .rest = code};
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
		struct exg_dump_line line = classify(code);

		if (line.kind == EXG_DUMP_INSTRUCTION && exg_dump_starts_with_byte(line.rest))
			return (struct exg_dump_form){true, .has_bytes = true,
			                              .has_addresses = true};
		only_dump_lines &= line.kind != EXG_DUMP_OTHER;
		certain |= (line.kind == EXG_DUMP_FUNCTION && line.has_address) ||
		           (line.kind == EXG_DUMP_INSTRUCTION && strstr(code, ">:"));
		telling |= line.kind == EXG_DUMP_INSTRUCTION &&
		           (exg_ends_with(code, ">") || (isdigit((unsigned char)*code) &&
		                                         code[strspn(code, "0123456789")] != ':'));
		bare_heading |= line.kind == EXG_DUMP_FUNCTION && !line.has_address;
		bare_bytes |= is_bytes_without_address(code, true);
		only_bytes &= line.kind == EXG_DUMP_OTHER ? is_bytes_without_address(code, false)
		                                          : line.kind != EXG_DUMP_INSTRUCTION;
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
		struct exg_dump_line line = exg_dump_line_of(code, form);
		enum exg_syntax_sign sign =
			line.kind == EXG_DUMP_INSTRUCTION && !form.has_bytes
				? exg_syntax_sign_of(line.rest, strcspn(line.rest, "<"))
				: EXG_NO_SIGN;

		form.has_source =
			form.has_source || (line.kind == EXG_DUMP_OTHER && is_source(code));
		highest = sign > highest ? sign : highest;
	}
	form.intel = highest == EXG_SIGN_OF_INTEL;
	return form;
}
