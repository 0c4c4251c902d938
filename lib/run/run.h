/* run.h: a table in, the same rows measured out.
 *
 *	sweep.runner = exg_runner_new(&settings, &cores, 1, &error);
 *	while (exg_sweep_advance(&sweep, &error)) {
 *		while ((row = exg_sweep_take(&sweep)))
 *			write it;
 *		if (sweep.input_ended && exg_sweep_is_idle(&sweep))
 *			break;
 *	}
 */
#ifndef EXG_RUN_RUN_H
#define EXG_RUN_RUN_H

#include "exec/host.h"
#include "run/uops.h"
#include "table/table.h"

/* What the user asked of a run */

struct exg_settings {
	const char *cpu; /* LLVM's name */
	double width;    /* of the core, or 0 for the listed one */
	bool use_counters, wants_uops;
	double timeout, wait, long_wait; /* seconds; the last two as in exg_timer_settings */
	uint64_t least_instructions;     /* in a sample */
	int trace;                       /* a descriptor, or -1 */
	struct exg_event events[EXG_MOST_EVENTS];
	size_t event_count;
};

/* The cells that a run adds to a row */

/* Adds an event, whose name becomes a column. Keeps the name. */
bool exg_record_add_event(struct exg_settings *settings, const char *name, struct exg_error *error);

/* Whether the row is to be measured here. If not, it is complete as it is. Either way it gets
 * every column of a measured row. */
bool exg_record_begin(struct exg_row *row, const struct exg_settings *settings);
void exg_record_result(struct exg_row *row, const struct exg_settings *settings,
                       const struct exg_result *result);

/* A bounded window of rows on their way through the workers. They leave in the order they came. */

struct exg_runner;

/* Deals the cores out among that many workers. Keeps the settings. NULL on failure. */
struct exg_runner *exg_runner_new(const struct exg_settings *settings,
                                  const struct exg_cores *cores, size_t workers,
                                  struct exg_error *error);
void exg_runner_free(struct exg_runner *runner);

/* Room for one row in each mode. */
bool exg_runner_has_room(const struct exg_runner *runner);
bool exg_runner_is_empty(const struct exg_runner *runner);
/* Whether it has had so many rows that a busy core gets the long wait, and may end the run. That is
 * never so with a program's loops: somebody is waiting for the answer. */
bool exg_runner_is_long(const struct exg_runner *runner);
/* Takes a copy of a row that has a mode. False for a malformed cell. */
bool exg_runner_add(struct exg_runner *runner, struct exg_row *row, struct exg_error *error);
/* Keeps the workers busy, and waits up to that long for results. False if one cannot start, or has
 * found no quiet core in a long run. */
bool exg_runner_work(struct exg_runner *runner, int milliseconds, struct exg_error *error);
/* The seconds for which some worker has now been waiting for a quiet core. */
double exg_runner_waiting(const struct exg_runner *runner);
/* The oldest row if it is finished, else NULL. The caller frees it. */
struct exg_row *exg_runner_take(struct exg_runner *runner);
/* Gives up the unfinished rows, so that those behind them can be taken. */
void exg_runner_abandon(struct exg_runner *runner);

/* The rows that an earlier, interrupted run already wrote */

/* A zeroed one has no rows. */
struct exg_resume {
	struct exg_map keys;
	size_t *items; /* for each key, the rows not yet claimed */
	size_t count, capacity;
	struct exg_buffer key;
	struct exg_row *last; /* of the file, or NULL */
	bool cut_short;       /* its last line is no whole row, and was left out */
	size_t cut_bytes;
	const char *foreign_format; /* if it is not the TSV that exg-run writes */
};

/* Noisy rows, and those measured on another CPU, do not count. A file that is neither empty nor
 * a table of measured rows is refused. */
bool exg_resume_load(struct exg_resume *resume, const char *path, const char *cpu,
                     struct exg_error *error);
/* Whether the file has this row. Each row of the file answers once. */
bool exg_resume_claim(struct exg_resume *resume, const struct exg_row *row);

bool exg_is_same_file(const char *path, int descriptor);
/* Makes this run the only one that appends to the file. Call it before loading. */
bool exg_resume_lock(const char *path, struct exg_error *error);
/* Prepares a descriptor of that file for more rows: removes a last line that was cut short, and
 * seeks to the end. */
bool exg_resume_append(const struct exg_resume *resume, const char *path, int descriptor,
                       struct exg_error *error);

/* The sweep */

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

/* What this machine offers, which methods will be used, and what would improve them */

struct exg_probe {
	const char *cpu; /* LLVM's name */
	unsigned pinned;
	bool has_counters, uses_counters;
	struct exg_error why_no_counters;
	struct exg_access access;
	bool tsc_invariant;
	char siblings[64]; /* the CPUs of the pinned one's core; empty if unknown */
	enum exg_core_kind core;
	char performance_cpus[64];
	double quiet_share; /* of the gauge's readings just taken */
	struct exg_width width;
	struct exg_profile profile;
	struct exg_uops_survey uops;
};

/* Takes over the process as a worker does, though it runs only exg's own code. */
bool exg_probe_gather(struct exg_probe *probe, const struct exg_settings *settings,
                      struct exg_cores *cores, struct exg_error *error);
/* One "name: text" line for each fact. */
void exg_probe_print(const struct exg_probe *probe, FILE *out);
void exg_probe_free(struct exg_probe *probe);
/* Writes the table of calibrate.h's structure. It takes over the process in the same way. */
bool exg_probe_structure(const struct exg_settings *settings, struct exg_cores *cores, FILE *out,
                         struct exg_error *error);

#endif
