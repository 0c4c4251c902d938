#include "run/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "exec/bare_process.h"
#include "exec/host.h"
#include "job/job.h"

enum { READ_BYTES = 1 << 16, SIGNAL_EXIT = 128, MOST_IDLE_CHECKS = 10 };

bool exg_worker_is_stuck(struct exg_worker *worker)
{
	clockid_t clock;
	double seconds = clock_getcpuclockid(worker->process, &clock) == 0 ? exg_seconds(clock) : 0;

	worker->idle_checks = seconds == worker->processor_seconds ? worker->idle_checks + 1 : 0;
	worker->processor_seconds = seconds;
	return worker->idle_checks >= MOST_IDLE_CHECKS;
}

static bool await_greeting(struct exg_worker *worker, struct exg_error *error)
{
	struct pollfd greeting = {worker->socket, POLLIN, 0};

	while (poll(&greeting, 1, EXG_WORKER_CHECK_MS) <= 0)
		if (exg_worker_is_stuck(worker))
			kill(worker->process, SIGCONT);
	if (recv(worker->socket, error, sizeof *error, MSG_WAITALL) != sizeof *error)
		return exg_fail(error, "the worker process died as it started: %s",
		                strsignal(exg_worker_stop(worker)));
	return error->text[0] == '\0';
}

/* If a standard stream is closed, the socket must not take its place. */
static int above_standard_streams(int descriptor)
{
	int moved = fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1);

	close(descriptor);
	return moved;
}

bool exg_worker_start(struct exg_worker *worker, struct exg_error *error)
{
	pid_t parent = getpid();
	int sockets[2];

	if (worker->replays && !exg_bare_start(error))
		return false;
	if (!worker->state)
		worker->state = mmap(NULL, sizeof *worker->state, PROT_READ | PROT_WRITE,
		                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (worker->state == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0)
		return exg_fail(error, "cannot start a worker process: %s", strerror(errno));
	*worker->state = (struct exg_worker_state){.running = EXG_NO_ORDER};
	worker->consumed = worker->idle_checks = 0;
	exg_buffer_clear(&worker->outgoing);
	exg_buffer_clear(&worker->incoming);
	pid_t process = fork();

	if (process < 0) {
		exg_fail(error, "cannot start a worker process: %s", strerror(errno));
		close(sockets[0]);
		close(sockets[1]);
		return false;
	}
	close(sockets[process != 0]);
	worker->socket = above_standard_streams(sockets[process == 0]);
	if (process == 0) {
		int kept[] = {worker->socket, worker->settings->trace,
		              worker->replays ? exg_bare_descriptor() : -1};

		exg_sandbox_detach(parent, kept, EXG_COUNT(kept));
		exg_serve(worker->socket, worker->settings, &worker->cores, worker->state);
	}
	worker->process = process;
	return await_greeting(worker, error);
}

void exg_worker_queue(struct exg_worker *worker, uint64_t number, const struct exg_row *row)
{
	struct exg_order order = {.number = number};
	size_t start = worker->outgoing.length;

	exg_buffer_add(&worker->outgoing, &order, sizeof order);
	exg_job_pack(row, &worker->outgoing);
	order.length = worker->outgoing.length - start - sizeof order;
	memcpy(worker->outgoing.data + start, &order, sizeof order);
}

bool exg_worker_exchange(struct exg_worker *worker)
{
	static char bytes[READ_BYTES];

	if (worker->outgoing.length) {
		ssize_t sent = send(worker->socket, worker->outgoing.data, worker->outgoing.length,
		                    MSG_DONTWAIT | MSG_NOSIGNAL);

		exg_buffer_drop_front(&worker->outgoing, sent < 0 ? 0 : (size_t)sent);
	}
	ssize_t got = recv(worker->socket, bytes, sizeof bytes, MSG_DONTWAIT);

	if (got <= 0)
		return got < 0 && (errno == EAGAIN || errno == EINTR);
	exg_buffer_drop_front(&worker->incoming, worker->consumed);
	worker->consumed = 0;
	exg_buffer_add(&worker->incoming, bytes, (size_t)got);
	return true;
}

struct pollfd exg_worker_poll(const struct exg_worker *worker)
{
	return (struct pollfd){worker->socket, worker->outgoing.length ? POLLIN | POLLOUT : POLLIN,
	                       0};
}

bool exg_worker_answer(struct exg_worker *worker, struct exg_answer *answer)
{
	if (worker->incoming.length - worker->consumed < sizeof *answer)
		return false;
	memcpy(answer, worker->incoming.data + worker->consumed, sizeof *answer);
	worker->consumed += sizeof *answer;
	return true;
}

int exg_worker_stop(struct exg_worker *worker)
{
	int status = 0;

	if (!worker->process)
		return 0;
	kill(worker->process, SIGKILL);
	if (worker->replays)
		exg_bare_stop();
	while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR)
		continue;
	close(worker->socket);
	worker->process = 0;
	if (WIFSIGNALED(status))
		return WTERMSIG(status);
	return WEXITSTATUS(status) > SIGNAL_EXIT ? WEXITSTATUS(status) - SIGNAL_EXIT : SIGABRT;
}

void exg_worker_free(struct exg_worker *worker)
{
	exg_worker_stop(worker);
	if (worker->state && worker->state != MAP_FAILED)
		munmap(worker->state, sizeof *worker->state);
	exg_buffer_free(&worker->outgoing);
	exg_buffer_free(&worker->incoming);
	exg_cores_free(&worker->cores);
}
