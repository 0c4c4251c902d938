/* sweep.h: a table in, the same rows measured out. */
#ifndef EXG_RUN_SWEEP_H
#define EXG_RUN_SWEEP_H

#include "run/resume.h"
#include "run/runner.h"
#include "table/table.h"

enum exg_row_status { EXG_ROW_OK, EXG_ROW_NOISY, EXG_ROW_SKIPPED, EXG_ROW_ERROR, EXG_ROW_STATUSES };

struct exg_sweep {
	/* Set by the caller. */
	struct exg_table_reader *reader;
	struct exg_runner *runner;
	struct exg_resume resume;
	unsigned modes; /* 0 when none was asked for */

	bool input_ended, input_failed;
	struct exg_error input_error;
	uint64_t read, added, resumed, taken;
	uint64_t by_status[EXG_ROW_STATUSES];
};

/* Reads what input is ready, and waits a short time for results; for input, it waits only when the
 * sweep is idle. Bad input ends the reading, not the rows before it. Fails as the runner does. */
bool exg_sweep_advance(struct exg_sweep *sweep, struct exg_error *error);
/* The next finished row, or NULL. The caller frees it. */
struct exg_row *exg_sweep_take(struct exg_sweep *sweep);
bool exg_sweep_is_idle(const struct exg_sweep *sweep);
/* The lines of those files, or of stdin if there are none; 0 unless all are regular files. */
uint64_t exg_count_lines(size_t count, char *const *paths);
/* An estimate of the rows still to be taken from an input of that many lines; 0 if unknown. */
uint64_t exg_sweep_left(const struct exg_sweep *sweep, uint64_t lines);
/* "12 rows: 10 ok, 2 skipped" */
void exg_sweep_summarize(const struct exg_sweep *sweep, struct exg_buffer *text);

#endif
