/* unit.h: one source or ELF file, assembled and divided into snippets. */
#ifndef EXG_ASM_UNIT_H
#define EXG_ASM_UNIT_H

#include "asm/assemble.h"
#include "asm/functions.h"
#include "asm/lines.h"
#include "asm/spans.h"
#include "snippet/header.h"

/* Keeps its memory from source to source. Start with its options, filter and program.target. */
struct exg_asm_unit {
	struct exg_assembler_options options;
	struct exg_function_filter filter;
	struct exg_source source;
	struct exg_snippet_header header;
	struct exg_regions regions;
	struct exg_program program;
	struct exg_asm_spans spans;
	struct exg_asm_failure failure; /* of the whole source, which then has one empty span */
	size_t left_out;                /* instructions outside the loops, over all sources */

	/* How far a binary has been read. */
	struct exg_divider divider;
	enum exg_division division;
	size_t next_function;
	bool has_snippets;
};

void exg_asm_unit_free(struct exg_asm_unit *unit);
/* Fills in everything else from the source. */
void exg_asm_unit_build(struct exg_asm_unit *unit, struct exg_lines *lines);
/* Starts on an ELF file, with no spans yet. */
bool exg_asm_unit_open_binary(struct exg_asm_unit *unit, const char *file, const void *bytes,
                              size_t size, struct exg_error *error);
/* Replaces the spans with those of a binary's next function that has any; else false. */
bool exg_asm_unit_advance(struct exg_asm_unit *unit);

bool exg_asm_unit_is_generated(const struct exg_asm_unit *unit);
/* Whether the header gives a status that leaves nothing to assemble. */
bool exg_asm_unit_is_skipped(const struct exg_asm_unit *unit);
/* Fails for a span that has no instructions, or that holds a line in error. */
bool exg_asm_unit_check_span(const struct exg_asm_unit *unit, const struct exg_asm_span *span,
                             struct exg_asm_failure *failure);

#endif
