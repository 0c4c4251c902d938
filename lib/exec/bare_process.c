#include "exec/bare_process.h"

#include <asm/prctl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "exec/bare_child.h"
#include "exec/xsave_area.h"

enum { FILE_BYTES = 128 << 20, SETTABLE_FLAGS = 0xcd5, SINGLE_STEP = 0x100 };

#define OWN_BYTES (EXG_BARE_SPARE - EXG_RECORDING_EXIT)

static const int general_registers[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                        REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                        REG_R12, REG_R13, REG_R14, REG_R15};

static struct {
	pid_t process; /* 0 when there is none */
	int socket, cpu;
	clockid_t clock;
	uint8_t *file; /* all the memory that the child has */
	size_t allocated;
	struct exg_bare_control *control;
	uint64_t fs_base, gs_base;
	int64_t patience;
} bare;

static bool await_answer(void)
{
	char byte;
	ssize_t got;

	while ((got = read(bare.socket, &byte, 1)) < 0 && errno == EINTR)
		continue;
	return got == 1;
}

/* The child runs on the caller's core, which is the one whose clock and noise the caller knows. */
static void bring_to_this_core(void)
{
	int cpu = sched_getcpu();
	cpu_set_t set;

	if (cpu < 0 || cpu == bare.cpu)
		return;
	CPU_ZERO(&set);
	CPU_SET((size_t)cpu, &set);
	sched_setaffinity(bare.process, sizeof set, &set);
	bare.cpu = cpu;
}

static bool command(uint64_t what, int64_t patience)
{
	bring_to_this_core();
	bare.control->command = what;
	bare.control->patience = patience;
	return write(bare.socket, "", 1) == 1 && await_answer();
}

int64_t exg_bare_call(const uint64_t number_and_arguments[7])
{
	memcpy(bare.control->call, number_and_arguments, sizeof bare.control->call);
	return command(EXG_COMMAND_CALL, 0) ? (int64_t)bare.control->call[0] : -ESRCH;
}

/* Unmaps all that lies outside the reserved addresses. */
static void unmap_all(void)
{
	const uint64_t above = EXG_RECORDING_EXIT + EXG_RECORDING_RESERVED, end = 0x7ffffffff000;

	exg_bare_call((uint64_t[7]){SYS_munmap, 0, EXG_RECORDING_EXIT});
	exg_bare_call((uint64_t[7]){SYS_munmap, above, end - above});
}

void exg_bare_reset(void)
{
	unmap_all();
	bare.allocated = OWN_BYTES;
}

static bool fork_child(int file)
{
	pid_t parent = getpid();
	int sockets[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
		return false;
	pid_t process = fork();

	if (process == 0)
		exg_bare_child(parent, sockets[1], file, OWN_BYTES);
	close(sockets[1]);
	if (process < 0) {
		close(sockets[0]);
		return false;
	}
	bare.process = process;
	bare.socket = sockets[0];
	bare.cpu = -1;
	clock_getcpuclockid(process, &bare.clock);
	bare.fs_base = bare.gs_base = UINT64_MAX;
	if (await_answer())
		return true;
	errno = (int)bare.control->call[0];
	return false;
}

bool exg_bare_start(struct exg_error *error)
{
	if (!exg_xsave_components())
		return exg_fail(error, "captured loops need a CPU with XSAVE");
	int file = memfd_create("exg-loop", MFD_CLOEXEC);
	void *view = file < 0 || ftruncate(file, FILE_BYTES) != 0
	                     ? MAP_FAILED
	                     : mmap(NULL, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	bool started = view != MAP_FAILED;

	if (started) {
		bare.file = memcpy(view, exg_stub, EXG_STUB_BYTES);
		bare.control = (struct exg_bare_control *)(bare.file + EXG_STUB_BYTES);
		started = fork_child(file);
	}
	if (started) {
		exg_bare_reset();
	} else {
		exg_fail(error, "cannot start a process for captured loops: %s", strerror(errno));
		exg_bare_stop();
	}
	if (file >= 0)
		close(file);
	return started;
}

int exg_bare_descriptor(void)
{
	return bare.process ? bare.socket : -1;
}

pid_t exg_bare_pid(void)
{
	return bare.process;
}

double exg_bare_seconds(void)
{
	return bare.process ? exg_seconds(bare.clock) : 0;
}

void exg_bare_stop(void)
{
	if (bare.process) {
		kill(bare.process, SIGKILL);
		while (waitpid(bare.process, NULL, 0) < 0 && errno == EINTR)
			continue;
		close(bare.socket);
	}
	if (bare.file)
		munmap(bare.file, FILE_BYTES);
	memset(&bare, 0, sizeof bare);
}

uint8_t *exg_bare_allocate(size_t size)
{
	size_t whole = (size + EXG_RECORDED_PAGE - 1) / EXG_RECORDED_PAGE * EXG_RECORDED_PAGE;

	if (whole > FILE_BYTES - bare.allocated)
		return NULL;
	bare.allocated += whole;
	return bare.file + bare.allocated - whole;
}

static void ask_for_map(const uint8_t *memory, size_t size, uint64_t address)
{
	memcpy(bare.control->call,
	       (uint64_t[7]){SYS_mmap, address, size, PROT_READ | PROT_WRITE | PROT_EXEC,
	                     MAP_SHARED | MAP_FIXED | MAP_POPULATE, EXG_BARE_FILE,
	                     (uint64_t)(memory - bare.file)},
	       sizeof bare.control->call);
}

bool exg_bare_map(const uint8_t *memory, size_t size, uint64_t address)
{
	ask_for_map(memory, size, address);
	return command(EXG_COMMAND_CALL, 0) && bare.control->call[0] == address;
}

/* Our view of what the kernel put on the child's signal stack. The child can write any pointer. */
static void *on_signal_stack(uint64_t address)
{
	uint64_t offset = address - EXG_RECORDING_EXIT;

	return bare.file + (offset < OWN_BYTES ? offset & ~(uint64_t)7 : 0);
}

static mcontext_t *saved_registers(void)
{
	return &((ucontext_t *)on_signal_stack(bare.control->context))->uc_mcontext;
}

static void run(uint64_t how, struct exg_halt *halt)
{
	struct exg_bare_control *control = bare.control;

	control->signal = 0;
	bool alive = command(how, bare.patience);

	*halt = (struct exg_halt){.signal = alive ? (int)control->signal : SIGKILL};
	bare.patience = control->patience;
	if (halt->signal == 0) {
		memcpy(halt->general, control->after, sizeof halt->general);
		memcpy(halt->ticks, control->ticks, sizeof halt->ticks);
	} else if (alive) {
		const siginfo_t *info = on_signal_stack(control->info);
		const greg_t *saved = saved_registers()->gregs;

		halt->unmapped = halt->signal == SIGSEGV && info->si_code == SEGV_MAPERR;
		halt->address = halt->signal == SIGSYS ? (uint32_t)info->si_syscall
		                                       : (uintptr_t)info->si_addr;
		halt->rip = (uint64_t)saved[REG_RIP];
		for (size_t i = 0; i < EXG_COUNT(general_registers); i++)
			halt->general[i] = (uint64_t)saved[general_registers[i]];
	}
}

static void set_base(uint64_t which, uint64_t *now, uint64_t wanted)
{
	if (*now != wanted)
		exg_bare_call((uint64_t[7]){SYS_arch_prctl, which, wanted});
	*now = wanted;
}

void exg_bare_enter(const struct exg_thread_state *state, struct exg_bare_runs runs,
                    struct exg_halt *halt)
{
	struct exg_bare_control *control = bare.control;

	set_base(ARCH_SET_FS, &bare.fs_base, state->fs_base);
	set_base(ARCH_SET_GS, &bare.gs_base, state->gs_base);
	exg_xsave_area_write(state, control->xsave);
	memcpy(control->general, state->general, sizeof control->general);
	control->rip = state->rip;
	control->rflags = state->rflags & SETTABLE_FLAGS;
	control->components = exg_xsave_components();
	control->runs = runs.count;
	control->forget = runs.forget;
	control->copies = runs.copies;
	control->copy_count = runs.copy_count;
	/* The first tick may come at once. */
	bare.patience = (int64_t)ceil(runs.timeout / EXG_BARE_TICK) + 1;
	run(EXG_COMMAND_ENTER, halt);
}

void exg_bare_resume(struct exg_halt *halt)
{
	/* The last tick came as the child was reporting, and the next must stop it again. */
	if (bare.patience < 1)
		bare.patience = 1;
	for (size_t i = 0; i < EXG_COUNT(general_registers); i++)
		saved_registers()->gregs[general_registers[i]] = (greg_t)halt->general[i];
	saved_registers()->gregs[REG_RIP] = (greg_t)halt->rip;
	run(EXG_COMMAND_RESUME, halt);
}

void exg_bare_map_and_resume(const uint8_t *memory, size_t size, uint64_t address,
                             struct exg_halt *halt)
{
	ask_for_map(memory, size, address);
	bare.patience = bare.patience < 1 ? 1 : bare.patience;
	run((uint64_t)EXG_COMMAND_CALL_AND_RESUME, halt);
}

void exg_bare_single_step(void)
{
	saved_registers()->gregs[REG_EFL] |= SINGLE_STEP;
}

void exg_bare_state(struct exg_thread_state *state)
{
	const mcontext_t *saved = saved_registers();

	for (size_t i = 0; i < EXG_COUNT(general_registers); i++)
		state->general[i] = (uint64_t)saved->gregs[general_registers[i]];
	state->rip = (uint64_t)saved->gregs[REG_RIP];
	state->rflags = (uint64_t)saved->gregs[REG_EFL];
	state->fs_base = bare.fs_base;
	state->gs_base = bare.gs_base;
	exg_xsave_area_read(state, on_signal_stack((uintptr_t)saved->fpregs));
}

uint32_t exg_bare_take_mxcsr(void)
{
	enum { EXCEPTION_FLAGS = 0x3f };
	fpregset_t saved = on_signal_stack((uintptr_t)saved_registers()->fpregs);
	const uint32_t mxcsr = saved->mxcsr;

	saved->mxcsr &= ~(uint32_t)EXCEPTION_FLAGS;
	return mxcsr;
}
