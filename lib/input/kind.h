/* kind.h: what one line says about the kind of its file. */
#ifndef EXG_INPUT_KIND_H
#define EXG_INPUT_KIND_H

#include "input/input.h"

/* EXG_INPUT_EMPTY for a blank line, EXG_INPUT_UNKNOWN for one that proves nothing. */
enum exg_input_kind exg_kind_of_line(const char *line);

#endif
