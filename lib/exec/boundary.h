/* boundary.h: where an instruction begins, as the processor itself sees it. */
#ifndef EXG_EXEC_BOUNDARY_H
#define EXG_EXEC_BOUNDARY_H

#include "exec/image.h"
#include "job/code.h"

/* Runs the first `size` bytes of the code with nothing after them. *offset is that of the
 * instruction that could not be fetched: `size` itself, if they end with a whole one. False if
 * the run ended in some other way. */
bool exg_boundary_find(const struct exg_code *code, size_t size, const struct exg_setup *setup,
                       struct exg_defaults defaults, size_t *offset);

#endif
