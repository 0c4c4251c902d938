/* progress.h: one line on a terminal, rewritten as long work goes on. */
#ifndef EXG_CLI_PROGRESS_H
#define EXG_CLI_PROGRESS_H

#include "base/base.h"

struct exg_progress {
	bool wanted, visible;
	double started, shown_at; /* in seconds */
};

/* It is wanted when stderr is a terminal. */
struct exg_progress exg_progress_start(double now);
/* `left` is 0 when unknown. Shows nothing in the first moments, and little more often than a
 * person can read. */
void exg_progress_show(struct exg_progress *progress, double now, uint64_t done, uint64_t left);
/* Call it instead of exg_progress_show for as long as a passing state lasts, such as a wait. */
void exg_progress_say(struct exg_progress *progress, double now, const char *text);
/* Call it before anything else is written to the terminal. */
void exg_progress_clear(struct exg_progress *progress);
/* "1200 of 4800 rows, 600/s, 0:06 left", or "1200 rows, 600/s" */
void exg_progress_text(char *text, size_t size, double seconds, uint64_t done, uint64_t left);

#endif
