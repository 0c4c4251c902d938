/* unit.h: one source, assembled and divided into snippets. */
#ifndef EXG_ASM_UNIT_H
#define EXG_ASM_UNIT_H

#include "asm/assemble.h"
#include "asm/lines.h"
#include "asm/spans.h"
#include "snippet/header.h"

/* Keeps its memory from source to source. Start with {.program.target = ...}. */
struct exg_asm_unit {
	struct exg_source source;
	struct exg_snippet_header header;
	struct exg_regions regions;
	struct exg_program program;
	struct exg_asm_spans spans;     /* at least one */
	struct exg_asm_failure failure; /* of the whole source, which then has one empty span */
};

void exg_asm_unit_free(struct exg_asm_unit *unit);
/* Fills in everything else from the source. */
void exg_asm_unit_build(struct exg_asm_unit *unit, struct exg_lines *lines,
                        struct exg_assembler_options options);

bool exg_asm_unit_is_generated(const struct exg_asm_unit *unit);
/* Whether the header gives a status that leaves nothing to assemble. */
bool exg_asm_unit_is_skipped(const struct exg_asm_unit *unit);
/* Fails for a span that has no instructions, or that holds a line in error. */
bool exg_asm_unit_check_span(const struct exg_asm_unit *unit, const struct exg_asm_span *span,
                             struct exg_asm_failure *failure);

#endif
