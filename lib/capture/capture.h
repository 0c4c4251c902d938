/* capture.h: a running program's hot loops, as rows. */
#ifndef EXG_CAPTURE_CAPTURE_H
#define EXG_CAPTURE_CAPTURE_H

#include "base/error.h"

/* Runs `work` in a child, and returns its result, or -1. Meanwhile signals are passed on to the
 * program that it launches; unless it `launches` one, they ask it to finish. */
int exg_supervise(int (*work)(void *), void *context, bool launches, struct exg_error *error);

#endif
