/* The counters, through the real perf_event_open: on software events and msr/tsc, on a small PMU
 * that is played by software events, and on the real PMU where there is one. */
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

#include "check.h"
#include "pmu/private.h"

enum { PAGE = 4096, TRIES = 50 };

/* With `counters` set, every hardware event opens as `stand_in`, and a group holds that many. */
static struct {
	unsigned counters;
	uint64_t stand_in;
} played;

static unsigned members_of(int leader)
{
	struct exg_totals totals;

	return leader >= 0 && read(leader, &totals, sizeof totals) > 0 ? (unsigned)totals.count : 0;
}

long syscall(long __sysno, ...)
{
	long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	va_list args;

	va_start(args, __sysno);
	struct perf_event_attr attr = *va_arg(args, struct perf_event_attr *);
	int thread = va_arg(args, int), cpu = va_arg(args, int), leader = va_arg(args, int);
	unsigned long flags = va_arg(args, unsigned long);

	va_end(args);
	CHECK(__sysno == SYS_perf_event_open);
	if (played.counters > 0 && attr.type != PERF_TYPE_SOFTWARE) {
		if (members_of(leader) >= played.counters) {
			errno = EINVAL;
			return -1;
		}
		attr.config =
			attr.type == PERF_TYPE_HW_CACHE ? PERF_COUNT_SW_DUMMY : played.stand_in;
		attr.type = PERF_TYPE_SOFTWARE;
	}
	return real(__sysno, &attr, thread, cpu, leader, flags);
}

static struct exg_counters *open_named(const char *const *names, size_t count)
{
	static struct exg_error error;
	struct exg_event events[2 * EXG_GROUP_LIMIT];
	struct exg_counters *counters = NULL;
	size_t known = 0;

	while (known < count && exg_event_encode(names[known], &events[known], &error))
		known++;
	if (known == count)
		counters = exg_counters_open(events, count, false, &error);
	if (!counters)
		skip(error.text);
	return counters;
}

static bool kernel_allows_events(void)
{
	struct exg_counters *counters = open_named((const char *[]){"page-faults"}, 1);

	exg_counters_close(counters);
	return counters != NULL;
}

static enum exg_validity count_faults(struct exg_counters *counters, size_t pages,
                                      struct exg_counts *sample)
{
	volatile char *memory = mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE,
	                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	exg_counters_start(counters);
	for (size_t i = 0; i < pages; i++)
		memory[i * PAGE] = 1;
	bool valid = exg_counters_stop(counters, sample);

	munmap((void *)memory, pages * PAGE);
	return valid ? EXG_COUNTS_VALID : EXG_COUNTS_VOID;
}

static void a_group_counts_page_faults_and_time_together(void)
{
	struct exg_counters *counters =
		open_named((const char *[]){"task-clock", "page-faults"}, 2);
	struct exg_counts sample = {0};
	bool exact = false;

	if (!counters)
		return;
	CHECK(exg_counters_passes(counters) == 1 && exg_counters_select(counters, 0));
	for (int try = 0; try < TRIES && !exact; try++)
		exact = count_faults(counters, 7, &sample) == EXG_COUNTS_VALID &&
		        sample.values[1] == 7;
	CHECK(exact && sample.count == 2 && sample.values[0] > 0);
	exg_counters_close(counters);
}

static void sleeping_voids_a_sample(void)
{
	struct exg_counters *counters = open_named((const char *[]){"page-faults"}, 1);
	struct exg_counts sample;

	if (!counters)
		return;
	CHECK(exg_counters_select(counters, 0));
	exg_counters_start(counters);
	nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
	CHECK(!exg_counters_stop(counters, &sample));
	exg_counters_close(counters);
}

static void msr_tsc_agrees_with_rdtsc(void)
{
	enum { TICKS = 500000 };
	struct exg_counters *counters = open_named((const char *[]){"msr/tsc/", "page-faults"}, 2);
	struct exg_counts sample = {0};
	bool agreed = false;

	if (!counters)
		return;
	CHECK(exg_counters_select(counters, 0));
	for (int try = 0; try < TRIES && !agreed; try++) {
		exg_counters_start(counters);
		for (uint64_t start = __rdtsc(); __rdtsc() - start < TICKS;)
			continue;
		agreed = exg_counters_stop(counters, &sample) && sample.values[0] >= TICKS &&
		         sample.values[0] < TICKS + TICKS / 10;
	}
	CHECK(agreed);
	exg_counters_close(counters);
}

static enum exg_validity fault_three_a_pass(void *context, bool longer,
                                            struct exg_counters *counters,
                                            struct exg_counts *sample)
{
	(void)context;
	return count_faults(counters, longer ? 2 + 3 * 4 : 2, sample);
}

static void more_events_than_counters_take_several_passes(void)
{
	enum { EVENTS = 7 };
	struct exg_workload workload = {.run = fault_three_a_pass, .extra_passes = 4};
	struct exg_event events[EVENTS];
	struct exg_tally tallies[EVENTS] = {0};
	struct exg_error error;

	if (!kernel_allows_events())
		return;
	for (size_t i = 0; i < EVENTS; i++)
		events[i] = exg_event_numbered("raw", PERF_TYPE_RAW, i);
	played.counters = 4;
	played.stand_in = PERF_COUNT_SW_PAGE_FAULTS;
	for (int guarded = 0; guarded < 2; guarded++) {
		struct exg_counters *counters = exg_counters_open(events, EVENTS, guarded, &error);

		if (!CHECK(counters != NULL))
			break;
		CHECK(exg_counters_passes(counters) == (guarded ? 4 : 2));
		CHECK(exg_tally(counters, &workload, tallies) == EXG_COUNTS_VALID);
		for (size_t i = 0; i < EVENTS; i++)
			CHECK_NEAR(tallies[i].value, 3, 0);
		exg_counters_close(counters);
	}
	played.counters = 0;
}

/* Of every four pairs, one is void and one misses the cache; both count too much. */
static enum exg_validity replay(void *context, bool longer, struct exg_counters *counters,
                                struct exg_counts *sample)
{
	int *pair = context, kind = *pair % 4;

	(void)counters;
	*sample = (struct exg_counts){.count = 1, .values = {longer ? 350 : 100}};
	if (!longer)
		return *pair < 0 ? EXG_COUNTS_VOID : EXG_COUNTS_VALID;
	++*pair;
	sample->values[0] += kind >= 2 ? 999 : 0;
	sample->misses = kind == 2 ? 500 : 0;
	return kind == 3 ? EXG_COUNTS_VOID : EXG_COUNTS_VALID;
}

static void a_tally_leaves_out_void_samples(void)
{
	struct exg_counters *counters = open_named((const char *[]){"page-faults"}, 1);
	int pair = 0;
	struct exg_workload workload = {.run = replay, .context = &pair, .extra_passes = 100};
	struct exg_tally tally;

	if (!counters)
		return;
	CHECK(exg_tally(counters, &workload, &tally) == EXG_COUNTS_VALID);
	CHECK_NEAR(tally.value, 2.5, 0);
	CHECK_NEAR(tally.spread, 0, 0);
	pair = -1;
	CHECK(exg_tally(counters, &workload, &tally) == EXG_COUNTS_VOID);
	exg_counters_close(counters);
}

static void a_counter_that_reads_zero_is_not_used(void)
{
	struct exg_error why = {""};

	if (!kernel_allows_events())
		return;
	played.counters = 4;
	played.stand_in = PERF_COUNT_SW_DUMMY;
	CHECK(!exg_pmu_usable(&why) && strstr(why.text, "opens but does not count"));
	played.counters = 0;
}

static void names_are_encoded_or_refused_with_a_hint(void)
{
	struct exg_event event;
	struct exg_error error;

	if (!kernel_allows_events())
		return;
	CHECK(exg_event_encode("r01c2", &event, &error));
	CHECK(event.type == PERF_TYPE_RAW && event.config[0] == 0x1c2 && event.exclude_kernel);
	CHECK(!exg_event_encode("page-fault", &event, &error) &&
	      strcasestr(error.text, "did you mean page-faults"));
	CHECK(!exg_event_encode("cycles,instructions", &event, &error) &&
	      strstr(error.text, "once for each"));
	CHECK(!exg_event_encode("", &event, &error));
}

static enum exg_validity multiply(void *context, bool longer, struct exg_counters *counters,
                                  struct exg_counts *sample)
{
	uint64_t chain = 1;

	(void)context;
	exg_counters_start(counters);
	for (int i = longer ? 300 : 100; i > 0; i--)
		__asm__ volatile(".rept 50; imul %0, %0; .endr" : "+r"(chain) : : "cc");
	return exg_counters_stop(counters, sample) ? EXG_COUNTS_VALID : EXG_COUNTS_VOID;
}

static void the_real_pmu_counts_three_cycles_a_multiply(void)
{
	static struct exg_error why;
	struct exg_workload workload = {.run = multiply, .extra_passes = 200 * 50};
	struct exg_tally cycles = {0};

	if (!exg_pmu_usable(&why)) {
		skip(why.text);
		return;
	}
	struct exg_counters *counters = exg_counters_open_cycles("", &why);

	if (!CHECK(counters != NULL))
		return;
	for (int try = 0; try < TRIES && fabs(cycles.value - 3) > 0.1; try++)
		exg_tally(counters, &workload, &cycles);
	/* Five on Intel's efficiency cores. */
	CHECK_NEAR(cycles.value, cycles.value > 4.5 ? 5 : 3, 0.1);
	exg_counters_close(counters);
}

int main(void)
{
	RUN(a_group_counts_page_faults_and_time_together);
	RUN(sleeping_voids_a_sample);
	RUN(msr_tsc_agrees_with_rdtsc);
	RUN(more_events_than_counters_take_several_passes);
	RUN(a_tally_leaves_out_void_samples);
	RUN(a_counter_that_reads_zero_is_not_used);
	RUN(names_are_encoded_or_refused_with_a_hint);
	RUN(the_real_pmu_counts_three_cycles_a_multiply);
	return finish();
}
