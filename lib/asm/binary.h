/* binary.h: a program from an ELF file, which is decoded a function at a time. */
#ifndef EXG_ASM_BINARY_H
#define EXG_ASM_BINARY_H

#include "asm/program.h"

/* Gives an empty program the file's bytes, labels and functions, but no pieces yet. */
bool exg_binary_to_program(const void *bytes, size_t size, struct exg_program *program,
                           struct exg_error *error);
/* Appends the function's pieces, unless the program has them. */
void exg_binary_decode(struct exg_program *program, struct exg_asm_function *function);

#endif
