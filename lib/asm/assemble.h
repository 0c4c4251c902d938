/* assemble.h: the snippets in assembly, listings, hex or ELF files, one at a time.
 *
 *	assembler = exg_assembler_open(target, options, 1, (char *[]){"dot.o"});
 *	while (exg_assembler_next(assembler, &error) == EXG_READ_OK)
 *		exg_table_write(writer, exg_assembler_encode(assembler).row);
 *
 * gives a row for each innermost loop: its name, such as dot+0x20, its bytes, its counter and
 * stride, and the constants and data that it starts from. */
#ifndef EXG_ASM_ASSEMBLE_H
#define EXG_ASM_ASSEMBLE_H

#include "input/input.h"
#include "table/row.h"
#include "llvm/mc.h"

enum exg_syntax { EXG_SYNTAX_ATT, EXG_SYNTAX_INTEL, EXG_SYNTAX_AUTO };

struct exg_assembler_options {
	enum exg_syntax syntax;
	bool hex;    /* one snippet of machine code on each line */
	bool blocks; /* every basic block is a snippet */
	bool whole;  /* unless regions are marked, all the code is one snippet */
	/* Read as llvm-mca does: a loop keeps the lines around it, an end marker needs no
	 * beginning, and an empty region is passed over. */
	bool as_mca;
	bool intel_text;        /* for an instruction's text */
	char *const *functions; /* only these, if there are any; each must be in some file */
	size_t function_count;
};

/* A prefix that stands by itself, as in `lock; incl (%rdi)`, is listed by itself. */
struct exg_source_instruction {
	struct exg_inst inst; /* a symbolic operand is an integer here */
	const unsigned char *bytes;
	size_t size;
	const char *text;     /* AT&T, symbols by name, one space after the mnemonic */
	const char *comment;  /* of its source line, with the comment's marker; "" for none */
	struct exg_origin at; /* in a binary, the line is 0 */
};

/* A snippet as written: with its closing branch and its calls, without padding. */
struct exg_snippet {
	const char *name;     /* the name column; for a generated snippet, its opcode */
	const char *function; /* or "" */
	const char *failure;  /* "file:line: why it has no instructions", or NULL */
	const struct exg_source_instruction *instructions; /* none in a skipped snippet */
	size_t count;
	unsigned long undecoded_line; /* the first line with bytes that LLVM cannot decode, or 0 */
};

struct exg_assembler;

/* Reads the files in turn, or stdin when count is 0. */
struct exg_assembler *exg_assembler_open(struct exg_target *target,
                                         struct exg_assembler_options options, size_t count,
                                         char *const *paths);
/* Takes over an input that is already open. */
struct exg_assembler *exg_assembler_open_input(struct exg_target *target,
                                               struct exg_assembler_options options,
                                               struct exg_input *input);
void exg_assembler_close(struct exg_assembler *assembler); /* accepts NULL */

/* Moves to the next snippet. A mistake in the text is that snippet's failure; the read fails
 * only when a file cannot be read, is damaged, past a limit or meant for another stage, and when
 * the input has no snippet at all, or lacks a function that was asked for. */
enum exg_read exg_assembler_next(struct exg_assembler *assembler, struct exg_error *error);

/* The instructions so far that lie outside the loops that were picked. */
size_t exg_assembler_left_out(const struct exg_assembler *assembler);

/* Two views of that snippet, each valid until the next move. Take this one first, if both. */
const struct exg_snippet *exg_assembler_snippet(struct exg_assembler *assembler);

struct exg_encoded {
	const struct exg_row *row; /* ready for exg-run, or skipped, or an error */
	const char *failure;       /* for an error row, "file:line: what is wrong"; else NULL */
	bool bad_input;            /* the file is at fault, not just this snippet */
};

struct exg_encoded exg_assembler_encode(struct exg_assembler *assembler);

#endif
