#include "snippet/dialect.h"

static const char describing_directives[] =
	".loc .loc_mark_labels .file .size .ident .addrsig .addrsig_sym .symver";
static const char section_directives[] =
	".section .text .data .bss .previous .pushsection .popsection";
/* LLVM knows these, and the mnemonic after one, in lower case only. */
static const char prefixes[] = "lock rep repe repz repne repnz xacquire xrelease notrack";

enum { MOST_PREFIXES = 3 };

enum exg_syntax_sign exg_syntax_sign_of(const char *statement, size_t length)
{
	const char *end = statement + length, *at = exg_skip_labels(exg_skip_blanks(statement));
	enum exg_syntax_sign sign = EXG_NO_SIGN;

	if (*at == '.')
		return EXG_NO_SIGN;
	for (at += exg_word_length(at); at < end;) {
		size_t word = exg_word_length(at);

		if (*at == '%' && isalpha((unsigned char)at[1]))
			return EXG_SIGN_OF_ATT;
		if (*at == '[' || exg_is_register_word(at, word) || exg_starts_nocase(at, "ptr ") ||
		    exg_starts_nocase(at, "st("))
			sign = EXG_SIGN_OF_INTEL;
		at += word ? word : exg_literal_length(at);
	}
	return sign;
}

/* What follows a semicolon may be prose, so it counts only when nothing else tells. */
bool exg_looks_intel(const struct exg_source *source)
{
	enum exg_syntax_sign signs[2] = {EXG_NO_SIGN, EXG_NO_SIGN};

	for (size_t line = 0; line < source->count && signs[0] != EXG_SIGN_OF_ATT; line++) {
		const char *code = exg_source_code(source, line);

		if (exg_first_word_in(exg_skip_labels(code), ".intel_syntax .att_syntax"))
			break;
		for (bool later = false; *code && !exg_is_demangled_label(code); later = true) {
			size_t length = exg_statement_length(code);
			enum exg_syntax_sign sign = exg_syntax_sign_of(code, length);

			signs[later] = MAX(sign, signs[later]);
			code += length + (code[length] == ';');
		}
	}
	return signs[signs[0] == EXG_NO_SIGN] == EXG_SIGN_OF_INTEL;
}

bool exg_looks_nasm(const struct exg_source *source, size_t *line)
{
	for (*line = 0; *line < source->count; ++*line) {
		const char *code = exg_source_code(source, *line);
		const char *word = code + (*code == '[' || *code == '%');
		const char *rest = word + exg_word_length(word);

		/* From here on, any word may be a macro's name. */
		if (exg_first_word_in(code, ".macro"))
			return false;
		if (isblank((unsigned char)*rest) && !strpbrk(rest, ":=") &&
		    exg_first_word_in(word, *code == '%' ? "define macro include assign ifdef if"
		                                         : "bits default section global extern"))
			return true;
	}
	return false;
}

/* GNU's movsx also widens 32 bits, which LLVM knows only as movsxd. */
static bool is_movsxd(const char *word)
{
	const char *source = exg_first_word_in(word, "movsx") ? strchr(word, ',') : NULL;

	if (!source)
		return false;
	source = exg_skip_blanks(source + 1);
	return exg_starts_nocase(source, "dword ptr") ||
	       exg_register_of_word(source, exg_word_length(source)).bits == 32;
}

/* MSVC writes the address of a variable, relative to rip, as lea rcx, OFFSET FLAT:name. */
static bool is_lea_of_offset(const char *mnemonic, const char *word)
{
	return exg_starts_nocase(word, "offset flat:") && exg_first_word_in(mnemonic, "lea");
}

static bool has_suffix(const char *word, size_t length, const char *digits, char suffix)
{
	return isdigit((unsigned char)*word) &&
	       tolower((unsigned char)word[length - 1]) == suffix &&
	       strspn(word, digits) == length - 1;
}

static uint64_t bit_of_label(const char *digits)
{
	unsigned long number = strtoul(digits, NULL, 2);

	return number < 64 ? UINT64_C(1) << number : 0;
}

/* 110b is a number, unless it can be the nearest label 110 above. */
static bool is_binary(const struct exg_dialect *dialect, const char *mnemonic, const char *word,
                      size_t length)
{
	return word > mnemonic && has_suffix(word, length, "01", 'b') &&
	       !(dialect->binary_labels & bit_of_label(word)) &&
	       tolower((unsigned char)*mnemonic) != 'j' && !exg_starts_nocase(mnemonic, "loop") &&
	       !exg_starts_nocase(mnemonic, "call") &&
	       (dialect->intel ? !strchr(word, ']') : word[-1] == '$');
}

static bool is_prefix_or_its_mnemonic(const char *first, const char *word)
{
	const char *at = first;

	for (int n = 0; n < MOST_PREFIXES && at < word && exg_first_word_in(at, prefixes); n++)
		at = exg_skip_blanks(at + exg_word_length(at));
	return at == word && exg_first_word_in(first, prefixes);
}

/* LLVM takes MSVC's names, and those in UTF-8, only in quotes. */
static bool needs_quotes(const struct exg_dialect *dialect, const char *word, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (!isascii(word[i]) || (dialect->intel && word[i] == '@'))
			return true;
	return dialect->intel && (*word == '$' || *word == '?');
}

static void put_directive(const char *code, struct exg_buffer *out)
{
	for (size_t length; *code; code += length) {
		length = exg_word_length(code);
		if (length && needs_quotes(&(struct exg_dialect){0}, code, length))
			exg_buffer_printf(out, "\"%.*s\"", (int)length, code);
		else
			exg_buffer_add(out, code,
			               length = length ? length : exg_literal_length(code));
	}
}

/* objdump's "vmulps zmm1,zmm0,DWORD BCST [rax]" is "DWORD PTR [rax]{1to16}" to LLVM. It gives the
 * count itself where the registers do not show it. Returns the length of the text from BCST on. */
static size_t put_broadcast(const char *mnemonic, const char *word, struct exg_buffer *out)
{
	const char *address = word + strlen("BCST"), *end = strchr(word, ']') + 1;
	const char *vector = strstr(mnemonic + exg_word_length(mnemonic), "mm");
	const unsigned lane = word[-6] == 'Q' ? 64 : word[-6] == 'D' ? 32 : 16;

	exg_buffer_printf(out, "PTR%.*s", (int)(end - address), address);
	if (vector && !exg_starts_with(end, "{1to"))
		exg_buffer_printf(
			out, "{1to%u}",
			exg_register_of_word(vector - 1, exg_word_length(vector - 1)).bits / lane);
	return (size_t)(end - word);
}

static void put_word(struct exg_dialect *dialect, const char *mnemonic, const char *word,
                     size_t length, struct exg_buffer *out)
{
	bool hex = has_suffix(word, length, EXG_HEX_DIGITS, 'h');

	if (word < mnemonic && strspn(word, "01") == length)
		dialect->binary_labels |= bit_of_label(word);
	if (word == mnemonic && is_movsxd(word))
		exg_buffer_puts(out, "movsxd");
	else if (is_prefix_or_its_mnemonic(mnemonic, word))
		exg_buffer_put_cased(out, word, length, tolower);
	else if (hex || is_binary(dialect, mnemonic, word, length))
		exg_buffer_printf(out, "0%c%.*s", hex ? 'x' : 'b', (int)length - 1, word);
	else if (needs_quotes(dialect, word, length))
		exg_buffer_printf(out, "\"%.*s\"", (int)length, word);
	else
		exg_buffer_add(out, word, length);
}

/* An instruction as gcc, icc, MSVC and web tools write it. */
static void respell(struct exg_dialect *dialect, const char *code, struct exg_buffer *out)
{
	const char *end = code + strlen(code), *mnemonic = exg_skip_labels(code);
	bool has_scope = strstr(code, "::"), open_address = false;

	for (size_t length; code < end; code += length) {
		size_t scoped = has_scope && code > mnemonic ? exg_scoped_name_length(code) : 0;

		length = exg_word_length(code);
		if (code == mnemonic && *code == '.') {
			length = (size_t)(end - code);
			put_directive(code, out);
		} else if (code == mnemonic && exg_translate_demangled_call(code, out)) {
			return;
		} else if (scoped) {
			length = scoped;
			exg_buffer_printf(out, "\"%.*s\"", (int)length, code);
		} else if (code > mnemonic && is_lea_of_offset(mnemonic, code)) {
			length = strlen("offset ");
			exg_buffer_puts(out, "[rip + ");
			open_address = true;
		} else if (code > mnemonic && exg_starts_nocase(code, "flat:")) {
			length = strlen("flat:");
		} else if (dialect->intel && code > mnemonic && exg_starts_nocase(code, "short ")) {
			length = strlen("short ");
		} else if (code > mnemonic + strlen("v WORD") &&
		           exg_starts_with(code - strlen("WORD "), "WORD BCST ") &&
		           strchr(code, ']')) {
			length = put_broadcast(mnemonic, code, out);
		} else if (exg_starts_with(code, "[QWORD PTR ") && end[-1] == ']') {
			length = 1;
			end--;
		} else if (length) {
			put_word(dialect, mnemonic, code, length, out);
		} else {
			length = exg_literal_length(code);
			exg_buffer_add(out, code, length);
		}
	}
	if (open_address)
		exg_buffer_putc(out, ']');
}

void exg_dialect_follow(struct exg_dialect *dialect, const char *statement)
{
	statement = exg_skip_labels(exg_skip_blanks(statement));
	if (*statement == '.' && exg_first_word_in(statement, ".intel_syntax .att_syntax"))
		dialect->intel = tolower((unsigned char)statement[1]) == 'i';
}

static void translate_statement(struct exg_dialect *dialect, const char *code,
                                struct exg_buffer *out)
{
	bool directive = *code == '.' && code[exg_word_length(code)] != ':';

	exg_dialect_follow(dialect, code);
	dialect->saw_function |= directive && exg_first_word_in(code, ".cfi_startproc");
	if (directive && exg_first_word_in(code, section_directives))
		dialect->in_debug_section = strstr(code, ".debug_") && !strstr(code, ".text.");
	else if (dialect->in_debug_section ||
	         (directive && (exg_starts_with(code, ".cfi_") ||
	                        exg_first_word_in(code, describing_directives))))
		return;
	if (!dialect->intel || !exg_masm_translate(code, out))
		respell(dialect, code, out);
}

void exg_dialect_translate(struct exg_dialect *dialect, const char *code, size_t length,
                           struct exg_buffer *out)
{
	EXG_AUTOFREE char *line = exg_strndup(code, length);

	if (exg_translate_demangled_label(line, out))
		return;
	for (char *statement = line, *end; *statement; statement = end) {
		end = statement + exg_statement_length(statement);
		if (*end)
			*end++ = '\0';
		if (statement > line)
			exg_buffer_putc(out, ';');
		translate_statement(dialect, exg_trim(statement), out);
	}
}
