/* text.h: a program from assembly text of any kind, through LLVM's whole assembler. */
#ifndef EXG_ASM_TEXT_H
#define EXG_ASM_TEXT_H

#include "asm/lines.h"
#include "snippet/objdump.h"

struct exg_text_options {
	bool intel;
	const struct exg_dump_form *dump; /* for objdump's lines without their bytes, else NULL */
	bool generated;                   /* data that follows a branch is padding */
};

/* Fills an empty program. A line that LLVM refuses and steps over becomes an error piece. */
bool exg_text_to_program(struct exg_lines *lines, const struct exg_source *source,
                         struct exg_text_options options, struct exg_program *program,
                         struct exg_asm_failure *failure);

#endif
