/* machine.h: a program from input that shows its bytes. Each function fills an empty one. */
#ifndef EXG_ASM_MACHINE_H
#define EXG_ASM_MACHINE_H

#include "asm/failure.h"
#include "asm/program.h"
#include "snippet/objdump.h"

/* The source's last line is the hex; a weight that follows it is appended to `weight`. */
bool exg_hex_to_program(const struct exg_source *source, struct exg_program *program,
                        struct exg_buffer *weight, struct exg_asm_failure *failure);
bool exg_dump_to_program(const struct exg_source *source, struct exg_dump_form form,
                         struct exg_program *program, struct exg_asm_failure *failure);

#endif
