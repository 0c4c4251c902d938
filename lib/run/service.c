#include "run/worker.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "exec/host.h"

enum { MOST_TASKS = 64, ANSWERS_PER_BATCH = 32, READ_BYTES = 1 << 16 };

/* In seconds. While there are other rows to begin, a row rests this long between attempts: longer
 * than a change of frequency, or most bursts of another thread. */
#define REST 0.005
#define LONGEST_SILENCE 0.05

struct open_task {
	uint64_t number;
	double attempted_at;
	struct exg_task task;
};

static struct {
	int socket;
	struct exg_buffer incoming, outgoing;
	size_t consumed; /* of incoming */
	double sent_at;
	struct exg_row *row;
	struct exg_measurer measurer;
	/* A ring: from `first`, the tasks that are open, longest at rest first; then spare ones. */
	struct open_task *tasks[MOST_TASKS];
	size_t first, open;
} service;

static void send_all(void)
{
	FILE *trace = service.measurer.tracer.out;

	if (trace)
		fflush(trace);
	for (size_t sent = 0; sent < service.outgoing.length;) {
		ssize_t written = write(service.socket, service.outgoing.data + sent,
		                        service.outgoing.length - sent);

		if (written < 0 && errno != EINTR)
			_exit(EXIT_FAILURE);
		sent += written < 0 ? 0 : (size_t)written;
	}
	exg_buffer_clear(&service.outgoing);
	service.sent_at = exg_now();
}

static void receive(void)
{
	static char bytes[READ_BYTES];
	ssize_t got = read(service.socket, bytes, sizeof bytes);

	if (got <= 0)
		_exit(EXIT_SUCCESS);
	exg_buffer_drop_front(&service.incoming, service.consumed);
	service.consumed = 0;
	exg_buffer_add(&service.incoming, bytes, (size_t)got);
}

/* Whether a whole order has been received. */
static bool has_order(struct exg_order *order)
{
	size_t left = service.incoming.length - service.consumed;

	if (left < sizeof *order)
		return false;
	memcpy(order, service.incoming.data + service.consumed, sizeof *order);
	return left - sizeof *order >= order->length;
}

/* Waits for an order only when there is nothing else to do. */
static bool take_order(struct exg_order *order)
{
	for (int ready = 0; !has_order(order); receive()) {
		if (service.open == 0)
			send_all();
		else if (ioctl(service.socket, FIONREAD, &ready) != 0 || ready == 0)
			return false;
	}
	exg_job_unpack(service.row, service.incoming.data + service.consumed + sizeof *order,
	               order->length);
	service.consumed += sizeof *order + order->length;
	return true;
}

/* Puts a new task at the front of the ring, if there is an order for one. */
static void open_task(void)
{
	size_t spare = (service.first + MOST_TASKS - 1) % MOST_TASKS;
	struct exg_order order;
	struct exg_error error;

	if (!take_order(&order))
		return;
	if (!service.tasks[spare])
		service.tasks[spare] = exg_alloc(1, sizeof *service.tasks[spare]);
	struct open_task *open = service.tasks[spare];

	*open = (struct open_task){.number = order.number, .task.job = open->task.job};
	if (!exg_job_read(&open->task.job, service.row, &error))
		_exit(EXIT_FAILURE); /* the parent has read the same cells */
	service.first = spare;
	service.open++;
}

static void attempt_first(struct exg_worker_state *state)
{
	struct open_task **front = &service.tasks[service.first], *open = *front;
	struct open_task **back = &service.tasks[(service.first + service.open) % MOST_TASKS];
	struct exg_answer answer = {.number = open->number};

	state->running = open->number;
	bool decided = exg_measurer_attempt(&service.measurer, &open->task, &answer.result);

	state->running = EXG_NO_ORDER;
	if (exg_timer_gives_up(&service.measurer.timer, &state->why_ended)) {
		send_all();
		_exit(EXIT_FAILURE);
	}
	open->attempted_at = exg_now();
	service.first = (service.first + 1) % MOST_TASKS;
	if (decided) {
		service.open--;
		exg_buffer_add(&service.outgoing, &answer, sizeof answer);
	} else {
		*front = *back;
		*back = open;
	}
}

_Noreturn void exg_serve(int socket, const struct exg_settings *settings, struct exg_cores *cores,
                         struct exg_worker_state *state)
{
	struct exg_error greeting = {{0}};
	bool ready =
		exg_measurer_open(&service.measurer, settings, cores, &state->waiting, &greeting) &&
		exg_sandbox_seal(&greeting);

	if (ready)
		greeting.text[0] = '\0';
	service.socket = socket;
	service.row = exg_row_new();
	exg_buffer_add(&service.outgoing, &greeting, sizeof greeting);
	send_all();
	if (!ready)
		_exit(EXIT_FAILURE);
	for (;;) {
		double now = exg_now();

		if (service.outgoing.length >= ANSWERS_PER_BATCH * sizeof(struct exg_answer) ||
		    now - service.sent_at > LONGEST_SILENCE)
			send_all();
		if (service.open == 0 || (service.open < MOST_TASKS &&
		                          now - service.tasks[service.first]->attempted_at < REST))
			open_task();
		attempt_first(state);
	}
}
