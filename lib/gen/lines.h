/* lines.h: an instruction as a line of a snippet. */
#ifndef EXG_GEN_LINES_H
#define EXG_GEN_LINES_H

#include "gen/tested.h"

/* Appends its text, with the exact instruction in a comment where the text alone would give
 * another. False, with nothing added, when it has no encoding. */
bool exg_line_write(const struct exg_tested *tested, const struct exg_inst *inst,
                    struct exg_buffer *out);

#endif
