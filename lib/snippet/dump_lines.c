#include "snippet/dump_lines.h"

enum {
	SHORTEST_BARE_ADDRESS = 4, /* one with neither 0x nor a colon */
	MOST_WORDS_BEFORE_ADDRESS = 6,
	PERF_SOURCE_OUTDENT = 2, /* perf prints source this far left of the instructions */
	PERF_MARGIN = 8,         /* instructions further left show that blanks were lost */
};

static const char gdb_heading[] = "Dump of assembler code for function ";
static const char go_heading[] = "TEXT ";

/* What objdump --visualize-jumps draws after the address. */
static const char jump_arrows[] = " \t|/\\-+>X,'";

/* What the tools print around the instructions. */
static const char *const ignored_starts[] = {
	"Dump of assembler code", "End of assembler", "In archive", "$ ", "(gdb)", ";"};

/* Of a word of whole bytes, else 0. The one mnemonic that spells bytes is fadd. */
static size_t bytes_length(const char *text)
{
	size_t length = strspn(text, EXG_HEX_DIGITS);

	return length % 2 == 0 && (!text[length] || isblank((unsigned char)text[length])) &&
	                       !exg_first_word_in(text, "fadd")
	               ? length
	               : 0;
}

const char *exg_dump_bytes(const char *text, struct exg_buffer *bytes)
{
	for (size_t length; (length = bytes_length(text));) {
		if (bytes)
			exg_buffer_add_from_hex(bytes, text, length);
		text += length;
		if (length > 2 || *text != ' ' || bytes_length(text + 1) != 2)
			return exg_skip_blanks(text);
		text++;
	}
	return text;
}

const char *exg_dump_branch_target(const char *text)
{
	while (exg_first_word_in(text, "bnd notrack cs ds"))
		text = exg_skip_blanks(text + exg_word_length(text));

	const char *operand = exg_skip_blanks(text + strcspn(text, " \t"));

	if ((*text != 'j' && !exg_first_word_in(text, "call callq loop loope loopne")) ||
	    !*operand || *operand == '*' ||
	    exg_syntax_sign_of(text, strcspn(text, "<(;")) != EXG_NO_SIGN)
		return NULL;
	return operand;
}

bool exg_dump_is_padding(const char *text)
{
	const char *nop = strstr(text, "nop");

	return exg_first_word_in(text, "nop nopl nopw cs data16") && nop && strpbrk(nop, "([");
}

bool exg_dump_is_relocated(const struct exg_source *source, size_t line)
{
	return line + 1 < source->count && strstr(exg_source_code(source, line + 1), "R_X86_64_");
}

/* Errs toward yes, since a line of source that is taken for an instruction is refused aloud. */
static bool reads_as_instruction(const char *text)
{
	const char *end = text + exg_word_length(text), *operands = exg_skip_blanks(end);

	if (!isalpha((unsigned char)*text) || strpbrk(text, ";=") || exg_ends_with(text, ":") ||
	    exg_ends_with(text, "{") || exg_ends_with(text, ","))
		return false;
	if (!*operands)
		return !exg_first_word_in(text, "do else");
	return operands > end && (*operands == '$' || exg_starts_with(operands, "0x") ||
	                          exg_dump_branch_target(text) ||
	                          exg_syntax_sign_of(text, strlen(text)) != EXG_NO_SIGN);
}

/* Bytes alone, or well apart from a mnemonic; "fd = open(path);" is neither. */
static bool is_bytes_without_address(const char *code, bool needs_text)
{
	const char *text = exg_dump_bytes(code, NULL);

	if (bytes_length(code) != 2 || strchr(code, ';'))
		return false;
	return *text ? (text[-1] == '\t' || isblank((unsigned char)text[-2])) &&
	                       (islower((unsigned char)*text) || strchr("({<", *text))
	             : !needs_text;
}

static enum exg_dump_kind kind_without_address(const char *code)
{
	if (exg_starts_with(code, "Disassembly of section") ||
	    exg_starts_with(code, "Address range"))
		return EXG_DUMP_SECTION;
	if (exg_starts_with(code, "..."))
		return EXG_DUMP_GAP;
	EXG_EACH_OF (start, ignored_starts)
		if (exg_starts_with(code, *start))
			return EXG_DUMP_IGNORED;
	return !*code || strstr(code, "file format ") || strstr(code, "R_X86_64_")
	               ? EXG_DUMP_IGNORED
	               : EXG_DUMP_OTHER;
}

static struct exg_dump_line heading(const char *name, const char *end, bool has_address)
{
	return (struct exg_dump_line){EXG_DUMP_FUNCTION, has_address, .rest = name,
	                              .name_length = (size_t)(end - name)};
}

/* "401126: ...", gdb's "=> 0x401126 <+4>: ..." and the headings "401126 <main>:" and "<main>:". */
static struct exg_dump_line classify(const char *code)
{
	struct exg_dump_line line = {.kind = kind_without_address(code), .rest = code};
	bool marked = exg_starts_with(code, "=>") || exg_starts_with(code, "->");
	const char *start = marked ? exg_skip_blanks(code + 2) : code, *end = strchr(code, '\0');
	const char *rest = exg_dump_address(start, &line.address);

	if (exg_starts_with(code, gdb_heading) && exg_ends_with(code, ":"))
		return heading(code + strlen(gdb_heading), end - 1, true);
	if (exg_starts_with(code, go_heading) && strstr(code, "(SB)"))
		return heading(code + strlen(go_heading), strstr(code, "(SB)"), true);
	/* llvm-objdump --symbolize-operands puts a label such as <L0>: at each branch's target. */
	if (*code == '<' && exg_matches("<L[0-9]*>:", code))
		return (struct exg_dump_line){EXG_DUMP_IGNORED, .rest = code};
	if (*code == '<' && exg_ends_with(code, ">:"))
		return heading(code + 1, end - 2, false);
	if (line.kind != EXG_DUMP_OTHER || !rest)
		return line;
	if (exg_starts_with(rest, " <") && exg_ends_with(rest, ">:"))
		return heading(rest + 2, end - 2, true);
	if (exg_starts_with(rest, " <") && strstr(rest, ">:"))
		rest = strstr(rest, ">:") + 1;
	/* A label in C source may read as hex, but does not begin with 0x. */
	if (*rest == ':' && rest[1] && rest[1] != ':' &&
	    (!strchr(rest, ';') || exg_starts_with(start, "0x"))) {
		line.rest = rest + 1 + strspn(rest + 1, jump_arrows);
		line.kind = *line.rest == ';' ? EXG_DUMP_IGNORED : EXG_DUMP_INSTRUCTION;
		line.has_address = true;
	}
	return line;
}

/* Any tool's "... ADDRESS BYTES ...", whatever stands before it. A line that has an address and no
 * bytes keeps its kind, and gets the address. */
static void find_address_and_bytes(const char *code, struct exg_dump_line *line)
{
	/* The numbers of a directive, as in ".loc 4 1807 34", are neither. */
	if (*code == '.' && isblank((unsigned char)code[exg_word_length(code)]))
		return;
	for (int words = 0; *code && words <= MOST_WORDS_BEFORE_ADDRESS; words++) {
		const char *end = code + strcspn(code, " \t"), *next = exg_skip_blanks(end);
		const char *section_end = memchr(code, ':', (size_t)(end - 1 - code));
		const char *start = section_end && *code == '.' ? section_end + 1 : code;
		uint64_t address;
		const char *after = exg_dump_address(start, &address);

		code = next;
		if (!after || after + (*after == ':') != end ||
		    (*after != ':' && after - start < SHORTEST_BARE_ADDRESS))
			continue;
		/* Of three numbers in a row, the first is a line's. */
		if (bytes_length(next) > 2 && bytes_length(exg_dump_bytes(next, NULL)))
			continue;
		if (bytes_length(next)) {
			*line = (struct exg_dump_line){EXG_DUMP_INSTRUCTION, true, address,
			                               .rest = next};
			return;
		}
		if (!line->has_address)
			line->address = address;
		line->has_address = true;
	}
}

static struct exg_perf_margin margin_of(const struct exg_source *source, size_t line,
                                        bool has_bytes)
{
	return exg_perf_margin_of(exg_source_code(source, line), source->items[line].indent,
	                          has_bytes);
}

/* The source of a program in assembly reads as instructions too; only its column tells. */
static bool is_perf_instruction(struct exg_perf_margin margin, struct exg_dump_form form)
{
	if (margin.has_colon_bar)
		return margin.is_counted && margin.has_label;
	/* The title has "percent: local period", and the summary of -l "99.74 p.c:7". */
	if (strcasestr(margin.rest, "percent: ") ||
	    (strchr(margin.rest, ':') && !strpbrk(margin.rest, " \t")))
		return false;
	if (margin.has_arrow || margin.has_percent)
		return true;
	if (form.has_bytes)
		return bytes_length(margin.rest) == 2 && !strpbrk(margin.rest, ";=");
	if (form.perf_column >= PERF_MARGIN && !margin.has_label &&
	    margin.column + PERF_SOURCE_OUTDENT == form.perf_column)
		return false;
	return reads_as_instruction(margin.rest);
}

static struct exg_dump_line perf_line(struct exg_perf_margin margin, struct exg_dump_form form)
{
	struct exg_dump_line line = classify(margin.rest);

	if (line.kind == EXG_DUMP_FUNCTION || line.kind == EXG_DUMP_SECTION)
		return line;
	if (!*margin.rest || !is_perf_instruction(margin, form))
		return (struct exg_dump_line){EXG_DUMP_IGNORED, .rest = margin.rest};
	return (struct exg_dump_line){EXG_DUMP_INSTRUCTION, margin.has_label, margin.label,
	                              margin.rest, .names_target = margin.leaves_function};
}

/* " 48 0f af c0" above "401126 imul rax,rax". */
static bool is_bytes_above_address(const struct exg_source *source, size_t line, uint64_t *address)
{
	const char *code = exg_source_code(source, line);
	const char *after = line + 1 < source->count
	                            ? exg_dump_address(exg_source_code(source, line + 1), address)
	                            : NULL;

	return bytes_length(code) == 2 && !*exg_dump_bytes(code, NULL) && after &&
	       isblank((unsigned char)*after) && !bytes_length(exg_skip_blanks(after));
}

struct exg_dump_line exg_dump_line_of(const struct exg_source *source, size_t at,
                                      struct exg_dump_form form)
{
	if (form.from_perf)
		return perf_line(margin_of(source, at, form.has_bytes), form);

	const char *code = exg_source_code(source, at);
	struct exg_dump_line line = classify(code);

	if (line.kind == EXG_DUMP_INSTRUCTION &&
	    (!form.has_addresses || (form.has_bytes && !bytes_length(line.rest))))
		line.kind = EXG_DUMP_OTHER;
	if (line.kind != EXG_DUMP_OTHER)
		return line;
	if (form.has_loose_columns)
		find_address_and_bytes(code, &line);
	else if (form.has_bytes_above && is_bytes_above_address(source, at, &line.address))
		line = (struct exg_dump_line){EXG_DUMP_INSTRUCTION, true, line.address,
		                              .rest = code};
	else if ((form.has_bytes_above || (!form.has_addresses && !form.has_bytes)) &&
	         exg_ends_with(code, ":"))
		line = heading(code, strchr(code, '\0') - 1, false);
	else if (!form.has_addresses && (!form.has_bytes || is_bytes_without_address(code, false)))
		line = (struct exg_dump_line){EXG_DUMP_INSTRUCTION, .rest = code};
	return line;
}

static struct exg_dump_form perf_form(const struct exg_source *source)
{
	struct exg_dump_form form = {0};

	for (size_t i = 0; i < source->count; i++) {
		struct exg_perf_margin margin = margin_of(source, i, true);

		form.from_perf |= margin.has_percent || margin.has_arrow ||
		                  (margin.has_colon_bar && margin.is_counted && margin.has_label);
		form.has_bytes |= bytes_length(margin.rest) == 2 &&
		                  bytes_length(exg_skip_blanks(margin.rest + 2)) == 2;
		if (margin.has_arrow)
			form.perf_column = margin.column;
	}
	form.is_dump = form.has_addresses = form.has_source = form.from_perf;
	return form;
}

/* Words that only happen to read as addresses and bytes do not add up from line to line. */
static bool has_loose_columns(const struct exg_source *source)
{
	EXG_SCOPED(buffer) bytes = {0};
	uint64_t last = 0;
	bool adds_up = false;

	for (size_t i = 0; i < source->count && !adds_up; i++) {
		struct exg_dump_line line = {0};

		find_address_and_bytes(exg_source_code(source, i), &line);
		if (line.kind != EXG_DUMP_INSTRUCTION)
			continue;
		adds_up = bytes.length && line.address == last + bytes.length;
		last = line.address;
		exg_buffer_clear(&bytes);
		exg_dump_bytes(line.rest, &bytes);
	}
	return adds_up;
}

/* As in "jne 7 <f+0x7>", which no assembler takes. */
static bool branches_to_offset(const char *code)
{
	const char *target = exg_ends_with(code, ">") ? exg_dump_branch_target(code) : NULL;
	uint64_t address;

	target = target ? exg_dump_address(target, &address) : NULL;
	return target && exg_starts_with(target, " <");
}

/* "1: addl %eax, %ebx" is plain assembly too, so a dump without bytes must show more. */
static struct exg_dump_form find_columns(const struct exg_source *source)
{
	bool only_dump_lines = true, has_sign_of_dump = false, certain = false;
	bool bare_text = false, bare_bytes = false, only_bytes = true;

	for (size_t i = 0; i < source->count; i++) {
		const char *code = exg_source_code(source, i);
		struct exg_dump_line line = classify(code);
		bool instruction = line.kind == EXG_DUMP_INSTRUCTION;
		uint64_t address, next;

		if (is_bytes_above_address(source, i, &address) && i + 2 < source->count &&
		    is_bytes_above_address(source, i + 2, &next) &&
		    next == address + (strlen(code) + 1) / 3)
			return (struct exg_dump_form){true, .has_bytes = true,
			                              .has_addresses = true,
			                              .has_bytes_above = true, .has_source = true};
		if (instruction && bytes_length(line.rest) == 2)
			return (struct exg_dump_form){true, .has_bytes = true,
			                              .has_addresses = true};
		only_dump_lines &= line.kind != EXG_DUMP_OTHER;
		certain |= (line.kind == EXG_DUMP_FUNCTION && line.has_address) ||
		           (instruction && (strstr(code, ">:") || line.address > UINT32_MAX));
		has_sign_of_dump |= instruction && (exg_ends_with(code, ">") ||
		                                    (isdigit((unsigned char)*code) &&
		                                     code[strspn(code, "0123456789")] != ':'));
		bare_text |= (line.kind == EXG_DUMP_FUNCTION && !line.has_address) ||
		             branches_to_offset(code);
		bare_bytes |= is_bytes_without_address(code, true);
		only_bytes &= line.kind == EXG_DUMP_OTHER ? is_bytes_without_address(code, false)
		                                          : !instruction;
	}
	if (has_loose_columns(source))
		return (struct exg_dump_form){true, .has_bytes = true, .has_addresses = true,
		                              .has_loose_columns = true, .has_source = true};
	if (certain || (only_dump_lines && has_sign_of_dump))
		return (struct exg_dump_form){true, .has_addresses = true};
	if (bare_text || (bare_bytes && only_bytes))
		return (struct exg_dump_form){true, .has_bytes = bare_bytes};
	return (struct exg_dump_form){0};
}

struct exg_dump_form exg_dump_form_of(const struct exg_source *source)
{
	struct exg_dump_form form = perf_form(source);
	enum exg_syntax_sign highest = EXG_NO_SIGN;

	if (!form.from_perf)
		form = find_columns(source);
	for (size_t i = 0; form.is_dump && i < source->count; i++) {
		struct exg_dump_line line = exg_dump_line_of(source, i, form);
		enum exg_syntax_sign sign =
			line.kind == EXG_DUMP_INSTRUCTION && !form.has_bytes
				? exg_syntax_sign_of(line.rest, strcspn(line.rest, "<;"))
				: EXG_NO_SIGN;

		form.has_source |= line.kind == EXG_DUMP_OTHER &&
		                   !reads_as_instruction(exg_source_code(source, i));
		highest = MAX(highest, sign);
	}
	form.intel = highest == EXG_SIGN_OF_INTEL;
	return form;
}
