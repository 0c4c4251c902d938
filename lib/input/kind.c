/* The kind of an input words a refusal, and turns exg-yaml around. It never drops a line. */
#include "input/input.h"

enum { PEEK_BYTES = 1 << 16, LINE_BYTES = 1024 };

/* Whole cells of a header, and of the rows below it. */
static const char table_cells[] =
	"opcode opcode_name name mode config status asm hex value "
	"cluster_id latency inverse_throughput uops ok noisy skipped error";
static const char assembly_words[] = "nop ret retq rax rbx rcx rdx rsi rdi eax ecx xmm0 ymm0 zmm0";

/* How many of the line's parts, between any of the separators, are words of the list. */
static size_t count_listed(const char *line, const char *separators, const char *list)
{
	char copy[LINE_BYTES];
	size_t found = 0;

	snprintf(copy, sizeof copy, "%s", line);
	for (char *rest = copy, *part; (part = strsep(&rest, separators));)
		found += *(part = exg_trim(part)) && !strchr(part, ' ') && exg_has_word(list, part);
	return found;
}

/* The line is trimmed, and in lower case. */
static enum exg_input_kind kind_of_line(const char *line)
{
	const char *percent = strchr(line, '%'), *field = line + strspn(line, "{ ");

	if (*line == '#')
		return strstr(line, "exg-snippet ") || strstr(line, "llvm-exegesis-") ||
		                       strstr(line, "llvm-mca-")
		               ? EXG_INPUT_ASSEMBLY
		               : EXG_INPUT_UNKNOWN;
	if (exg_equal(line, "---") || exg_starts_with(line, "--- ") ||
	    exg_starts_with(line, "%yaml") || exg_starts_with(field, "mode: ") ||
	    exg_starts_with(field, "cpu_name: ") || exg_starts_with(field, "llvm_triple: "))
		return EXG_INPUT_YAML;
	if (*line == '.' && isalpha((unsigned char)line[1]))
		return EXG_INPUT_ASSEMBLY;
	if (count_listed(line, "\t,;\"", table_cells) >= 2 || exg_equal(line, "value"))
		return EXG_INPUT_TABLE;
	if ((percent && isalpha((unsigned char)percent[1])) ||
	    count_listed(line, " \t,[]+", assembly_words))
		return EXG_INPUT_ASSEMBLY;
	return *line ? EXG_INPUT_UNKNOWN : EXG_INPUT_EMPTY;
}

/* It takes two lines to be sure of assembly, since a title may mention a register. */
static enum exg_input_kind kind_of_text(const char *text, size_t length)
{
	enum exg_input_kind kind = EXG_INPUT_EMPTY;

	for (size_t at = 0, size; at < length && at < PEEK_BYTES; at += size + 1) {
		char line[LINE_BYTES] = "";

		at += exg_starts_with(text + at, "\xef\xbb\xbf") ? 3 : 0;
		size = strcspn(text + at, "\r\n");
		if (at + size < length && !text[at + size])
			return EXG_INPUT_BINARY;
		for (size_t i = 0; i < size && i + 1 < sizeof line; i++)
			line[i] = (char)tolower((unsigned char)text[at + i]);

		enum exg_input_kind shown = kind_of_line(exg_trim(line));

		if (shown == EXG_INPUT_TABLE || shown == EXG_INPUT_YAML ||
		    (shown == EXG_INPUT_ASSEMBLY && kind == shown))
			return shown;
		if (shown != EXG_INPUT_EMPTY && kind != EXG_INPUT_ASSEMBLY)
			kind = shown;
	}
	return kind;
}

enum exg_input_kind exg_input_kind(struct exg_input *input)
{
	size_t length;
	const char *text = exg_input_peek(input, 1, &length);

	return kind_of_text(text, length);
}

enum exg_input_kind exg_input_await_kind(struct exg_input *input)
{
	for (size_t length = 0, wanted = 1;; wanted = length + 1) {
		const char *text = exg_input_peek(input, wanted, &length);
		enum exg_input_kind kind = kind_of_text(text, length);

		if (length >= PEEK_BYTES && kind == EXG_INPUT_EMPTY)
			return EXG_INPUT_UNKNOWN;
		if (length < wanted || length >= PEEK_BYTES || kind == EXG_INPUT_TABLE ||
		    kind == EXG_INPUT_YAML)
			return kind;
	}
}
