/* estimate.c: times one kernel, and keeps what it showed. */
#include "calibrate/kernels.h"

#include <sys/mman.h>
#include <x86intrin.h>

static uint64_t stamp(void)
{
	_mm_lfence();
	return __rdtsc();
}

/* A run that met another thread counts only if most did; then the estimate is noisy. */
struct exg_estimate exg_kernel_time(struct exg_timer *timer, exg_kernel *kernel, void **data,
                                    size_t count, size_t option)
{
	double cycles[2][EXG_KERNEL_RUNS];
	size_t counts[2] = {0, 0};

	*data = kernel(*data, count, option);
	for (int run = 1; run < EXG_KERNEL_RUNS; run++) {
		bool quiet = exg_timer_await_quiet(timer, INFINITY);
		uint64_t started = stamp();

		*data = kernel(*data, count, option);
		double ticks = (double)(stamp() - started);

		exg_gauge_refresh(&timer->gauge);
		quiet &= exg_gauge_read(&timer->gauge).quiet;
		cycles[quiet][counts[quiet]++] =
			(ticks / timer->gauge.last_chain - timer->gauge.overhead) / (double)count;
	}
	bool quiet = counts[true] >= EXG_FEWEST_SAMPLES;
	double *sorted = cycles[quiet];
	size_t last = counts[quiet] - 1;

	qsort(sorted, last + 1, sizeof *sorted, exg_compare_doubles);
	double median = sorted[last / 2];
	double spread = fmax(sorted[last - last / 4] - median, median - sorted[last / 4]);

	return (struct exg_estimate){median, fmax(spread, EXG_CLOCK_ERROR * median), !quiet};
}

struct exg_estimate exg_estimate_less(struct exg_estimate estimate, struct exg_estimate baseline)
{
	return (struct exg_estimate){fmax(estimate.value - baseline.value, 0),
	                             estimate.spread + baseline.spread,
	                             estimate.noisy || baseline.noisy};
}

struct exg_fact *exg_structure_add(struct exg_structure *structure, const char *name,
                                   const char *unit, struct exg_estimate estimate, const char *note)
{
	struct exg_fact *fact = &structure->items[structure->count++];

	*fact = (struct exg_fact){.unit = unit, .note = note, .estimate = estimate};
	snprintf(fact->name, sizeof fact->name, "%s", name);
	return fact;
}

void *exg_structure_map(size_t bytes, bool huge, struct exg_error *error)
{
	void *memory =
		mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED) {
		exg_fail(error, "cannot map %zu MiB to time memory: %s", bytes >> 20,
		         strerror(errno));
		return NULL;
	}
	madvise(memory, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	return memory;
}
