/* statements.h: a program from what LLVM's assembler recorded. */
#ifndef EXG_ASM_STATEMENTS_H
#define EXG_ASM_STATEMENTS_H

#include "asm/program.h"
#include "snippet/source.h"
#include "llvm/assembler.h"

/* The source's line for one of LLVM's, which count from 1 and may be 0 or past the end. */
size_t exg_statement_line(const struct exg_source *source, unsigned long line);

/* Fills a program that has only its object. False past the limit on instructions. In generated
 * text, data that follows any branch is padding; elsewhere, only data that no path leads to. */
bool exg_statements_to_program(const struct exg_assembly *assembly, const struct exg_source *source,
                               bool generated, struct exg_program *program);

#endif
