#include "run/run.h"

#include "job/job.h"
#include "run/worker.h"

enum {
	WINDOW_ROWS = 2048,
	WINDOW_BYTES = 32 << 20,
	JOBS_PER_WORKER = 192,
	MOST_DEATHS = 2, /* the first may have been someone else's doing */
};

struct lane {
	struct exg_worker worker;
	size_t jobs; /* unanswered */
};

struct pending_row {
	struct exg_row *row; /* NULL once abandoned */
	size_t bytes;
	bool finished, captured;
	struct lane *lane; /* that has it, or NULL */
	unsigned deaths;
};

/* Rows are numbered as they are added. */
struct exg_runner {
	const struct exg_settings *settings;
	struct pending_row slots[WINDOW_ROWS];
	uint64_t added, dealt, taken;
	size_t bytes;
	struct lane *lanes;
	struct pollfd *polls;
	size_t lane_count;
	bool has_captured;
	int silent_ms;      /* waited in vain since the workers were last checked */
	struct exg_job job; /* only to check the cells */
};

struct exg_runner *exg_runner_new(const struct exg_settings *settings,
                                  const struct exg_cores *cores, size_t workers,
                                  struct exg_error *error)
{
	struct exg_runner *runner = exg_alloc(1, sizeof *runner);

	runner->settings = settings;
	runner->lanes = exg_alloc(workers, sizeof *runner->lanes);
	runner->polls = exg_alloc(workers, sizeof *runner->polls);
	runner->lane_count = workers;
	for (size_t i = 0; i < workers; i++) {
		struct exg_worker *worker = &runner->lanes[i].worker;

		worker->settings = settings;
		worker->cores = exg_cores_share(cores, i, workers);
		if (!exg_worker_start(worker, error)) {
			exg_runner_free(runner);
			return NULL;
		}
	}
	return runner;
}

void exg_runner_free(struct exg_runner *runner)
{
	exg_runner_abandon(runner);
	for (struct exg_row *row; (row = exg_runner_take(runner));)
		exg_row_free(row);
	for (size_t i = 0; i < runner->lane_count; i++)
		exg_worker_free(&runner->lanes[i].worker);
	free(runner->lanes);
	free(runner->polls);
	exg_job_free(&runner->job);
	free(runner);
}

bool exg_runner_has_room(const struct exg_runner *runner)
{
	return runner->added - runner->taken + EXG_MODE_COUNT <= WINDOW_ROWS &&
	       runner->bytes < WINDOW_BYTES;
}

bool exg_runner_is_empty(const struct exg_runner *runner)
{
	return runner->added == runner->taken;
}

bool exg_runner_is_long(const struct exg_runner *runner)
{
	return runner->added >= EXG_LONG_RUN_ROWS && !runner->has_captured;
}

static size_t size_of(const struct exg_row *row)
{
	size_t bytes = 0;

	for (size_t i = 0; i < exg_row_width(row); i++)
		bytes += strlen(exg_row_get(row, exg_row_column(row, i)));
	return bytes;
}

bool exg_runner_add(struct exg_runner *runner, struct exg_row *row, struct exg_error *error)
{
	bool wanted = exg_record_begin(row, runner->settings);
	struct exg_error cause;

	if (wanted && !exg_job_read(&runner->job, row, &cause))
		return exg_fail_at(error, exg_row_origin(row), "%s", cause.text);
	struct pending_row *slot = &runner->slots[runner->added++ % WINDOW_ROWS];

	*slot = (struct pending_row){
		.row = exg_row_copy(row), .bytes = size_of(row), .finished = !wanted};
	slot->captured = wanted && runner->job.recording.iterations > 0;
	runner->has_captured |= *exg_row_get(row, EXG_COL_SHARE) != 0;
	runner->bytes += slot->bytes;
	return true;
}

static struct lane *least_busy(struct exg_runner *runner)
{
	struct lane *least = runner->lanes;

	for (size_t i = 1; i < runner->lane_count; i++)
		if (runner->lanes[i].jobs < least->jobs)
			least = &runner->lanes[i];
	return least;
}

static bool deal(struct exg_runner *runner, struct exg_error *error)
{
	if (runner->dealt < runner->taken)
		runner->dealt = runner->taken;
	for (; runner->dealt < runner->added; runner->dealt++) {
		struct pending_row *slot = &runner->slots[runner->dealt % WINDOW_ROWS];

		if (slot->finished || slot->lane)
			continue;
		struct lane *lane = slot->captured ? runner->lanes : least_busy(runner);

		if (lane->jobs == JOBS_PER_WORKER)
			return true;
		/* The process that runs captured loops is started only for a table that has one. */
		if (slot->captured && !lane->worker.replays) {
			if (lane->jobs > 0)
				return true;
			exg_worker_stop(&lane->worker);
			lane->worker.replays = true;
			if (!exg_worker_start(&lane->worker, error))
				return false;
		}
		exg_worker_queue(&lane->worker, runner->dealt, slot->row);
		slot->lane = lane;
		lane->jobs++;
	}
	return true;
}

static void finish(struct exg_runner *runner, struct pending_row *slot,
                   const struct exg_result *result)
{
	exg_record_result(slot->row, runner->settings, result);
	slot->finished = true;
}

/* The rows that the worker had are dealt again, but for one that has now killed it twice. */
static bool replace_worker(struct exg_runner *runner, struct lane *lane, bool died,
                           struct exg_error *error)
{
	int signal = exg_worker_stop(&lane->worker);
	uint64_t culprit = lane->worker.state->running;

	for (uint64_t i = runner->taken; i < runner->added; i++) {
		struct pending_row *slot = &runner->slots[i % WINDOW_ROWS];
		struct exg_result result = {0};

		if (slot->finished || slot->lane != lane)
			continue;
		slot->lane = NULL;
		/* A worker that dies between rows must not be restarted for ever. */
		if (culprit == EXG_NO_ORDER)
			culprit = i;
		if (died && i == culprit && ++slot->deaths == MOST_DEATHS) {
			exg_result_fail(&result, EXG_OUTCOME_ERROR, "fault: the worker died: %s",
			                strsignal(signal));
			finish(runner, slot, &result);
		}
	}
	lane->jobs = 0;
	runner->dealt = runner->taken;
	return exg_worker_start(&lane->worker, error);
}

static bool exchange(struct exg_runner *runner, struct lane *lane, struct exg_error *error)
{
	bool alive = exg_worker_exchange(&lane->worker);

	for (struct exg_answer answer; exg_worker_answer(&lane->worker, &answer); lane->jobs--)
		finish(runner, &runner->slots[answer.number % WINDOW_ROWS], &answer.result);
	if (!alive && *lane->worker.state->why_ended.text)
		return exg_fail(error, "%.400s", lane->worker.state->why_ended.text);
	return alive || replace_worker(runner, lane, true, error);
}

bool exg_runner_work(struct exg_runner *runner, int milliseconds, struct exg_error *error)
{
	size_t jobs = 0;

	if (!deal(runner, error))
		return false;
	for (size_t i = 0; i < runner->lane_count; i++) {
		runner->polls[i] = exg_worker_poll(&runner->lanes[i].worker);
		jobs += runner->lanes[i].jobs;
		runner->lanes[i].worker.state->waiting.is_long_run = exg_runner_is_long(runner);
	}
	int ready = jobs ? poll(runner->polls, runner->lane_count, milliseconds) : -1;
	bool checks = ready == 0 && (runner->silent_ms += milliseconds) >= EXG_WORKER_CHECK_MS;

	if (checks)
		runner->silent_ms = 0;
	for (size_t i = 0; ready >= 0 && i < runner->lane_count; i++) {
		struct lane *lane = &runner->lanes[i];

		if (runner->polls[i].revents && !exchange(runner, lane, error))
			return false;
		if (checks && lane->jobs && exg_worker_is_stuck(&lane->worker) &&
		    !replace_worker(runner, lane, false, error))
			return false;
	}
	return true;
}

double exg_runner_waiting(const struct exg_runner *runner)
{
	double longest = 0;

	for (size_t i = 0; i < runner->lane_count; i++)
		longest = fmax(longest, runner->lanes[i].worker.state->waiting.seconds);
	return longest;
}

struct exg_row *exg_runner_take(struct exg_runner *runner)
{
	while (!exg_runner_is_empty(runner)) {
		struct pending_row *slot = &runner->slots[runner->taken % WINDOW_ROWS];

		if (!slot->finished)
			break;
		runner->taken++;
		runner->bytes -= slot->bytes;
		if (slot->row)
			return slot->row;
	}
	return NULL;
}

void exg_runner_abandon(struct exg_runner *runner)
{
	for (size_t i = 0; i < runner->lane_count; i++)
		exg_worker_stop(&runner->lanes[i].worker);
	for (uint64_t i = runner->taken; i < runner->added; i++) {
		struct pending_row *slot = &runner->slots[i % WINDOW_ROWS];

		if (slot->finished)
			continue;
		exg_row_free(slot->row);
		*slot = (struct pending_row){.bytes = slot->bytes, .finished = true};
	}
}
