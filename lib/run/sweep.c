#include "run/run.h"

#include <sys/stat.h>

enum { ROWS_PER_READING = 256, WAIT_FOR_INPUT_MS = 1, WAIT_FOR_RESULTS_MS = 100 };

static const char *const status_names[EXG_ROW_STATUSES] = {"ok", "noisy", "skipped", "error"};

static bool add_in_mode(struct exg_sweep *sweep, struct exg_row *row, enum exg_mode mode,
                        struct exg_error *error)
{
	exg_row_set(row, EXG_COL_MODE, exg_mode_name(mode));
	if (exg_resume_claim(&sweep->resume, row)) {
		sweep->resumed++;
		return true;
	}
	if (!exg_runner_add(sweep->runner, row, error))
		return false;
	sweep->added++;
	return true;
}

/* A row without a mode is measured in each one that was asked for. */
static bool add_row(struct exg_sweep *sweep, struct exg_row *row, struct exg_error *error)
{
	const char *cell = exg_row_get(row, EXG_COL_MODE);
	unsigned modes = sweep->modes ? sweep->modes : 1u << EXG_INVERSE_THROUGHPUT;
	enum exg_mode own;
	struct exg_error cause;

	if (*cell && !exg_mode_parse(cell, &own, &cause))
		return exg_fail_at(error, exg_row_origin(row), "%s", cause.text);
	if (*cell)
		modes = 1u << own & (sweep->modes ? sweep->modes : EXG_ALL_MODES);
	for (enum exg_mode mode = 0; mode < EXG_MODE_COUNT; mode++)
		if (modes & 1u << mode && !add_in_mode(sweep, row, mode, error))
			return false;
	return true;
}

bool exg_sweep_is_idle(const struct exg_sweep *sweep)
{
	return exg_runner_is_empty(sweep->runner);
}

static bool wants_input(const struct exg_sweep *sweep)
{
	return !sweep->input_ended && exg_runner_has_room(sweep->runner);
}

static void read_row(struct exg_sweep *sweep)
{
	struct exg_row *row;
	enum exg_read status = exg_table_read(sweep->reader, &row, &sweep->input_error);

	if (status == EXG_READ_OK && !add_row(sweep, row, &sweep->input_error))
		status = EXG_READ_FAILED;
	sweep->read += status == EXG_READ_OK;
	sweep->input_ended = status != EXG_READ_OK;
	sweep->input_failed = status == EXG_READ_FAILED;
}

bool exg_sweep_advance(struct exg_sweep *sweep, struct exg_error *error)
{
	int rows = 0;

	for (; rows < ROWS_PER_READING && wants_input(sweep); rows++) {
		if ((rows > 0 || !exg_sweep_is_idle(sweep)) && !exg_table_ready(sweep->reader))
			break;
		read_row(sweep);
	}
	return exg_runner_work(sweep->runner,
	                       rows == ROWS_PER_READING ? 0
	                       : wants_input(sweep)     ? WAIT_FOR_INPUT_MS
	                                                : WAIT_FOR_RESULTS_MS,
	                       error);
}

struct exg_row *exg_sweep_take(struct exg_sweep *sweep)
{
	struct exg_row *row = exg_runner_take(sweep->runner);

	if (!row)
		return NULL;
	sweep->taken++;
	for (size_t i = 0; i < EXG_ROW_STATUSES; i++)
		sweep->by_status[i] += exg_equal(exg_row_get(row, EXG_COL_STATUS), status_names[i]);
	return row;
}

uint64_t exg_count_lines(size_t count, char *const *paths)
{
	uint64_t lines = 0;

	for (size_t i = 0; i < count || i == 0; i++) {
		const char *path = count && !exg_equal(paths[i], "-") ? paths[i] : "/dev/stdin";
		struct stat status;
		FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re")
		                                                                 : NULL;

		if (!file)
			return 0;
		for (int byte; (byte = getc_unlocked(file)) != EOF;)
			lines += byte == '\n';
		fclose(file);
	}
	return lines;
}

uint64_t exg_sweep_left(const struct exg_sweep *sweep, uint64_t lines)
{
	uint64_t waiting = sweep->added - sweep->taken;

	if (sweep->input_ended)
		return waiting;
	if (lines <= sweep->read || sweep->read == 0)
		return 0;
	return waiting + (lines - 1 - sweep->read) * (sweep->added + sweep->resumed) / sweep->read;
}

void exg_sweep_summarize(const struct exg_sweep *sweep, struct exg_buffer *text)
{
	const char *separator = ": ";

	exg_buffer_printf(text, "%" PRIu64 " row%s", sweep->taken, sweep->taken == 1 ? "" : "s");
	for (size_t i = 0; i < EXG_ROW_STATUSES; i++)
		if (sweep->by_status[i]) {
			exg_buffer_printf(text, "%s%" PRIu64 " %s", separator, sweep->by_status[i],
			                  status_names[i]);
			separator = ", ";
		}
	if (sweep->resumed)
		exg_buffer_printf(text, "; %" PRIu64 " measured before", sweep->resumed);
}
