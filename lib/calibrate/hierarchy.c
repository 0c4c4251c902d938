/* Caches and TLBs, from the latency of a random list as it grows: each level is a plateau of that
 * curve, and its size is where the curve leaves it. */
#include "calibrate/kernels.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "pmu/pmu.h"

enum { PAGE = 4096, LINE = 64, FEWEST_NODES = 8, MOST_POINTS = 96, MOST_LEVELS = 3, LOADS = 4096 };
enum { MOST_PAGES = 1 << 15, MOST_LINES = 1 << 23, MOST_WARMED = 1 << 20 };

/* The curve has left a plateau when it is this many times as high. */
#define STEP_UP 1.5
/* Shares of the way to the next plateau. A level's size is where the curve passes the second, and
 * lies between the other two, whatever the level evicts. */
#define FEW_MISSES 0.15
#define SOME_MISSES 0.33
#define HALF_MISSES 0.5

/* Times a level's latency. A greater rise leads past the next level, as when other guests fill L3.
 */
#define MOST_GAIN 2.5

struct curve {
	size_t count, nodes[MOST_POINTS];
	struct exg_estimate cycles[MOST_POINTS];
};

/* Nodes a page apart take the lines of a page in turn, and so fill the cache's sets evenly. */
static void **node(uint8_t *memory, size_t stride, size_t number)
{
	return (void **)(memory + number * stride + (stride == PAGE ? number * LINE % PAGE : 0));
}

/* Four sizes to each doubling, which meets caches of 48 KiB and 1.25 MiB. Leaves the whole list. */
static void trace_curve(struct curve *curve, struct exg_timer *timer, uint8_t *memory,
                        size_t stride, size_t most)
{
	void *at = *node(memory, stride, 0) = (void *)node(memory, stride, 0);

	curve->count = 0;
	for (size_t size = FEWEST_NODES, linked = 1; size <= most;) {
		size_t doubling = (size_t)1 << (63 - __builtin_clzll(size));

		for (; linked < size; linked++) {
			void **before = node(memory, stride, exg_scramble(linked) % linked);

			*node(memory, stride, linked) = *before;
			*before = (void *)node(memory, stride, linked);
		}
		at = exg_kernel_chase(at, MIN(2 * size, MOST_WARMED), 0);
		curve->nodes[curve->count] = size;
		curve->cycles[curve->count++] =
			exg_kernel_time(timer, exg_kernel_chase, &at, LOADS, 0);
		size += size < MOST_WARMED ? doubling / 4 : doubling;
	}
}

/* The first point, from that one on, beyond which the curve stays above so many cycles. */
static size_t rise_above(const struct curve *curve, size_t from, double cycles)
{
	size_t point = curve->count;

	while (point > from + 1 && curve->cycles[point - 1].value > cycles)
		point--;
	return point;
}

/* A plateau of a curve. */
struct level {
	struct exg_estimate nodes, cycles;
	size_t next; /* a point of the next plateau */
};

/* The plateau that has that point. Its size is NAN if the curve never leaves it. */
static struct level level_at(const struct curve *curve, size_t point)
{
	enum { POINTS_TO_SETTLE = 6 }; /* nearly three times the size */
	struct level level = {.nodes.value = NAN, .cycles = curve->cycles[point], .next = point};
	size_t last = curve->count - 1,
	       left = rise_above(curve, point, STEP_UP * level.cycles.value);

	if (left > last)
		return level;
	level.next = MIN(left + POINTS_TO_SETTLE, last);
	double gain = fmin(curve->cycles[level.next].value - level.cycles.value,
	                   MOST_GAIN * level.cycles.value);
	size_t low = rise_above(curve, point, level.cycles.value + FEW_MISSES * gain) - 1;
	size_t full = rise_above(curve, low, level.cycles.value + SOME_MISSES * gain) - 1;
	size_t high = MIN(rise_above(curve, low, level.cycles.value + HALF_MISSES * gain), last);
	const size_t *nodes = curve->nodes;

	level.nodes = (struct exg_estimate){
		(double)nodes[full],
		(double)MAX(nodes[high] - nodes[full], nodes[full] - nodes[low]),
		curve->cycles[low].noisy || curve->cycles[high].noisy};
	return level;
}

static struct exg_estimate scaled(struct exg_estimate estimate, double factor)
{
	return (struct exg_estimate){estimate.value * factor, estimate.spread * factor,
	                             estimate.noisy};
}

/* Of the cache that holds data at that level; 0 if sysfs has none. */
static double listed_kib(unsigned level)
{
	static const char path[] = "/sys/devices/system/cpu/cpu%d/cache/index%d/%s";
	char number[16], type[16], size[16];
	int cpu = sched_getcpu();

	for (int i = 0; exg_read_setting(number, sizeof number, path, cpu, i, "level"); i++)
		if (strtoul(number, NULL, 10) == level &&
		    exg_read_setting(type, sizeof type, path, cpu, i, "type") && *type != 'I' &&
		    exg_read_setting(size, sizeof size, path, cpu, i, "size"))
			return strtod(size, NULL);
	return 0;
}

static void add_caches(struct exg_structure *structure, const struct curve *lines)
{
	const struct exg_estimate *memory = &lines->cycles[lines->count - 1];
	struct level level = {0};
	char name[32];

	for (unsigned number = 1; number <= MOST_LEVELS; number++) {
		level = level_at(lines, level.next);
		if (isnan(level.nodes.value) && listed_kib(number) == 0)
			break;
		snprintf(name, sizeof name, "L%u cache size", number);
		exg_structure_add(structure, name, "KiB", scaled(level.nodes, LINE / 1024.0), "")
			->listed = listed_kib(number);
		snprintf(name, sizeof name, "L%u cache latency", number);
		if (!isnan(level.nodes.value))
			exg_structure_add(structure, name, "cycles", level.cycles, "");
	}
	exg_structure_add(structure, "memory latency", "cycles", *memory,
	                  "a random list of 512 MiB, with its TLB misses");
}

/* As many lines side by side meet the same caches, so what the pages add is the TLB's doing. */
static void add_tlbs(struct exg_structure *structure, struct curve *pages,
                     const struct curve *lines)
{
	struct level level = {0};
	char name[32];

	for (size_t i = 0; i < pages->count; i++) {
		pages->cycles[i] = exg_estimate_less(pages->cycles[i], lines->cycles[i]);
		pages->cycles[i].value += lines->cycles[0].value;
	}
	for (unsigned number = 1; number <= 2; number++) {
		level = level_at(pages, level.next);
		snprintf(name, sizeof name, "L%u TLB reach", number);
		exg_structure_add(structure, name, "KiB", scaled(level.nodes, PAGE / 1024.0),
		                  "with pages of 4 KiB");
		if (isnan(level.nodes.value))
			return;
		snprintf(name, sizeof name, "L%u TLB miss", number);
		exg_structure_add(structure, name, "cycles",
		                  exg_estimate_less(pages->cycles[level.next], pages->cycles[0]),
		                  "added to a load");
	}
}

/* Two loads from memory overlap while both fit the reorder buffer, with the fillers between them
 * (Wong's method). This finds the count of fillers at which the time of a pair has gone up by a
 * share of one load's. */
static double fillers_to_slow(struct exg_timer *timer, void **heads, double share, bool *noisy)
{
	enum { PAIRS = 512, FEWEST_FILLERS = 16 };
	exg_kernel *kernel = timer->profile->filler != EXG_FILLER_MOVE ? exg_kernel_window_of_nops
	                                                               : exg_kernel_window_of_moves;
	size_t low = FEWEST_FILLERS, high = EXG_MOST_FILLERS;
	void *data = (void *)heads;
	double overlapped = exg_kernel_time(timer, kernel, &data, PAIRS, low).value;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;
		struct exg_estimate pair = exg_kernel_time(timer, kernel, &data, PAIRS, middle);

		*(pair.value > (1 + share) * overlapped ? &high : &low) = middle;
		*noisy |= pair.noisy;
	}
	return high == EXG_MOST_FILLERS ? NAN : (double)low;
}

static void add_reorder_buffer(struct exg_structure *structure, struct exg_timer *timer,
                               uint8_t *list)
{
	enum { OTHER_ENTRIES = 3 }; /* the two loads, and a jump */
	void *heads[2] = {(void *)node(list, LINE, 1), (void *)node(list, LINE, 2)};
	bool noisy = false;
	double first = fillers_to_slow(timer, heads, 0.3, &noisy);
	double second = fillers_to_slow(timer, heads, 0.5, &noisy);
	struct exg_estimate entries = {(first + second) / 2 + OTHER_ENTRIES,
	                               fabs(second - first) / 2 + timer->profile->width, noisy};

	exg_structure_add(structure, "reorder buffer", "entries", entries,
	                  "how far apart two loads from memory still overlap");
}

static void add_bandwidth(struct exg_structure *structure, struct exg_timer *timer, void *memory)
{
	struct exg_estimate line = exg_kernel_time(timer, exg_kernel_read_lines, &memory,
	                                           MOST_LINES / EXG_KERNEL_RUNS, 0);
	double rate = LINE / line.value;

	exg_structure_add(structure, "memory bandwidth", "bytes/cycle",
	                  (struct exg_estimate){rate, rate * line.spread / line.value, line.noisy},
	                  "one core, reading in order");
}

bool exg_structure_add_memory(struct exg_structure *structure, struct exg_timer *timer,
                              struct exg_error *error)
{
	static struct curve lines, pages;
	const size_t page_bytes = (size_t)MOST_PAGES * PAGE, line_bytes = (size_t)MOST_LINES * LINE;
	uint8_t *memory = exg_structure_map(page_bytes, false, error);

	if (!memory)
		return false;
	trace_curve(&pages, timer, memory, PAGE, MOST_PAGES);
	munmap(memory, page_bytes);
	if (!(memory = exg_structure_map(line_bytes, true, error)))
		return false;
	trace_curve(&lines, timer, memory, LINE, MOST_LINES);
	add_reorder_buffer(structure, timer, memory);
	add_caches(structure, &lines);
	add_bandwidth(structure, timer, memory);
	add_tlbs(structure, &pages, &lines);
	munmap(memory, line_bytes);
	return true;
}
