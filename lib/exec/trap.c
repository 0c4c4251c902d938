#include "exec/trap.h"

#include <seccomp.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "exec/harness.h"
#include "exec/loop.h"

enum {
	TICKS_PER_TIMEOUT = 8,
	STACK_BYTES = 128 << 10,
	PAGE_FAULT = 14,
	FAULT_WAS_WRITE = 2,
	FAULT_WAS_FETCH = 16,
	SINGLE_STEP = 0x100,
	LONG_MODE_SEGMENT = 0x33,
	SYSTEM_CALL_BYTES = 2,
};

static const int signals[] = {SIGILL, SIGTRAP, SIGFPE, SIGSEGV, SIGBUS, SIGSYS, SIGPROF};

static const int general_registers[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                        REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                        REG_R12, REG_R13, REG_R14, REG_R15};

static struct exg_trap *volatile running;
static volatile sig_atomic_t ticks, stopped;
static double timeout_seconds;

/* False when the page is there now, and the body can go on. */
static bool classify_access(const siginfo_t *info, const greg_t *registers, struct exg_trap *trap)
{
	if (registers[REG_TRAPNO] != PAGE_FAULT) {
		trap->kind = info->si_code == BUS_ADRALN && trap->signal == SIGBUS
		                     ? EXG_TRAP_MISALIGNED
		                     : EXG_TRAP_PROTECTION;
		return true;
	}
	if (registers[REG_ERR] & FAULT_WAS_FETCH) {
		trap->kind = EXG_TRAP_JUMP;
		return true;
	}
	enum exg_mapping mapping =
		info->si_code == SEGV_MAPERR ? exg_space_map(trap->detail) : EXG_UNMAPPABLE;

	trap->kind = mapping == EXG_TOO_MANY_PAGES          ? EXG_TRAP_TOO_MANY_PAGES
	             : registers[REG_ERR] & FAULT_WAS_WRITE ? EXG_TRAP_STORE
	                                                    : EXG_TRAP_LOAD;
	return mapping != EXG_MAPPED;
}

/* Whether the signal ends the run. */
static bool classify(const siginfo_t *info, const greg_t *registers, struct exg_trap *trap)
{
	*trap = (struct exg_trap){.signal = info->si_signo,
	                          .instruction = (uint64_t)registers[REG_RIP],
	                          .detail = (uintptr_t)info->si_addr};
	switch (info->si_signo) {
	case SIGPROF:
		trap->kind = EXG_TRAP_TIMEOUT;
		return ++ticks > TICKS_PER_TIMEOUT;
	case SIGILL:
		trap->kind = EXG_TRAP_ILLEGAL;
		return true;
	case SIGTRAP:
		trap->kind = EXG_TRAP_BREAKPOINT;
		trap->instruction--; /* it is reported after the instruction */
		return true;
	case SIGFPE:
		trap->kind =
			info->si_code == FPE_INTDIV ? EXG_TRAP_DIVIDE : EXG_TRAP_FLOATING_POINT;
		return true;
	case SIGSYS:
		trap->kind = EXG_TRAP_SYSTEM_CALL;
		trap->instruction -= SYSTEM_CALL_BYTES;
		/* int $0x80 has numbers of its own; the upper half keeps them from getting a name.
		 */
		trap->detail = (uint32_t)info->si_syscall |
		               (uint64_t)(info->si_arch != SCMP_ARCH_X86_64) << 32;
		return true;
	default:
		return classify_access(info, registers, trap);
	}
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

	if (!running || stopped) {
		if (signal != SIGPROF)
			_exit(128 + signal);
		return;
	}
	if (!classify(info, registers, running))
		return;
	stopped = true;
	for (size_t i = 0; i < EXG_COUNT(general_registers); i++)
		running->general[i] = (uint64_t)registers[general_registers[i]];
	registers[REG_RIP] = (greg_t)(uintptr_t)exg_harness_exit;
	registers[REG_EFL] &= ~(greg_t)SINGLE_STEP;
	registers[REG_CSGSFS] = (registers[REG_CSGSFS] & ~(greg_t)0xffff) | LONG_MODE_SEGMENT;
}

bool exg_trap_init(double timeout, struct exg_error *error)
{
	static uint8_t stack_bytes[STACK_BYTES];
	stack_t stack = {.ss_sp = stack_bytes, .ss_size = sizeof stack_bytes};
	struct sigaction action = {.sa_sigaction = exg_harness_signal,
	                           .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
	long period = (long)(timeout * 1e6 / TICKS_PER_TIMEOUT);
	struct timeval tick = {period / 1000000, period % 1000000};
	sigset_t none;
	bool ready = sigaltstack(&stack, NULL) == 0;

	timeout_seconds = timeout;
	exg_harness_init(exg_image_init(), on_signal);
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < EXG_COUNT(signals); i++)
		ready = ready && sigaction(signals[i], &action, NULL) == 0;
	sigemptyset(&none);
	return (ready && sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
	        setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, NULL) == 0) ||
	       exg_fail(error, "cannot catch the faults of snippets: %s", strerror(errno));
}

bool exg_trap_run(struct exg_trap *trap)
{
	ticks = 0;
	stopped = false;
	running = trap;
	exg_harness_enter();
	running = NULL;
	return !stopped;
}

const char *exg_system_call_name(uint64_t number)
{
	static char text[64];
	char *name = number > INT32_MAX
	                     ? NULL
	                     : seccomp_syscall_resolve_num_arch(SCMP_ARCH_X86_64, (int)number);

	if (name)
		snprintf(text, sizeof text, "%s", name);
	else
		snprintf(text, sizeof text, "%" PRIu32, (uint32_t)number);
	free(name);
	return text;
}

void exg_trap_describe(const struct exg_trap *trap, char *text, size_t size)
{
	static const char *const causes[] = {
		[EXG_TRAP_ILLEGAL] = "illegal instruction",
		[EXG_TRAP_BREAKPOINT] = "breakpoint trap",
		[EXG_TRAP_DIVIDE] = "divide error",
		[EXG_TRAP_FLOATING_POINT] = "unmasked floating-point exception",
		[EXG_TRAP_PROTECTION] = "general protection: privileged instruction or bad address",
		[EXG_TRAP_MISALIGNED] = "misaligned access",
		[EXG_TRAP_LOAD] = "load from",
		[EXG_TRAP_STORE] = "store to",
		[EXG_TRAP_JUMP] = "jump out of the snippet, to",
	};
	const char *signal = sigabbrev_np(trap->signal);

	switch (trap->kind) {
	case EXG_TRAP_TIMEOUT:
		snprintf(text, size, "timeout: still running after %g s", timeout_seconds);
		break;
	case EXG_TRAP_TOO_MANY_PAGES:
		snprintf(text, size, "memory: touched more than %d MiB",
		         EXG_MOST_PAGES * EXG_PAGE_BYTES >> 20);
		break;
	case EXG_TRAP_SYSTEM_CALL:
		snprintf(text, size, "fault: system call %s refused (SIGSYS)",
		         exg_system_call_name(trap->detail));
		break;
	case EXG_TRAP_LOAD:
	case EXG_TRAP_STORE:
	case EXG_TRAP_JUMP:
		snprintf(text, size, "fault: %s address 0x%" PRIx64 " (SIG%s)", causes[trap->kind],
		         trap->detail, signal);
		break;
	default:
		snprintf(text, size, "fault: %s (SIG%s)", causes[trap->kind], signal);
	}
}
