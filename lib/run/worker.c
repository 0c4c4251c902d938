#include "run/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "exec/sandbox.h"
#include "measure/gauge.h"

enum { RESULTS_PER_BATCH = 32, READ_BYTES = 1 << 16, SIGNAL_EXIT = 128 };

#define LONGEST_SILENCE 0.05 /* seconds */

struct request {
	size_t length; /* of the packed job that follows */
	struct exg_history history;
};

static void drop_front(struct exg_buffer *buffer, size_t length)
{
	if (length == 0)
		return;
	memmove(buffer->data, buffer->data + length, buffer->length - length);
	exg_buffer_truncate(buffer, buffer->length - length);
}

static void write_all(int socket, struct exg_buffer *bytes)
{
	while (bytes->length) {
		ssize_t written = write(socket, bytes->data, bytes->length);

		if (written < 0 && errno != EINTR)
			_exit(EXIT_FAILURE);
		drop_front(bytes, written < 0 ? 0 : (size_t)written);
	}
}

/* The next whole request, or NULL. */
static const char *take_request(struct exg_worker *worker, struct request *request)
{
	size_t left = worker->incoming.length - worker->consumed;
	const char *next = exg_buffer_text(&worker->incoming) + worker->consumed;

	if (left < sizeof *request)
		return NULL;
	memcpy(request, next, sizeof *request);
	if (left - sizeof *request < request->length)
		return NULL;
	worker->consumed += sizeof *request + request->length;
	return next + sizeof *request;
}

/* Returns as read(2) does. */
static ssize_t receive(struct exg_worker *worker, bool wait)
{
	static char bytes[READ_BYTES];
	ssize_t got = wait ? read(worker->socket, bytes, sizeof bytes)
	                   : recv(worker->socket, bytes, sizeof bytes, MSG_DONTWAIT);

	drop_front(&worker->incoming, worker->consumed);
	worker->consumed = 0;
	if (got > 0)
		exg_buffer_add(&worker->incoming, bytes, (size_t)got);
	return got;
}

static _Noreturn void serve(struct exg_worker *worker, struct exg_measurer *measurer)
{
	static struct exg_job job;
	struct exg_row *row = exg_row_new();
	double sent_at = exg_now();

	for (;;) {
		struct request request;
		struct exg_result result;
		struct exg_error error;
		const char *packed = take_request(worker, &request);

		if (packed) {
			++*worker->begun;
			exg_job_unpack(row, packed, request.length);
			if (!exg_job_read(&job, row, &error))
				_exit(EXIT_FAILURE);
			exg_measure(measurer, &job, request.history, &result);
			exg_buffer_add(&worker->outgoing, &result, sizeof result);
		}
		if (!packed || worker->outgoing.length >= RESULTS_PER_BATCH * sizeof result ||
		    exg_now() - sent_at > LONGEST_SILENCE) {
			write_all(worker->socket, &worker->outgoing);
			sent_at = exg_now();
		}
		if (!packed && receive(worker, true) <= 0)
			_exit(EXIT_SUCCESS);
	}
}

/* The first message is an exg_error, empty if all is well. */
static _Noreturn void become_worker(struct exg_worker *worker, pid_t parent)
{
	struct exg_error greeting = {{0}};

	exg_sandbox_detach(parent, worker->socket);
	struct exg_measurer *measurer =
		exg_measurer_new(worker->settings, &worker->cores, &greeting);

	if (measurer)
		greeting.text[0] = '\0';
	exg_buffer_add(&worker->outgoing, &greeting, sizeof greeting);
	write_all(worker->socket, &worker->outgoing);
	if (!measurer)
		_exit(EXIT_FAILURE);
	serve(worker, measurer);
}

static bool await_greeting(struct exg_worker *worker, struct exg_error *error)
{
	if (recv(worker->socket, error, sizeof *error, MSG_WAITALL) != sizeof *error)
		return exg_fail(error, "the worker process died as it started: %s",
		                strsignal(exg_worker_stop(worker).signal));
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

	if (!worker->begun)
		worker->begun = mmap(NULL, sizeof *worker->begun, PROT_READ | PROT_WRITE,
		                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (worker->begun == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0)
		return exg_fail(error, "cannot start a worker process: %s", strerror(errno));
	*worker->begun = worker->answered = worker->consumed = 0;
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
	if (process == 0)
		become_worker(worker, parent);
	worker->process = process;
	return await_greeting(worker, error);
}

void exg_worker_queue(struct exg_worker *worker, const struct exg_buffer *packed_job,
                      struct exg_history history)
{
	struct request request = {packed_job->length, history};

	exg_buffer_add(&worker->outgoing, &request, sizeof request);
	exg_buffer_add(&worker->outgoing, packed_job->data, packed_job->length);
}

bool exg_worker_exchange(struct exg_worker *worker)
{
	if (worker->outgoing.length) {
		ssize_t sent = send(worker->socket, worker->outgoing.data, worker->outgoing.length,
		                    MSG_DONTWAIT | MSG_NOSIGNAL);

		drop_front(&worker->outgoing, sent < 0 ? 0 : (size_t)sent);
	}
	ssize_t got = receive(worker, false);

	return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

struct pollfd exg_worker_poll(const struct exg_worker *worker)
{
	return (struct pollfd){worker->socket, worker->outgoing.length ? POLLIN | POLLOUT : POLLIN,
	                       0};
}

bool exg_worker_result(struct exg_worker *worker, struct exg_result *result)
{
	if (worker->incoming.length - worker->consumed < sizeof *result)
		return false;
	memcpy(result, worker->incoming.data + worker->consumed, sizeof *result);
	worker->consumed += sizeof *result;
	worker->answered++;
	return true;
}

struct exg_death exg_worker_stop(struct exg_worker *worker)
{
	int status = 0;

	if (!worker->process)
		return (struct exg_death){0};
	kill(worker->process, SIGKILL);
	while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR)
		continue;
	close(worker->socket);
	worker->process = 0;
	return (struct exg_death){
		.signal = WIFSIGNALED(status)                 ? WTERMSIG(status)
	                  : WEXITSTATUS(status) > SIGNAL_EXIT ? WEXITSTATUS(status) - SIGNAL_EXIT
	                                                      : SIGABRT,
		.begun = *worker->begun - worker->answered,
	};
}

void exg_worker_free(struct exg_worker *worker)
{
	exg_worker_stop(worker);
	if (worker->begun && worker->begun != MAP_FAILED)
		munmap((void *)worker->begun, sizeof *worker->begun);
	exg_buffer_free(&worker->outgoing);
	exg_buffer_free(&worker->incoming);
	exg_cores_free(&worker->cores);
}
