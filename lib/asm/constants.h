/* constants.h: the values that a function gives registers before its loop. */
#ifndef EXG_ASM_CONSTANTS_H
#define EXG_ASM_CONSTANTS_H

#include "asm/data.h"
#include "snippet/values.h"

/* Defines each register that the loop reads, that is not yet defined, and that holds the same
 * constant on every way into the loop. An address among them is placed in `data`. */
void exg_constants_find(struct exg_named_data *data, struct exg_initial_values *values);

#endif
