/* text.h: reading text into a program. */
#ifndef EXG_ASM_TEXT_H
#define EXG_ASM_TEXT_H

#include "asm/program.h"
#include "snippet/dialect.h"
#include "snippet/snippet.h"
#include "llvm/assembler.h"

/* lines.c: assembling one line at a time, for the long streams of plain lines from exg-gen. */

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

/* text.c: a program from assembly text of any kind, through LLVM's whole assembler. */

struct exg_text_options {
	bool intel;
	struct exg_dump_form dump; /* of a listing without its bytes */
	bool generated;            /* data that follows a branch is padding */
};

/* Fails if that many instructions, up to that line, are past the limit. */
bool exg_check_instruction_count(size_t count, const struct exg_source *source, size_t line,
                                 struct exg_asm_failure *failure);
/* Fills an empty program. A line that LLVM refuses and steps over becomes an error piece. */
bool exg_text_to_program(struct exg_lines *lines, const struct exg_source *source,
                         struct exg_text_options options, struct exg_program *program,
                         struct exg_asm_failure *failure);

/* statements.c: a program from what LLVM's assembler recorded. */

/* The source's line for one of LLVM's, which count from 1 and may be 0 or past the end. */
size_t exg_statement_line(const struct exg_source *source, unsigned long line);

/* Fills a program that has only its object. It stops past the limit on instructions. In generated
 * text, data that follows any branch is padding; elsewhere, only data that no path leads to. */
void exg_statements_to_program(const struct exg_assembly *assembly, const struct exg_source *source,
                               bool generated, struct exg_program *program);

/* semicolons.c: in Intel syntax, a semicolon may begin a comment or part two instructions. */

/* Returns the length of each line's code without such a comment; the caller frees it. `intel` is
 * the syntax at the top. Warns of a text that uses semicolons in both ways. */
size_t *exg_code_lengths(struct exg_target *target, const struct exg_source *source, bool intel);

/* crash_guard.c: a guard around LLVM's assembler, which expands macros without limit and may crash.
 */

/* The memory that a text may take; the time that any may take, and that each MiB of it adds. */
enum {
	EXG_GUARD_MIB = 176,
	EXG_GUARD_MILLISECONDS = 500,
	EXG_GUARD_MILLISECONDS_PER_MIB = 500,
};

enum exg_guard_verdict { EXG_GUARD_CRASHED, EXG_GUARD_TOO_LARGE, EXG_GUARD_PASSED };

struct exg_guard_outcome {
	enum exg_guard_verdict verdict;
	unsigned long line; /* of the text, where it stopped; 0 when unknown */
};

/* Assembles the text in a child process, and throws the result away. */
struct exg_guard_outcome exg_guard_try(struct exg_target *target, const struct exg_buffer *text,
                                       bool intel);

/* machine.c: a program from input that shows its bytes. Each function fills an empty one. */

/* The source's last line is the hex; a weight that follows it becomes a cell of the header. */
bool exg_hex_to_program(const struct exg_source *source, struct exg_program *program,
                        struct exg_row *header, struct exg_asm_failure *failure);
bool exg_dump_to_program(const struct exg_source *source, struct exg_dump_form form,
                         struct exg_program *program, struct exg_asm_failure *failure);

#endif
