#include "exec/host.h"

#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "exec/loop.h"
#include "pmu/pmu.h"

#define SPARE_BYTES ((rlim_t)256 << 20)

/* All that the worker's own code needs. */
static const int allowed_calls[] = {
	SCMP_SYS(read),          SCMP_SYS(write),           SCMP_SYS(mmap),
	SCMP_SYS(munmap),        SCMP_SYS(mremap),          SCMP_SYS(madvise),
	SCMP_SYS(brk),           SCMP_SYS(rt_sigreturn),    SCMP_SYS(exit_group),
	SCMP_SYS(clock_gettime), SCMP_SYS(getcpu),          SCMP_SYS(sched_setaffinity),
	SCMP_SYS(ioctl),         SCMP_SYS(getrusage),       SCMP_SYS(sysinfo),
	SCMP_SYS(getrandom),     SCMP_SYS(restart_syscall),
};

static void close_between(int first, int last)
{
	if (first > last || syscall(SYS_close_range, first, last, 0) == 0)
		return;
	for (long file = first, end = sysconf(_SC_OPEN_MAX); file <= last && file < end; file++)
		close((int)file);
}

static void close_all_but(const int *kept, size_t count)
{
	for (int from = 0, next = 0; next < INT_MAX; from = next + (next < INT_MAX)) {
		next = INT_MAX;
		for (size_t i = 0; i < count; i++)
			if (kept[i] >= from && kept[i] < next)
				next = kept[i];
		close_between(from, next - 1);
	}
}

void exg_sandbox_detach(pid_t parent, const int *kept, size_t count)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
	/* Ctrl-C reaches the whole process group, and is the parent's to deal with. */
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_DFL);
	signal(SIGHUP, SIG_IGN);
	close_all_but(kept, count);
}

static void limit_memory(void)
{
	char pages[128];
	struct rlimit limit = {0, 0};

	setrlimit(RLIMIT_CORE, &limit);
	if (!exg_read_setting(pages, sizeof pages, "/proc/self/statm"))
		return;
	limit.rlim_cur = limit.rlim_max = strtoull(pages, NULL, 10) * EXG_PAGE_BYTES + SPARE_BYTES;
	setrlimit(RLIMIT_AS, &limit); /* fails only where the limit is lower already */
}

/* A snippet may happen to ask for a call that the worker needs, so this filter looks at where the
 * call comes from, which libseccomp cannot express. Both filters leave speculative store bypass
 * on: some kernels would turn it off, and loads would then wait for every earlier store. */
static int refuse_calls_from_snippets(void)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
	                 offsetof(struct seccomp_data, instruction_pointer) + sizeof(uint32_t)),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, EXG_CODE_LIMIT >> 32, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = {EXG_COUNT(steps), steps};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
	    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter))
		return -errno;
	return 0;
}

static int allow_only_our_calls(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_TRAP);
	int status = filter ? seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1) : -ENOMEM;

	if (status == 0)
		status = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRAP);
	for (size_t i = 0; status == 0 && i < EXG_COUNT(allowed_calls); i++)
		status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed_calls[i], 0);
	if (status == 0)
		status = seccomp_load(filter);
	seccomp_release(filter);
	return status;
}

bool exg_sandbox_seal(struct exg_error *error)
{
	limit_memory();
	int status = refuse_calls_from_snippets();

	if (status == 0)
		status = allow_only_our_calls();
	return status == 0 ||
	       exg_fail(error,
	                "cannot install the seccomp filter: %s; snippets need Linux 4.17 or later, "
	                "with seccomp",
	                strerror(-status));
}
