#include "input/kind.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

static const char *const telling_columns[] = {
	"opcode", "opcode_name", "name", "mode",  "config",
	"status", "asm",         "hex",  "value", "cluster_id",
};

static const char *const yaml_fields[] = {"mode: ", "cpu_name: ", "llvm_triple: "};

static const char *const annotations[] = {"EXG-", "LLVM-EXEGESIS-", "LLVM-MCA-"};

static const char *const bare_instructions[] = {"nop", "ret", "retq", "lfence", "vzeroupper"};

static const char *const intel_registers[] = {
	"rax", "rbx", "rcx", "rdx",  "rsi",  "rdi",  "eax",
	"ebx", "ecx", "edx", "xmm0", "ymm0", "zmm0",
};

static bool is_among(const char *word, size_t length, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strlen(names[i]) == length && strncasecmp(word, names[i], length) == 0)
			return true;
	return false;
}

/* How many of the line's words, split at any of the separators, are among the names. */
static size_t count_among(const char *line, const char *separators, const char *const *names,
                          size_t count)
{
	size_t found = 0;

	while (*(line += strspn(line, separators))) {
		size_t length = strcspn(line, separators);

		found += is_among(line, length, names, count);
		line += length;
	}
	return found;
}

static bool is_header(const char *line)
{
	const char *separators = "\t,;\" ";
	size_t columns = count_among(line, separators, telling_columns, EXG_COUNT(telling_columns));
	size_t words = 0, cells = 1;

	for (const char *at = line; *at; at++) {
		words += !strchr(separators, *at) && (at == line || strchr(separators, at[-1]));
		cells += strchr("\t,;", *at) != NULL;
	}
	/* A sentence may mention two columns as well, but has more words than cells. */
	return (columns >= 2 && 2 * cells > words + 1) || exg_equal_nocase(line, "value");
}

static bool is_yaml(const char *line)
{
	if (exg_starts_with(line, "---"))
		return line[3] == '\0' || line[3] == ' ';
	line += strspn(line, "{ ");
	for (size_t i = 0; i < EXG_COUNT(yaml_fields); i++) {
		size_t length = strlen(yaml_fields[i]);

		/* A label has the same form, but no value after it. */
		if (strncasecmp(line, yaml_fields[i], length) == 0)
			return line[length + strspn(line + length, " ")] != '\0';
	}
	return exg_starts_with(line, "%YAML");
}

static bool is_annotation(const char *comment)
{
	comment += strspn(comment, "# \t");
	for (size_t i = 0; i < EXG_COUNT(annotations); i++)
		if (exg_starts_with(comment, annotations[i]))
			return true;
	return false;
}

static bool is_assembly(const char *line)
{
	const char *percent = strchr(line, '%');

	if (line[0] == '.')
		return isalpha((unsigned char)line[1]);
	return (percent && isalpha((unsigned char)percent[1])) ||
	       is_among(line, strlen(line), bare_instructions, EXG_COUNT(bare_instructions)) ||
	       count_among(line, " \t,[]+", intel_registers, EXG_COUNT(intel_registers)) > 0;
}

enum exg_input_kind exg_kind_of_line(const char *line)
{
	line += strspn(line, " \t");
	if (*line == '\0')
		return EXG_INPUT_EMPTY;
	if (*line == '#')
		return is_annotation(line) ? EXG_INPUT_ASSEMBLY : EXG_INPUT_UNKNOWN;
	if (is_yaml(line))
		return EXG_INPUT_YAML;
	if (is_assembly(line))
		return EXG_INPUT_ASSEMBLY;
	return is_header(line) ? EXG_INPUT_TABLE : EXG_INPUT_UNKNOWN;
}
