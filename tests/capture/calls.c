/* Makes the blocking calls of signal(7) over and over, with work between them, and prints for each
 * how often it failed, moved too little or moved the wrong bytes. Alone, that is never. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { BYTES = 1 << 20, PIECE = 4096, MESSAGES = BYTES / PIECE, THIRD = BYTES / 3 };

static unsigned char pattern[BYTES], got[BYTES];
static struct iovec sent_pieces[] = {{pattern, THIRD}, {pattern + THIRD, BYTES - THIRD}};
static struct iovec got_pieces[] = {{got, THIRD}, {got + THIRD, BYTES - THIRD}};
static const struct timespec moment = {0, 20000};
static int ends[2], file, zeros, nothing, semaphores;

static void work(void)
{
	for (volatile int i = 0; i < 3000; i++)
		continue;
}

/* The other ends of the transfers; each exits with 1 if it sees a wrong byte. */
static int drain(void)
{
	size_t at = 0;

	close(ends[1]);
	for (ssize_t length; (length = read(ends[0], got, PIECE)) > 0;)
		for (ssize_t i = 0; i < length; i++)
			if (got[i] != pattern[at++ % BYTES])
				return 1;
	return at % BYTES != 0;
}

static int feed(void)
{
	close(ends[0]);
	for (size_t at = 0; send(ends[1], pattern + at % BYTES, PIECE, MSG_NOSIGNAL) > 0;)
		at += PIECE;
	return 0;
}

static bool received(ssize_t length)
{
	const bool right = length == BYTES && memcmp(got, pattern, BYTES) == 0;

	memset(got, 0, BYTES);
	return right;
}

static struct mmsghdr *messages_in(unsigned char *bytes)
{
	static struct iovec pieces[MESSAGES];
	static struct mmsghdr messages[MESSAGES];

	for (size_t i = 0; i < MESSAGES; i++) {
		pieces[i] = (struct iovec){bytes + i * PIECE, PIECE};
		messages[i].msg_hdr = (struct msghdr){.msg_iov = &pieces[i], .msg_iovlen = 1};
	}
	return messages;
}

static bool times_out(long result)
{
	return result < 0 && (errno == EAGAIN || errno == ETIMEDOUT);
}

static bool child_ends(void)
{
	const pid_t child = fork();

	if (child == 0)
		_exit(0);
	return epoll_wait(nothing, &(struct epoll_event){0}, 1, 2) == 0 &&
	       waitpid(child, NULL, 0) == child;
}

static bool semaphore_times_out(void)
{
	struct timespec now;
	sem_t semaphore;

	sem_init(&semaphore, 0, 0);
	clock_gettime(CLOCK_REALTIME, &now);
	now.tv_nsec += now.tv_nsec < 900000000 ? moment.tv_nsec : 0;
	return times_out(sem_timedwait(&semaphore, &now));
}

#define MESSAGE(pieces) (&(struct msghdr){.msg_iov = (pieces), .msg_iovlen = 2})
/* The call's name, its socket's type or 0 for a pipe, the other end, and whether it went right. */
#define CALLS(X)                                                                                   \
	X(write, 0, drain, write(ends[1], pattern, BYTES) == BYTES)                                \
	X(writev, 0, drain, writev(ends[1], sent_pieces, 2) == BYTES)                              \
	X(send, SOCK_STREAM, drain, send(ends[1], pattern, BYTES, 0) == BYTES)                     \
	X(sendmsg, SOCK_STREAM, drain, sendmsg(ends[1], MESSAGE(sent_pieces), 0) == BYTES)         \
	X(sendmmsg, SOCK_SEQPACKET, drain,                                                         \
	  sendmmsg(ends[1], messages_in(pattern), MESSAGES, 0) == MESSAGES)                        \
	X(sendfile, SOCK_STREAM, drain, sendfile(ends[1], file, &(off_t){0}, BYTES) == BYTES)      \
	X(recv, SOCK_STREAM, feed, received(recv(ends[0], got, BYTES, MSG_WAITALL)))               \
	X(recvmsg, SOCK_STREAM, feed,                                                              \
	  received(recvmsg(ends[0], MESSAGE(got_pieces), MSG_WAITALL)))                            \
	X(recvmmsg, SOCK_SEQPACKET, feed,                                                          \
	  received(PIECE *recvmmsg(ends[0], messages_in(got), MESSAGES, 0, NULL)))                 \
	X(datagram, SOCK_SEQPACKET, feed, recv(ends[0], got, BYTES, MSG_WAITALL) == PIECE)         \
	X(read, 0, NULL, read(zeros, got, BYTES) == BYTES)                                         \
	X(readv, 0, NULL, readv(zeros, got_pieces, 2) == BYTES)                                    \
	X(getrandom, 0, NULL, getrandom(got, BYTES, 0) == BYTES)                                   \
	X(epoll_wait, 0, NULL, epoll_wait(nothing, &(struct epoll_event){0}, 1, 1) == 0)           \
	X(ppoll, 0, NULL, ppoll(NULL, 0, &moment, NULL) == 0)                                      \
	X(pselect, 0, NULL, pselect(0, NULL, NULL, NULL, &moment, NULL) == 0)                      \
	X(nanosleep, 0, NULL, nanosleep(&moment, NULL) == 0)                                       \
	X(sigtimedwait, 0, NULL, times_out(sigtimedwait(&(sigset_t){0}, NULL, &moment)))           \
	X(semtimedop, 0, NULL,                                                                     \
	  times_out(semtimedop(semaphores, &(struct sembuf){0, -1, 0}, 1, &moment)))               \
	X(futex, 0, NULL, semaphore_times_out())                                                   \
	X(ignored_sigchld, 0, NULL, child_ends())

#define DEFINE(name, type, peer, call)                                                             \
	static bool try_##name(void)                                                               \
	{                                                                                          \
		return call;                                                                       \
	}
CALLS(DEFINE)

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void repeat(const char *name, int type, int (*peer)(void), bool (*call)(void))
{
	int wrong = type ? socketpair(AF_UNIX, type, 0, ends) : pipe(ends), status = 0;
	const pid_t child = peer ? fork() : -1;
	const double until = now() + 0.03;

	if (child == 0)
		_exit(peer());
	for (int round = 0; round < 8 || now() < until; round++) {
		work();
		wrong += !call();
	}
	close(ends[0]);
	close(ends[1]);
	if (peer)
		waitpid(child, &status, 0);
	printf("%s %d\n", name, wrong + (status != 0));
}

int main(void)
{
	for (size_t i = 0; i < BYTES; i++)
		pattern[i] = (unsigned char)(i % 251);
	file = memfd_create("pattern", 0);
	zeros = open("/dev/zero", O_RDONLY);
	nothing = epoll_create1(0);
	semaphores = semget(IPC_PRIVATE, 1, 0600);
	if (write(file, pattern, BYTES) != BYTES)
		return 1;
#define REPEAT(name, type, peer, call) repeat(#name, type, peer, try_##name);
	CALLS(REPEAT)
	return semctl(semaphores, 0, IPC_RMID) != 0;
}
