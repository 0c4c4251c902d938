/* dump_lines.h: which lines of a disassembly are what. */
#ifndef EXG_SNIPPET_DUMP_LINES_H
#define EXG_SNIPPET_DUMP_LINES_H

#include "snippet/source.h"

struct exg_dump_form {
	bool is_dump, has_bytes, has_addresses;
	bool has_source; /* lines of the program's source, or their places, stand in between */
	bool intel;
};

struct exg_dump_form exg_dump_form_of(const struct exg_source *source);

enum exg_dump_kind {
	EXG_DUMP_OTHER,
	EXG_DUMP_IGNORED,
	EXG_DUMP_GAP,
	EXG_DUMP_SECTION,
	EXG_DUMP_FUNCTION,
	EXG_DUMP_INSTRUCTION
};

struct exg_dump_line {
	enum exg_dump_kind kind;
	bool has_address;
	uint64_t address;
	const char *rest; /* an instruction's bytes and text, or a function's name */
	size_t name_length;
};

/* Only the dump's form tells some instructions from lines of source. */
struct exg_dump_line exg_dump_line_of(const char *code, struct exg_dump_form form);

/* Returns what follows the address, or NULL when there is none. */
const char *exg_dump_address(const char *text, uint64_t *address);
bool exg_dump_starts_with_byte(const char *text);

#endif
