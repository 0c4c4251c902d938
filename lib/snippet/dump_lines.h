/* dump_lines.h: which lines of a disassembly are what. Private to lib/snippet. */
#ifndef EXG_SNIPPET_DUMP_LINES_H
#define EXG_SNIPPET_DUMP_LINES_H

#include "snippet/dialect.h"

/* Among a form's offsets: the line's function has bytes that could not be counted. */
#define EXG_UNKNOWN_OFFSET UINT64_MAX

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
	bool names_target; /* a branch's operand is a name, even if it reads as hex */
};

/* Only the dump's form tells some instructions from lines of source. */
struct exg_dump_line exg_dump_line_of(const struct exg_source *source, size_t at,
                                      struct exg_dump_form form);

/* Takes "48 0f af c0" or "480fafc0", and returns the text after it: `text` itself if there are no
 * bytes. `bytes` may be NULL. */
const char *exg_dump_bytes(const char *text, struct exg_buffer *bytes);
/* The operand of a direct jump or call; NULL for any other instruction. */
const char *exg_dump_branch_target(const char *text);
/* Whether it is a long NOP, with any prefixes. */
bool exg_dump_is_padding(const char *text);
/* Whether the next line shows that the linker has yet to fill in this one's operand. */
bool exg_dump_is_relocated(const struct exg_source *source, size_t line);
/* Whether the text jumps within the function of that heading, as "jne 7 <f+0x7>" does in f. */
bool exg_dump_local_target(struct exg_dump_line function, const char *text, uint64_t *offset);

/* What perf annotate prints before an instruction or a line of source:
 *
 *      27.53 │20: ↑ jne    10          in its browser and, without the bar, with --stdio2
 *      27.53 :   11db:   jne    11d0   with --stdio
 */
struct exg_perf_margin {
	const char *rest;
	size_t column; /* of the rest, in characters */
	bool has_percent, has_arrow, has_colon_bar;
	bool is_counted;      /* a percentage or a count stands before the bar */
	bool leaves_function; /* the arrow points right */
	bool has_label;
	uint64_t label;
};

struct exg_perf_margin exg_perf_margin_of(const char *code, size_t indent, bool has_bytes);

#endif
