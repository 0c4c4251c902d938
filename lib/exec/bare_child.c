#include "exec/bare_child.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
#if __has_include(<sys/rseq.h>)
#include <sys/rseq.h>
#endif

#include "exec/bare_process.h"

static uintptr_t in_place(const uint8_t *label)
{
	return EXG_RECORDING_EXIT + ((uintptr_t)label - (uintptr_t)exg_stub);
}

static bool keep_only(int socket, int file)
{
	socket = fcntl(socket, F_DUPFD, EXG_BARE_FILE + 1);
	file = fcntl(file, F_DUPFD, EXG_BARE_FILE + 1);
	if (socket < 0 || file < 0 || dup2(socket, EXG_STUB_SOCKET) < 0 ||
	    dup2(file, EXG_BARE_FILE) < 0)
		return false;
	closefrom(EXG_BARE_FILE + 1);
	return true;
}

/* The kernel writes to a thread's rseq area whenever it is scheduled, and that is about to go. */
static bool unregister_rseq(void)
{
#ifdef RSEQ_SIG
	enum { LEAST_BYTES = 32 };

	return __rseq_size == 0 ||
	       syscall(SYS_rseq, (char *)__builtin_thread_pointer() + __rseq_offset,
	               __rseq_size > LEAST_BYTES ? __rseq_size : LEAST_BYTES, RSEQ_FLAG_UNREGISTER,
	               RSEQ_SIG) == 0;
#else
	return true;
#endif
}

static bool handle(int signal, const uint8_t *handler)
{
	/* A run may be started from inside a handler, which therefore blocks nothing. */
	struct sigaction action = {
		.sa_sigaction = (void (*)(int, siginfo_t *, void *))in_place(handler),
		.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART,
	};

	return sigaction(signal, &action, NULL) == 0;
}

static bool catch_signals(struct exg_bare_control *control)
{
	static const int faults[] = {SIGILL, SIGTRAP, SIGFPE, SIGSEGV, SIGBUS, SIGSYS};
	stack_t stack = {.ss_sp = control->signal_stack, .ss_size = sizeof control->signal_stack};
	struct timeval tick = {0, (long)(EXG_BARE_TICK * 1e6)};
	bool ready = sigaltstack(&stack, NULL) == 0 && handle(SIGVTALRM, exg_stub_on_tick);
	sigset_t blocked;

	/* The parent's handlers will not be there, and Ctrl-C is the parent's to deal with. */
	sigfillset(&blocked);
	sigdelset(&blocked, SIGVTALRM);
	for (size_t i = 0; i < EXG_COUNT(faults); i++) {
		ready = ready && handle(faults[i], exg_stub_on_signal);
		sigdelset(&blocked, faults[i]);
	}
	return ready && sigprocmask(SIG_SETMASK, &blocked, NULL) == 0 &&
	       setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL) == 0;
}

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)
#define REQUIRE(value) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), REFUSE
#define ALLOW(call)                                                                                \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),                                           \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* Speculative store bypass stays on, as it is in the program that was captured. */
static bool allow_only_the_stubs_calls(void)
{
	struct sock_filter steps[] = {
		LOAD(arch),
		REQUIRE(AUDIT_ARCH_X86_64),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
	                 offsetof(struct seccomp_data, instruction_pointer) + sizeof(uint32_t)),
		REQUIRE(EXG_RECORDING_EXIT >> 32),
		LOAD(nr),
		ALLOW(SYS_read),
		ALLOW(SYS_write),
		ALLOW(SYS_mmap),
		ALLOW(SYS_munmap),
		ALLOW(SYS_mprotect),
		ALLOW(SYS_madvise),
		ALLOW(SYS_rt_sigreturn),
		ALLOW(SYS_arch_prctl),
		ALLOW(SYS_exit_group),
		REFUSE,
	};
	struct sock_fprog filter = {EXG_COUNT(steps), steps};

	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	       syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
	               &filter) == 0;
}

void exg_bare_child(pid_t parent, int socket, int file, size_t own_bytes)
{
	uint8_t *stub = (uint8_t *)EXG_RECORDING_EXIT;
	struct exg_bare_control *control = (struct exg_bare_control *)(stub + EXG_STUB_BYTES);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	if (getppid() == parent &&
	    mmap(stub, own_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) ==
	            stub &&
	    mprotect(stub, EXG_STUB_BYTES, PROT_READ | PROT_EXEC) == 0 && catch_signals(control) &&
	    unregister_rseq() && keep_only(socket, file) && allow_only_the_stubs_calls())
		((void (*)(void))in_place(exg_stub_serve))();

	int64_t cause = errno;

	_exit(pwrite(file, &cause, sizeof cause, EXG_STUB_BYTES + EXG_CONTROL_CALL) < 0 ? 2 : 1);
}
