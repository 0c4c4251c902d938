/* Linux does not tell whether a running thread is in the kernel, so a sample may meet one in a
 * system call. Most calls then finish, or are restarted by the kernel. Two kinds are not: those
 * that fail with EINTR, and transfers that return what they have moved so far. */
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "capture/process.h"

/* The kernel's own results, which it turns into another try on the way back to the program. */
enum { FIRST_RESTART = 512, RESTART_UNLESS_HANDLED = 514, LAST_RESTART = 516 };
enum { SYSTEM_CALL_BYTES = 2, AT_SYSTEM_CALL = SIGTRAP | 0x80, MEMORY_DEVICES = 1 };
enum { LONGEST_TRANSFER = 0x7ffff000, NONE = -1 };

/* What a descriptor is open on. ENDLESS is a device like /dev/zero, which fills any buffer. */
enum { PIPE = 1, STREAM = 2, DATAGRAMS = 4, ENDLESS = 8, DEVICE = 16, REGULAR = 32, ANY = 63 };
enum layout { BYTES, MESSAGES, IOVECS, MSGHDR };

/* The calls that, left alone, move all that they are asked to. Arguments are given by position. */
static const struct exg_transfer {
	unsigned number;
	int descriptor, files;
	enum layout layout;
	int data, count, flags;
	unsigned needed_flag;
	unsigned for_rest; /* a vector's pieces are moved one by one, by its plain counterpart */
} transfers[] = {
	{SYS_write, 0, PIPE | STREAM | ENDLESS | DEVICE, BYTES, 1, 2, NONE, 0, SYS_write},
	{SYS_writev, 0, PIPE | STREAM | ENDLESS | DEVICE, IOVECS, 1, 2, NONE, 0, SYS_write},
	{SYS_pwritev2, 0, PIPE | STREAM, IOVECS, 1, 2, NONE, 0, SYS_write},
	{SYS_sendto, 0, STREAM, BYTES, 1, 2, 3, 0, SYS_sendto},
	{SYS_sendmsg, 0, STREAM, MSGHDR, 1, NONE, 2, 0, SYS_sendto},
	{SYS_sendmmsg, 0, DATAGRAMS, MESSAGES, 1, 2, 3, 0, SYS_sendmmsg},
	{SYS_sendfile, 0, ANY & ~PIPE, BYTES, NONE, 3, NONE, 0, SYS_sendfile},
	{SYS_copy_file_range, 2, REGULAR, BYTES, NONE, 4, NONE, 0, SYS_copy_file_range},
	{SYS_read, 0, ENDLESS, BYTES, 1, 2, NONE, 0, SYS_read},
	{SYS_pread64, 0, ENDLESS, BYTES, 1, 2, NONE, 0, SYS_read},
	{SYS_readv, 0, ENDLESS, IOVECS, 1, 2, NONE, 0, SYS_read},
	{SYS_preadv, 0, ENDLESS, IOVECS, 1, 2, NONE, 0, SYS_read},
	{SYS_preadv2, 0, ENDLESS, IOVECS, 1, 2, NONE, 0, SYS_read},
	{SYS_getrandom, NONE, ANY, BYTES, 0, 1, NONE, 0, SYS_getrandom},
	{SYS_recvfrom, 0, STREAM, BYTES, 1, 2, 3, MSG_WAITALL, SYS_recvfrom},
	{SYS_recvmsg, 0, STREAM, MSGHDR, 1, NONE, 2, MSG_WAITALL, SYS_recvfrom},
	{SYS_recvmmsg, 0, STREAM | DATAGRAMS, MESSAGES, 1, 2, 3, 0, SYS_recvmmsg},
};

static unsigned long long *argument(struct user_regs_struct *registers, int position)
{
	unsigned long long *const all[] = {&registers->rdi, &registers->rsi, &registers->rdx,
	                                   &registers->r10, &registers->r8};

	return all[position];
}

/* The syscall instruction leaves its end in rcx. Once the kernel has rewound a call, rip differs.
 */
static bool is_returning(const struct user_regs_struct *registers)
{
	return (long long)registers->orig_rax >= 0 && registers->rcx == registers->rip;
}

bool exg_is_cut_short(uint64_t result)
{
	return -result == EINTR || (-result >= FIRST_RESTART && -result <= LAST_RESTART);
}

void exg_cut_call_retry(pid_t thread, struct user_regs_struct registers)
{
	if (!is_returning(&registers) || (long long)registers.rax != -EINTR ||
	    registers.orig_rax == SYS_close)
		return;
	registers.rax = (unsigned long long)-RESTART_UNLESS_HANDLED;
	ptrace(PTRACE_SETREGS, thread, NULL, &registers);
}

/* 0 if calls on it do not block. */
static int kind_of_file(pid_t thread, int descriptor)
{
	char path[64], protocol[32] = "";
	struct stat file;

	snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)thread, descriptor);
	if (stat(path, &file) != 0)
		return 0;
	getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
	snprintf(path, sizeof path, "fdinfo/%d", descriptor);
	if (S_ISCHR(file.st_mode) && major(file.st_rdev) == MEMORY_DEVICES)
		return ENDLESS;
	if (exg_proc_number(thread, path, "flags:", 8) & O_NONBLOCK)
		return 0;
	if (S_ISSOCK(file.st_mode))
		return exg_has_word("TCP TCPv6 MPTCP UNIX-STREAM", protocol) ? STREAM : DATAGRAMS;
	return S_ISFIFO(file.st_mode) ? PIPE : S_ISCHR(file.st_mode) ? DEVICE : REGULAR;
}

static bool would_finish(const struct exg_transfer *transfer, pid_t thread,
                         struct user_regs_struct *registers)
{
	const unsigned long long flags =
		transfer->flags == NONE ? 0 : *argument(registers, transfer->flags);

	if (flags & (MSG_DONTWAIT | MSG_PEEK | MSG_WAITFORONE) || ~flags & transfer->needed_flag ||
	    (transfer->number == SYS_recvmmsg && registers->r8)) /* its own timeout */
		return false;
	return transfer->descriptor == NONE ||
	       kind_of_file(thread, (int)*argument(registers, transfer->descriptor)) &
	               transfer->files;
}

/* Makes the registers those of a plain call for the rest of the piece that byte `done` lies in. */
static bool ask_for_piece(const struct exg_transfer *transfer, pid_t thread, uint64_t done,
                          struct user_regs_struct *call)
{
	struct msghdr vector = {.msg_iov = (void *)(uintptr_t)call->rsi, .msg_iovlen = call->rdx};
	struct iovec piece;

	if (transfer->layout == MSGHDR) {
		/* A receipt of descriptors ends a transfer by itself. */
		if (!exg_peek(thread, call->rsi, &vector, sizeof vector) ||
		    (transfer->needed_flag && vector.msg_controllen))
			return false;
		call->r10 = call->rdx;
		call->r8 = call->r9 = 0;
	}
	for (size_t i = 0; i < vector.msg_iovlen; i++, done -= piece.iov_len) {
		if (!exg_peek(thread, (uintptr_t)vector.msg_iov + i * sizeof piece, &piece,
		              sizeof piece))
			return false;
		call->rsi = (uintptr_t)piece.iov_base + done;
		call->rdx = piece.iov_len - done;
		if (done < piece.iov_len)
			return true;
	}
	return false;
}

/* `call` starts as the registers that the transfer returned with. False if nothing is left. */
static bool ask_for_rest(const struct exg_transfer *transfer, pid_t thread,
                         struct user_regs_struct *call)
{
	const unsigned long long done = call->rax;

	call->rax = transfer->for_rest;
	call->orig_rax = (unsigned long long)EXG_NO_SYSTEM_CALL;
	call->rip -= SYSTEM_CALL_BYTES;
	if (done >= LONGEST_TRANSFER)
		return false;
	if (transfer->layout >= IOVECS)
		return ask_for_piece(transfer, thread, done, call);
	if (done >= *argument(call, transfer->count))
		return false;
	*argument(call, transfer->count) -= done;
	if (transfer->data != NONE)
		*argument(call, transfer->data) +=
			done * (transfer->layout == MESSAGES ? sizeof(struct mmsghdr) : 1);
	return true;
}

int exg_stop_signal(int status)
{
	return status >> 16 || WSTOPSIG(status) == AT_SYSTEM_CALL ? 0 : WSTOPSIG(status);
}

/* Whether the program alone would have had its call cut here too. Being traced, it is also woken
 * by the signals that it ignores. */
static bool is_real_interruption(pid_t thread, int status)
{
	const int signal = exg_stop_signal(status);

	if (!signal)
		return status >> 16 && WSTOPSIG(status) != SIGTRAP; /* job control */
	if (exg_proc_number(thread, "status", "SigCgt:", 16) >> (signal - 1) & 1)
		return true;
	return !(exg_proc_number(thread, "status", "SigIgn:", 16) >> (signal - 1) & 1) &&
	       signal != SIGCHLD && signal != SIGWINCH && signal != SIGURG && signal != SIGCONT;
}

static bool begin(struct exg_cut_call *call, pid_t thread, struct user_regs_struct now)
{
	if (!is_returning(&now) || (long long)now.rax <= 0)
		return false;
	for (size_t i = 0; i < EXG_COUNT(transfers); i++) {
		struct user_regs_struct rest = now;

		if (transfers[i].number == now.orig_rax &&
		    ask_for_rest(&transfers[i], thread, &rest) &&
		    would_finish(&transfers[i], thread, &now))
			*call = (struct exg_cut_call){&transfers[i], now, false};
	}
	return call->transfer;
}

bool exg_cut_call_continue(struct exg_cut_call *call, pid_t thread, int status)
{
	struct user_regs_struct now;
	bool failed = false;

	if (ptrace(PTRACE_GETREGS, thread, NULL, &now) != 0 ||
	    (!call->transfer && !begin(call, thread, now)))
		return false;
	if (WSTOPSIG(status) == AT_SYSTEM_CALL) {
		const long long moved = (long long)now.rax;

		if ((call->entered = !call->entered))
			return true;
		call->registers.rax += moved > 0 ? now.rax : 0;
		failed = moved <= 0 && !exg_is_cut_short(now.rax);
	}
	now = call->registers;
	if (failed || is_real_interruption(thread, status) ||
	    !ask_for_rest(call->transfer, thread, &now)) {
		now = call->registers;
		call->transfer = NULL;
	}
	ptrace(PTRACE_SETREGS, thread, NULL, &now);
	return call->transfer;
}
