#include "snippet/dialect.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "x86/registers.h"
#include "llvm/mc.h"

static const char describing_directives[] =
	".loc .loc_mark_labels .file .size .ident .addrsig .addrsig_sym .symver";
static const char section_directives[] =
	".section .text .data .bss .previous .pushsection .popsection";

enum { WORD_SIZE = 24 };

static struct exg_register register_of(const char *word, size_t length)
{
	char name[WORD_SIZE] = "";

	memcpy(name, word, length < WORD_SIZE ? length : 0);
	return exg_register_describe(exg_register_find(name));
}

bool exg_is_register_word(const char *word, size_t length)
{
	enum exg_file file = register_of(word, length).file;

	return file == EXG_FILE_GENERAL || file == EXG_FILE_VECTOR || file == EXG_FILE_MASK ||
	       file == EXG_FILE_MMX;
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '.')
		length++;
	return length;
}

static const char *skip_labels(const char *code)
{
	for (size_t length; (length = word_length(code)) && code[length] == ':';)
		code += length + 1 + strspn(code + length + 1, " \t");
	return code;
}

static bool has_intel_operand(const char *operands)
{
	if (strchr(operands, '[') || strcasestr(operands, " ptr ") || strcasestr(operands, "st("))
		return true;
	while (*operands) {
		size_t length = word_length(operands);

		if (exg_is_register_word(operands, length))
			return true;
		operands += length ? length : 1;
	}
	return false;
}

bool exg_looks_intel(const struct exg_source *source)
{
	bool intel = false;

	for (size_t line = 0; line < source->count; line++) {
		const char *code = skip_labels(exg_source_code(source, line));
		const char *percent = strchr(code, '%');

		if (exg_starts_with(code, ".intel_syntax") || exg_starts_with(code, ".att_syntax"))
			break;
		if (*code == '.')
			continue;
		if (percent && isalpha((unsigned char)percent[1]))
			return false;
		intel = intel || has_intel_operand(code + word_length(code));
	}
	return intel;
}

/* GNU's movsx also widens 32 bits, which LLVM knows only as movsxd. */
static bool is_movsxd(const char *word, size_t length)
{
	const char *source = strchr(word, ',');

	if (length != strlen("movsx") || strncasecmp(word, "movsx", length) != 0 || !source)
		return false;
	source += 1 + strspn(source + 1, " \t");
	return strncasecmp(source, "dword ptr", strlen("dword ptr")) == 0 ||
	       register_of(source, word_length(source)).bits == 32;
}

static bool is_suffixed_hex(const char *word, size_t length)
{
	return isdigit((unsigned char)*word) && tolower((unsigned char)word[length - 1]) == 'h' &&
	       strspn(word, "0123456789abcdefABCDEF") == length - 1;
}

/* Intel syntax as gcc and others write it. None of these is valid in AT&T syntax. */
static void respell(const char *code, struct exg_buffer *out)
{
	const char *end = code + strlen(code), *mnemonic = skip_labels(code);

	for (size_t length; code < end; code += length) {
		length = word_length(code);
		if (exg_starts_with(code, "FLAT:") && code > mnemonic) {
			length = strlen("FLAT:");
		} else if (exg_starts_with(code, "[QWORD PTR ") && end[-1] == ']') {
			length = 1;
			end--;
		} else if (code == mnemonic && is_movsxd(code, length)) {
			exg_buffer_puts(out, "movsxd");
		} else if (is_suffixed_hex(code, length)) {
			exg_buffer_puts(out, "0x");
			exg_buffer_add(out, code, length - 1);
		} else {
			length += length == 0;
			exg_buffer_add(out, code, length);
		}
	}
}

static bool only_describes(const char *directive)
{
	return exg_starts_with(directive, ".cfi_") ||
	       exg_has_word(describing_directives, directive);
}

void exg_dialect_translate(struct exg_dialect *dialect, const char *code, struct exg_buffer *out)
{
	char directive[WORD_SIZE] = "";
	size_t length = *code == '.' ? word_length(code) : 0;
	bool alone = !strchr(code, ';');

	memcpy(directive, code, length < WORD_SIZE ? length : WORD_SIZE - 1);
	dialect->saw_function |= exg_equal(directive, ".cfi_startproc");
	if (length && exg_has_word(section_directives, directive))
		dialect->in_debug_section = strstr(code, ".debug_") && !strstr(code, ".text.");
	else if (dialect->in_debug_section || (length && alone && only_describes(directive)))
		return;
	if (*skip_labels(code) == '.' || strchr(code, '"'))
		exg_buffer_puts(out, code);
	else
		respell(code, out);
}
