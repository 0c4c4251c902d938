/* backlog.h: how long the input is, for an estimate of the time left. */
#ifndef EXG_RUN_BACKLOG_H
#define EXG_RUN_BACKLOG_H

#include <stddef.h>
#include <stdint.h>

/* Call it before the first read, with the files named; none means stdin. A pipe on stdin has no
 * length, so a thread drains it into a temporary file, and feeds stdin from there. */
void exg_backlog_start(size_t count, char *const *paths);
/* The lines of the whole input; 0 for as long as that is not known. */
uint64_t exg_backlog_lines(void);

#endif
