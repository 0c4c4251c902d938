/* lines.h: assembling one line at a time, for the long streams of plain lines from exg-gen. */
#ifndef EXG_ASM_LINES_H
#define EXG_ASM_LINES_H

#include "asm/program.h"
#include "snippet/snippet.h"

/* Remembers the last few thousand different lines. Start with {.known.target = ...}. */
struct exg_lines {
	struct exg_map texts;
	struct exg_program known;  /* a piece for each text */
	struct exg_buffer printed; /* the last EXG-INST, as text */
};

void exg_lines_free(struct exg_lines *lines);

/* Appends the instruction that the text is, if it needs no label, symbol or directive. */
bool exg_lines_add(struct exg_lines *lines, const char *text, size_t line,
                   struct exg_program *program);

/* The instruction of a line's EXG-INST comment, and its bytes, if the code still agrees. */
bool exg_lines_exact(struct exg_lines *lines, const struct exg_source *source, size_t line,
                     struct exg_inst *inst, struct exg_buffer *bytes,
                     struct exg_asm_failure *failure);

/* Makes an empty program the source's. False, and no failure, when a line is not plain. */
bool exg_lines_assemble(struct exg_lines *lines, const struct exg_source *source,
                        struct exg_program *program, struct exg_asm_failure *failure);

#endif
