/* runner.h: a bounded window of rows on their way through the workers. Rows leave in the order in
 * which they came. */
#ifndef EXG_RUN_RUNNER_H
#define EXG_RUN_RUNNER_H

#include "exec/cores.h"
#include "run/settings.h"
#include "table/row.h"

struct exg_runner;

/* Deals the cores out among that many workers. Keeps the settings. NULL on failure. */
struct exg_runner *exg_runner_new(const struct exg_settings *settings,
                                  const struct exg_cores *cores, size_t workers,
                                  struct exg_error *error);
void exg_runner_free(struct exg_runner *runner);

/* Room for one row in each mode. */
bool exg_runner_has_room(const struct exg_runner *runner);
bool exg_runner_is_empty(const struct exg_runner *runner);
/* Whether it has had so many rows that a busy core gets the long wait. */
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

#endif
