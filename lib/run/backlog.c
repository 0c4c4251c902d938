#include "run/backlog.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16, RING_BYTES = 256 << 20 };

static atomic_uint_least64_t known_lines;

/* The file is a ring, so that an endless input cannot fill the disk. */
static struct {
	int source, sink, file;
	uint64_t stored, forwarded, lines;
	bool ended;
	char held[CHUNK_BYTES]; /* read, but not stored for want of disk space */
	size_t held_length;
} spool;

static uint64_t lines_in(const char *bytes, size_t length)
{
	uint64_t lines = 0;

	for (const char *end = bytes + length; (bytes = memchr(bytes, '\n', (size_t)(end - bytes)));
	     bytes++)
		lines++;
	return lines;
}

static bool count_file(int file, uint64_t *lines)
{
	static char bytes[CHUNK_BYTES];
	struct stat status;
	ssize_t got;

	if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
		return false;
	for (off_t at = lseek(file, 0, SEEK_CUR); (got = pread(file, bytes, sizeof bytes, at)) > 0;
	     at += got)
		*lines += lines_in(bytes, (size_t)got);
	return got == 0;
}

static bool count_path(const char *path, uint64_t *lines)
{
	struct stat status;

	/* Opening a named pipe would disturb its writer. */
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;
	int file = open(path, O_RDONLY);
	bool counted = file >= 0 && count_file(file, lines);

	if (file >= 0)
		close(file);
	return counted;
}

static size_t chunk_at(uint64_t position, uint64_t most)
{
	uint64_t length = CHUNK_BYTES - position % CHUNK_BYTES;

	return length < most ? length : most;
}

static void store(void)
{
	ssize_t got = read(spool.source, spool.held, chunk_at(spool.stored, CHUNK_BYTES));

	if (got <= 0) {
		spool.ended = got == 0 || errno != EAGAIN;
		known_lines = spool.ended ? spool.lines : 0;
		return;
	}
	spool.lines += lines_in(spool.held, (size_t)got);
	if (pwrite(spool.file, spool.held, (size_t)got, (off_t)(spool.stored % RING_BYTES)) == got)
		spool.stored += (uint64_t)got;
	else
		spool.held_length = (size_t)got;
}

static bool forward(void)
{
	static char bytes[CHUNK_BYTES];
	bool from_file = spool.forwarded < spool.stored;
	ssize_t got = from_file ? pread(spool.file, bytes,
	                                chunk_at(spool.forwarded, spool.stored - spool.forwarded),
	                                (off_t)(spool.forwarded % RING_BYTES))
	                        : (ssize_t)spool.held_length;
	ssize_t sent =
		got > 0 ? write(spool.sink, from_file ? bytes : spool.held, (size_t)got) : -1;

	if (sent < 0)
		return got > 0 && errno == EAGAIN;
	if (from_file) {
		spool.forwarded += (uint64_t)sent;
	} else {
		spool.held_length -= (size_t)sent;
		memmove(spool.held, spool.held + sent, spool.held_length);
	}
	return true;
}

static void *run_spool(void *unused)
{
	for (;;) {
		bool owes = spool.forwarded < spool.stored || spool.held_length;
		bool has_room = !spool.ended && !spool.held_length &&
		                spool.stored - spool.forwarded <= RING_BYTES - CHUNK_BYTES;
		struct pollfd ends[] = {{has_room ? spool.source : -1, POLLIN, 0},
		                        {owes ? spool.sink : -1, POLLOUT, 0}};

		if (spool.ended && !owes)
			break;
		poll(ends, 2, -1);
		if (ends[0].revents)
			store();
		if (ends[1].revents && !forward())
			break;
	}
	close(spool.sink);
	return unused;
}

/* Whatever fails here, stdin stays as it was and the length unknown. */
static void start_spool(void)
{
	static FILE *file;
	sigset_t all, before;
	pthread_t thread;
	int ends[2];

	if (fcntl(STDIN_FILENO, F_GETFD) < 0 || fcntl(STDOUT_FILENO, F_GETFD) < 0 ||
	    !(file = tmpfile()) || pipe(ends) != 0)
		return;
	spool.file = fileno(file);
	spool.source = dup(STDIN_FILENO);
	spool.sink = ends[1];
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (spool.source >= 0 && fcntl(spool.sink, F_SETFL, O_NONBLOCK) == 0 &&
	    pthread_create(&thread, NULL, run_spool, NULL) == 0) {
		pthread_detach(thread);
		dup2(ends[0], STDIN_FILENO);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(ends[0]);
}

void exg_backlog_start(size_t count, char *const *paths)
{
	uint64_t lines = 0;

	if (count == 0 || (count == 1 && strcmp(paths[0], "-") == 0)) {
		if (!count_file(STDIN_FILENO, &lines) && !isatty(STDIN_FILENO)) {
			start_spool();
			return;
		}
	} else {
		for (size_t i = 0; i < count; i++)
			if (!count_path(paths[i], &lines))
				return;
	}
	known_lines = lines;
}

uint64_t exg_backlog_lines(void)
{
	return known_lines;
}
