/* snippet.h: the text of snippets, up to where the assembler takes over.
 *
 *	# EXG-SNIPPET name=square          the header: cells for the row
 *	# LLVM-EXEGESIS-DEFREG RAX 2a      the set-up: rax starts as 42
 *	imul rax, rax ; again              the code, in a dialect that LLVM must be helped with
 *
 * exg_source_read cuts a file into such sources, and the rest read one part each. */
#ifndef EXG_SNIPPET_SNIPPET_H
#define EXG_SNIPPET_SNIPPET_H

#include "input/input.h"
#include "job/columns.h"
#include "table/row.h"

/* --- The limits on a file; job/setup.h has those on a snippet. exg(5) states both. */

enum {
	/* A hand-written file, or the text under one EXG-SNIPPET line. */
	EXG_MAX_SOURCE_BYTES = 64 << 20,
	EXG_MAX_SOURCE_LINES = 2000000,
	EXG_MAX_SOURCE_INSTRUCTIONS = 250000,
	EXG_MAX_ANNOTATIONS = 10000,

	EXG_MAX_BINARY_BYTES = 1 << 30,
};

/* --- The comments that mean something. */

enum exg_annotation {
	EXG_PLAIN_COMMENT,
	EXG_MISTYPED,
	EXG_HEADER,
	EXG_EXACT,
	EXG_REGION_BEGIN,
	EXG_REGION_END,
	/* From here on, those that set a snippet up. */
	EXG_DEFREG,
	EXG_FILL,
	EXG_RANDOM,
	EXG_LIVEIN,
	EXG_MEM_DEF,
	EXG_MEM_MAP,
	EXG_ADDRESS,
	EXG_LOOP_REGISTER,
	EXG_HELPER,
	EXG_CUT,
	EXG_REST,
	EXG_ANNOTATION_COUNT,
};

/* What a comment, marker and all, is. *rest is where its arguments start, or a mistyped name. */
enum exg_annotation exg_annotation_of(const char *comment, const char **rest);
const char *exg_annotation_name(enum exg_annotation annotation);
/* Fails with the names nearest to the first word of text. */
bool exg_annotation_mistyped(const char *text, struct exg_origin at, struct exg_error *error);

/* --- A stretch of input that is assembled by itself, as lines of code and comment. */

struct exg_split_line {
	uint32_t code, comment, arguments; /* into the source's text */
	uint32_t indent;                   /* the blanks before the code */
	enum exg_annotation annotation;
};

struct exg_source {
	struct exg_split_line *items;
	size_t count, capacity;
	struct exg_buffer text;
	struct exg_origin at;       /* of the first line */
	EXG_LIST(size_t) annotated; /* the lines that have an annotation other than EXG-INST */
	bool has_header, has_code;
};

/* Lines are counted from 0. Code is trimmed, and a comment keeps its marker. */
const char *exg_source_code(const struct exg_source *source, size_t line);
const char *exg_source_comment(const struct exg_source *source, size_t line);
const char *exg_source_arguments(const struct exg_source *source, size_t line);
struct exg_origin exg_source_origin(const struct exg_source *source, size_t line);
/* Leaves one empty line, whose number is 0. */
void exg_source_make_empty(struct exg_source *source, const char *file);
void exg_source_free(struct exg_source *source);

/* Cuts one file into sources. Start with {.input = ..., .line_by_line = ...}. */
struct exg_source_reader {
	struct exg_input *input;
	bool line_by_line; /* a source ends with each line of code, not at each EXG-SNIPPET */
	struct exg_buffer code, comment; /* of the last line read */
	struct exg_origin at;
	bool in_comment, line_waits;
	bool has_headers; /* exg-gen wrote it, so the slow search for perf's margin is skipped */
	bool in_dump;     /* it is a listing, whose lines of source may leave a comment open */
};

/* Replaces the source's lines. A source with neither code nor annotation is never returned. */
enum exg_read exg_source_read(struct exg_source_reader *reader, struct exg_source *source,
                              struct exg_error *error);
/* Closes the input too, and leaves the reader zeroed. */
void exg_source_reader_close(struct exg_source_reader *reader);

/* --- The key=value pairs of an EXG-SNIPPET line. */

/* Sets the cells that the keys name. After a failure, the pairs before the bad one remain. */
bool exg_snippet_header_parse(struct exg_row *header, const char *text, struct exg_origin at,
                              struct exg_error *error);
/* Whether it gives a status that leaves nothing to assemble. */
bool exg_snippet_header_skips(const struct exg_row *header);

/* --- The stretches of a source between llvm-mca's or OSACA's comments. */

/* Holds the lines after `begin`, up to and with `end`. */
struct exg_region {
	const char *name; /* the source's own text; may be "" */
	size_t begin, end;
	bool from_top; /* it has no beginning of its own, and holds line 0 too */
};

struct exg_regions {
	struct exg_region *items; /* in order of their beginnings */
	size_t count, capacity;
};

/* Replaces the list. Named regions may overlap; one left open runs to the end. If
 * `lenient`, an end with no region above it closes one that begins at the top. */
bool exg_regions_find(const struct exg_source *source, bool lenient, struct exg_regions *regions,
                      struct exg_error *error);

/* --- The initial values of registers, and the regs column that carries them. */

/* A zeroed set defines no register. */
struct exg_initial_values {
	bool defined[EXG_SLOT_COUNT];
	struct exg_register_value slots[EXG_SLOT_COUNT];
};

/* Registers go by LLVM's names, in any letter case, with or without a %. 0 if unknown. */
unsigned exg_register_named(const char *name, struct exg_error *error);
/* As DEFREG: a vector is sign-extended from the width written, any other zero-extended. */
bool exg_initial_values_define(struct exg_initial_values *values, const char *name, const char *hex,
                               struct exg_error *error);
/* As EXG-FILL: the whole register holds the value again and again. */
bool exg_initial_values_fill(struct exg_initial_values *values, const char *name, const char *hex,
                             struct exg_error *error);
void exg_initial_values_set(struct exg_initial_values *values, unsigned slot,
                            const uint8_t bytes[EXG_SLOT_BYTES]);
/* One bit for each general, vector and mask register that is defined. */
uint64_t exg_initial_values_defined(const struct exg_initial_values *values);
void exg_initial_values_write(const struct exg_initial_values *values, struct exg_buffer *out);

/* The digits of a hex number, past any 0x; NULL, with the error, for anything else. */
const char *exg_hex_digits(const char *hex, struct exg_error *error);

/* --- What a snippet's annotations ask for. */

/* Instructions that an annotation carries; they are assembled with the snippet. */
struct exg_side_code {
	enum exg_annotation annotation; /* EXG_HELPER, EXG_CUT or EXG_REST */
	bool unit;                      /* this and the next two are a helper's */
	uint64_t links, times;
	const char *text; /* the source's own */
	struct exg_origin at;
};

struct exg_memory_block {
	size_t pattern, pattern_length; /* in the setup's patterns; none for random bytes */
	uint64_t size;
};

/* A zeroed setup asks for nothing. */
struct exg_snippet_setup {
	struct exg_initial_values registers;
	struct exg_buffer memory, address; /* as in the columns of those names */
	EXG_LIST(struct exg_side_code) side_codes;
	EXG_LIST(struct exg_memory_block) blocks;
	struct exg_map block_names;
	struct exg_buffer patterns;
};

void exg_snippet_setup_clear(struct exg_snippet_setup *setup);
void exg_snippet_setup_free(struct exg_snippet_setup *setup);

/* Adds the annotations that bear on a snippet whose last line is `last`: those in its own
 * region, which may be NULL, and those in no region. Of two that disagree, the nearest one
 * above that line wins. */
bool exg_snippet_setup_read(struct exg_snippet_setup *setup, const struct exg_source *source,
                            const struct exg_regions *regions, const struct exg_region *own,
                            size_t last, struct exg_error *error);

/* --- One line of machine code in hex. */

/* Appends the bytes of "480fafc0", "48 0f af c0", "0x48, 0x0f" or "\x48\x0f". */
bool exg_hex_parse(const char *line, struct exg_buffer *bytes, struct exg_error *error);
/* The same, or else BHive's "480fafc0,0.25", whose second field becomes the header's weight. */
bool exg_hex_parse_weighted(const char *line, struct exg_buffer *bytes, struct exg_row *header,
                            struct exg_error *error);
/* Whether the line is the heading of such lines, or one of them with no code. */
bool exg_hex_is_blank(const char *line);

#endif
