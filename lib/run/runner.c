#include "run/runner.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "measure/attempts.h"
#include "run/record.h"
#include "run/worker.h"

enum {
	WINDOW_ROWS = 2048,
	WINDOW_BYTES = 32 << 20,
	JOBS_PER_WORKER = 96,
	MOST_DEATHS = 2, /* the first may have been someone else's doing */
};

struct slot {
	struct exg_row *row; /* NULL once abandoned */
	size_t bytes;
	bool finished;
	unsigned deaths;
	struct exg_attempts attempts;
	struct slot *next; /* in its queue */
};

struct queue {
	struct slot *first, *last;
	size_t count;
};

struct lane {
	struct exg_worker worker;
	struct queue sent;
	bool shared; /* its last attempt was disturbed */
};

struct exg_runner {
	const struct exg_settings *settings;
	struct slot slots[WINDOW_ROWS];
	uint64_t added, taken;
	size_t bytes;
	struct queue fresh, again, disturbed;
	struct lane *lanes;
	struct pollfd *polls;
	size_t lane_count;
	struct exg_buffer packed;
	struct exg_job job; /* only to check the cells */
};

static void push(struct queue *queue, struct slot *slot)
{
	slot->next = NULL;
	*(queue->count++ ? &queue->last->next : &queue->first) = slot;
	queue->last = slot;
}

static struct slot *pop(struct queue *queue)
{
	struct slot *slot = queue->first;

	if (slot) {
		queue->first = slot->next;
		queue->count--;
	}
	return slot;
}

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
	exg_buffer_free(&runner->packed);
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

static const struct exg_buffer *pack(struct exg_runner *runner, const struct exg_row *row)
{
	exg_buffer_clear(&runner->packed);
	exg_job_pack(row, &runner->packed);
	return &runner->packed;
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
	struct slot *slot = &runner->slots[runner->added++ % WINDOW_ROWS];

	*slot = (struct slot){.row = exg_row_copy(row), .bytes = size_of(row), .finished = !wanted};
	runner->bytes += slot->bytes;
	if (wanted)
		push(&runner->fresh, slot);
	return true;
}

/* A row that met noise waits until the core is quiet, or there is nothing else to do. */
static struct slot *choose(struct exg_runner *runner, const struct lane *lane)
{
	struct slot *slot = pop(&runner->again);

	if (!slot && !lane->shared)
		slot = pop(&runner->disturbed);
	if (!slot)
		slot = pop(&runner->fresh);
	return slot ? slot : pop(&runner->disturbed);
}

static void deal(struct exg_runner *runner)
{
	for (size_t depth = 1; depth <= JOBS_PER_WORKER; depth++)
		for (struct lane *lane = runner->lanes; lane < runner->lanes + runner->lane_count;
		     lane++) {
			struct slot *slot = lane->sent.count < depth ? choose(runner, lane) : NULL;

			if (!slot)
				continue;
			exg_worker_queue(&lane->worker, pack(runner, slot->row),
			                 slot->attempts.history);
			push(&lane->sent, slot);
		}
}

static void settle(struct exg_runner *runner, struct slot *slot, struct exg_result *result)
{
	struct queue *retry =
		result->outcome == EXG_OUTCOME_SHARED ? &runner->disturbed : &runner->again;

	if (!exg_attempts_add(&slot->attempts, result)) {
		push(retry, slot);
		return;
	}
	exg_record_result(slot->row, runner->settings, result);
	exg_attempts_free(&slot->attempts);
	slot->finished = true;
}

static bool replace_worker(struct exg_runner *runner, struct lane *lane, struct exg_error *error)
{
	struct exg_death death = exg_worker_stop(&lane->worker);

	for (size_t position = 1; lane->sent.count; position++) {
		struct slot *slot = pop(&lane->sent);
		struct exg_result result = {0};

		if (position == (death.begun ? death.begun : 1) && ++slot->deaths == MOST_DEATHS) {
			exg_result_fail(&result, EXG_OUTCOME_ERROR, "fault: the worker died: %s",
			                strsignal(death.signal));
			settle(runner, slot, &result);
		} else {
			push(&runner->again, slot);
		}
	}
	return exg_worker_start(&lane->worker, error);
}

static bool exchange(struct exg_runner *runner, struct lane *lane, struct exg_error *error)
{
	bool alive = exg_worker_exchange(&lane->worker);

	for (struct exg_result result; exg_worker_result(&lane->worker, &result);) {
		lane->shared = result.outcome == EXG_OUTCOME_SHARED;
		settle(runner, pop(&lane->sent), &result);
	}
	return alive || replace_worker(runner, lane, error);
}

bool exg_runner_work(struct exg_runner *runner, int milliseconds, struct exg_error *error)
{
	size_t sent = 0;

	deal(runner);
	for (size_t i = 0; i < runner->lane_count; i++) {
		runner->polls[i] = exg_worker_poll(&runner->lanes[i].worker);
		sent += runner->lanes[i].sent.count;
	}
	if (sent == 0 || poll(runner->polls, runner->lane_count, milliseconds) <= 0)
		return true;
	for (size_t i = 0; i < runner->lane_count; i++)
		if (runner->polls[i].revents && !exchange(runner, &runner->lanes[i], error))
			return false;
	return true;
}

struct exg_row *exg_runner_take(struct exg_runner *runner)
{
	while (!exg_runner_is_empty(runner)) {
		struct slot *slot = &runner->slots[runner->taken % WINDOW_ROWS];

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
		struct slot *slot = &runner->slots[i % WINDOW_ROWS];

		if (slot->finished)
			continue;
		exg_row_free(slot->row);
		exg_attempts_free(&slot->attempts);
		*slot = (struct slot){.bytes = slot->bytes, .finished = true};
	}
}
