#include "calibrate/kernels.h"

#include <sys/mman.h>

enum { PAGE = 4096, LINE = 64, LINKS = 8192, FAULTS = 256, MOST_ROUNDS = 3 };

/* Seconds. Another round is begun if it should end within these. */
#define MOST_SECONDS 6.5

static struct exg_estimate time_on(struct exg_timer *timer, exg_kernel *kernel, void *data,
                                   size_t option)
{
	return exg_kernel_time(timer, kernel, &data, LINKS, option);
}

/* Timed afresh: the profile's width is a whole number, and may be the listed one. */
static struct exg_estimate dispatch_rate(struct exg_timer *timer)
{
	static const struct exg_setup setup = {.uses = 1u << 0 | 1u << 3};
	EXG_SCOPED(code) body = {0};
	struct exg_timing timing = {.cycles = NAN};

	exg_code_add(&body, exg_fillers[timer->profile->filler].bytes,
	             exg_fillers[timer->profile->filler].length);
	exg_timer_time(timer, (struct exg_loop_request){.body = &body, .setup = &setup}, &timing);
	return (struct exg_estimate){1 / timing.cycles, timing.spread / pow(timing.cycles, 2),
	                             !timing.quiet || !timing.settled};
}

/* Bit 0 of each byte is random, and bit 1 alternates. Both are set half the time, and half of the
 * branches on the first are mispredicted. */
static struct exg_estimate misprediction(struct exg_timer *timer, uint8_t *bytes)
{
	for (size_t i = 0; i < (size_t)LINKS * EXG_KERNEL_RUNS; i++)
		bytes[i] = (uint8_t)((exg_scramble(i) & 1) | (i & 1) << 1);
	struct exg_estimate half =
		exg_estimate_less(time_on(timer, exg_kernel_branch_on_bytes, bytes, 1),
	                          time_on(timer, exg_kernel_branch_on_bytes, bytes, 2));

	return (struct exg_estimate){2 * half.value, 2 * half.spread, half.noisy};
}

/* The latency of a load from a pointer to itself. */
static struct exg_estimate load_at(struct exg_timer *timer, uint8_t *address)
{
	memcpy(address, (const void *)&address, sizeof(void *));
	return time_on(timer, exg_kernel_chase, address, 0);
}

static bool add_prices(struct exg_structure *structure, struct exg_timer *timer,
                       struct exg_error *error)
{
	enum { DENORMAL = 0x12345, NORMAL = 0x3fc00000 };
	const size_t bytes = (size_t)FAULTS * EXG_KERNEL_RUNS * PAGE;
	uint8_t *memory = exg_structure_map(bytes, false, error);
	struct exg_estimate fault;

	if (!memory)
		return false;
	/* The first round may also take the pages from the hypervisor. */
	for (int round = 0; round < 2; round++) {
		madvise(memory, bytes, MADV_DONTNEED);
		fault = exg_kernel_time(timer, exg_kernel_touch_pages, &(void *){memory}, FAULTS,
		                        0);
	}
	struct exg_estimate aligned = load_at(timer, memory);

	exg_structure_add(structure, "misprediction", "cycles", misprediction(timer, memory),
	                  "from when the condition is known");
	exg_structure_add(structure, "failed forwarding", "cycles",
	                  time_on(timer, exg_kernel_widen_store, memory, 0),
	                  "a store, and a wider load of it");
	exg_structure_add(structure, "split access", "cycles",
	                  exg_estimate_less(load_at(timer, memory + LINE - 4), aligned),
	                  "added to a load that crosses cache lines");
	exg_structure_add(structure, "split across pages", "cycles",
	                  exg_estimate_less(load_at(timer, memory + PAGE - 4), aligned),
	                  "added to a load that crosses pages");
	exg_structure_add(
		structure, "denormal", "cycles",
		exg_estimate_less(time_on(timer, exg_kernel_multiply_by_one, memory, DENORMAL),
	                          time_on(timer, exg_kernel_multiply_by_one, memory, NORMAL)),
		"added to a multiplication");
	exg_structure_add(structure, "page fault", "cycles", fault,
	                  "the first store to a fresh page of 4 KiB");
	munmap(memory, bytes);
	return true;
}

static bool measure_round(struct exg_structure *structure, struct exg_timer *timer,
                          struct exg_error *error)
{
	structure->count = 0;
	exg_structure_add(structure, "width", "slots", dispatch_rate(timer),
	                  *timer->profile->fault ? timer->profile->fault
	                                         : "instructions dispatched in a cycle");
	return exg_structure_add_memory(structure, timer, error) &&
	       add_prices(structure, timer, error);
}

/* The median of the rounds that found it, the quiet ones first, with a spread that reaches all. */
static void merge(struct exg_fact *fact, const struct exg_structure *rounds, size_t count)
{
	struct exg_estimate found[2][MOST_ROUNDS];
	size_t counts[2] = {0, 0};

	for (const struct exg_structure *round = rounds; round < rounds + count; round++)
		EXG_EACH (same, round)
			if (exg_equal(same->name, fact->name) && !isnan(same->estimate.value))
				found[same->estimate.noisy][counts[same->estimate.noisy]++] =
					same->estimate;
	bool noisy = counts[false] == 0;

	if (counts[noisy] == 0)
		return;
	qsort(found[noisy], counts[noisy], sizeof **found, exg_compare_doubles); /* by value */
	struct exg_estimate median = found[noisy][counts[noisy] / 2];

	for (size_t i = 0; i < counts[noisy]; i++)
		median.spread = fmax(median.spread, fabs(found[noisy][i].value - median.value));
	fact->estimate = median;
}

/* Each round gets other pages, and other neighbours in the shared caches. */
bool exg_structure_measure(struct exg_structure *structure, struct exg_calibration *calibration,
                           struct exg_error *error)
{
	static struct exg_structure rounds[MOST_ROUNDS];
	struct exg_timer *timer = calibration->timer;
	double started = exg_timer_now(timer), seconds = 0;
	size_t count = 0;

	exg_calibrate(calibration);
	while (count < MOST_ROUNDS &&
	       seconds * (double)(count + 1) <= MOST_SECONDS * (double)count) {
		if (!measure_round(&rounds[count++], timer, error))
			return false;
		seconds = exg_timer_now(timer) - started;
	}
	*structure = rounds[0];
	for (size_t i = 0; i < structure->count; i++)
		merge(&structure->items[i], rounds, count);
	return true;
}

static const char *verdict_on_listing(const struct exg_fact *fact)
{
	if (isnan(fact->estimate.value))
		return "but the latency showed no such step";
	if (fabs(fact->listed - fact->estimate.value) <= fact->estimate.spread)
		return "which agrees";
	return fact->listed > fact->estimate.value
	               ? "which is more; other cores or guests may hold the rest"
	               : "which is less; a hypervisor may misreport it";
}

void exg_structure_write(const struct exg_structure *structure, const char *cpu, FILE *out)
{
	fputs("name\tvalue\tspread\tunit\tstatus\tnote\tcpu\n", out);
	EXG_EACH (fact, structure) {
		const struct exg_estimate *estimate = &fact->estimate;
		int decimals = estimate->value >= 100 || exg_equal(fact->unit, "KiB") ? 0
		               : estimate->value >= 10                                ? 1
		                                                                      : 2;
		double unit = pow(10, -decimals);

		if (isnan(estimate->value))
			fprintf(out, "%s\t\t\t%s\tskipped\t", fact->name, fact->unit);
		else
			fprintf(out, "%s\t%.*f\t%.*f\t%s\t%s\t", fact->name, decimals,
			        estimate->value, decimals, ceil(estimate->spread / unit) * unit,
			        fact->unit, estimate->noisy ? "noisy" : "ok");
		if (fact->listed > 0)
			fprintf(out, "sysfs says %.0f KiB, %s", fact->listed,
			        verdict_on_listing(fact));
		else
			fputs(isnan(estimate->value) ? "the timings showed no such step"
			                             : fact->note,
			      out);
		fprintf(out, "\t%s\n", cpu);
	}
}
