/* semicolons.h: in Intel syntax, a semicolon may begin a comment or part two instructions. */
#ifndef EXG_ASM_SEMICOLONS_H
#define EXG_ASM_SEMICOLONS_H

#include "snippet/source.h"
#include "llvm/mc.h"

/* Returns the length of each line's code without such a comment; the caller frees it. `intel` is
 * the syntax at the top. Warns of a text that uses semicolons in both ways. */
size_t *exg_code_lengths(struct exg_target *target, const struct exg_source *source, bool intel);

#endif
