#include "capture/accesses.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "exec/bare_process.h"
#include "isa/names.h"

/* A step takes some 20 µs in a virtual machine. */
enum { USUAL_STEPS = 800, MOST_STEPS = 12000, FEWEST_ITERATIONS = 3, USUAL_ITERATIONS = 64 };
/* For a loop whose data decides which loads meet stores. */
enum { IRREGULAR_STEPS = 2400, MOST_ITERATIONS = 400 };
/* In MXCSR. */
enum { DENORMAL_OPERAND = 0x2, UNDERFLOW = 0x10, FLUSH_TO_ZERO = 0x8000 };
/* With fewer, only a loop that always takes one path is believed to have a stride. */
enum { CONVINCING_ITERATIONS = 6 };

/* Shares of the iterations watched. An inner loop's steps are broken where it starts again. */
#define NEARLY_ALL 0.95
#define STEADY 0.7
#define OFTEN 0.25
#define ALL 0.999

/* As Intel syntax gives them; a longer word comes before one that ends it. */
static const struct {
	const char *words;
	size_t bytes;
} operand_sizes[] = {
	{"zmmword ptr", 64}, {"ymmword ptr", 32}, {"xmmword ptr", 16}, {"tbyte ptr", 10},
	{"qword ptr", 8},    {"dword ptr", 4},    {"word ptr", 2},     {"byte ptr", 1},
};

/* How an instruction of the path touches memory. */
struct manner {
	size_t bytes;
	bool loads, stores;
	int stack_step; /* -1 for a push or a call, 1 for a pop or a return */
};

struct access {
	size_t number, iteration;
	uint64_t address;
};

struct access_log {
	const struct exg_iteration *iteration;
	struct manner *manners;
	size_t iterations;
	unsigned *denormals; /* by instruction: the times that it met or made one */
	struct {
		struct access *items;
		size_t count, capacity;
	} accesses;
};

static struct manner manner_of(struct exg_target *target, const struct exg_located *located)
{
	struct exg_opcode_info info;
	struct exg_buffer text = {0};
	size_t bytes = 0;

	exg_opcode_describe(located->inst.opcode, &info);
	if (located->control == EXG_CALLS || exg_starts_with(info.name, "PUSH"))
		return (struct manner){sizeof(uint64_t), .stores = true, .stack_step = -1};
	if (located->control == EXG_RETURNS || exg_starts_with(info.name, "POP64"))
		return (struct manner){sizeof(uint64_t), .loads = true, .stack_step = 1};
	if (located->memory_operand < 0 || exg_starts_with(info.name, "NOOP") ||
	    exg_starts_with(info.name, "PREFETCH") || !(info.may_load || info.may_store))
		return (struct manner){0};
	exg_inst_print_intel(target, &located->inst, &text);
	for (size_t i = 0; i < EXG_COUNT(operand_sizes) && !bytes; i++)
		if (strstr(exg_buffer_text(&text), operand_sizes[i].words))
			bytes = operand_sizes[i].bytes;
	exg_buffer_free(&text);
	return (struct manner){bytes, info.may_load, info.may_store, 0};
}

static void note_access(struct access_log *log, size_t number, const struct exg_thread_state *state)
{
	const struct manner *manner = &log->manners[number];
	uint64_t address = state->general[EXG_RSP] - (manner->stack_step < 0 ? manner->bytes : 0);

	if (manner->bytes &&
	    (manner->stack_step ||
	     exg_operand_address(&log->iteration->path.items[number], state, &address)))
		*EXG_PUSH(&log->accesses) = (struct access){number, log->iterations, address};
}

/* Since the last call. A result that is flushed to zero is none. */
static bool met_denormal(void)
{
	const uint32_t mxcsr = exg_bare_take_mxcsr();

	return mxcsr & DENORMAL_OPERAND || (mxcsr & (UNDERFLOW | FLUSH_TO_ZERO)) == UNDERFLOW;
}

static void step_through(struct access_log *log, struct exg_block_trace *trace, size_t first,
                         uint64_t most_iterations, size_t enough_steps)
{
	const struct exg_located *path = log->iteration->path.items;
	const size_t count = log->iteration->path.count;
	const size_t fewest = (CONVINCING_ITERATIONS + 1) * count <= MOST_STEPS
	                              ? CONVINCING_ITERATIONS + 1
	                              : FEWEST_ITERATIONS;
	struct exg_thread_state state;
	size_t next = 0;

	log->iterations = log->accesses.count = 0;
	memset(log->denormals, 0, count * sizeof *log->denormals);
	if (FEWEST_ITERATIONS * count > MOST_STEPS || !exg_trace_seek(trace, first, &state))
		return;
	met_denormal();
	for (size_t steps = 1; steps <= MOST_STEPS; steps++) {
		size_t number = next;

		while (number < count && path[number].address != state.rip)
			number++;
		if (number < count) {
			note_access(log, number, &state);
			next = number + 1;
		}
		if (!exg_trace_step(trace, &state))
			return;
		if (met_denormal() && number < count)
			log->denormals[number]++;
		if (state.rip != path[0].address)
			continue;
		next = 0;
		log->iterations++;
		if (log->iterations >= most_iterations ||
		    (log->iterations >= fewest && steps >= enough_steps))
			return;
	}
}

/* The value that more than `share` of them have, else 0. */
static uint64_t prevailing(const uint64_t *values, size_t count, double share)
{
	for (size_t i = 0; i < count; i++) {
		size_t same = 0;

		for (size_t j = 0; j < count; j++)
			same += values[j] == values[i];
		if (same > 1 && (double)same > share * (double)count)
			return values[i];
	}
	return 0;
}

static uint64_t stride_of(const struct access_log *log, size_t number)
{
	const struct exg_located *located = &log->iteration->path.items[number];
	const struct access *last = NULL;
	uint64_t steps[USUAL_ITERATIONS];
	size_t count = 0;

	if (!log->manners[number].bytes || log->manners[number].stack_step ||
	    (exg_general_number(located->inst.operands[located->memory_operand].value) == EXG_RSP &&
	     !located->inst.operands[located->memory_operand + EXG_MEM_INDEX].value))
		return 0;
	for (size_t i = 0; i < log->accesses.count; i++) {
		const struct access *access = &log->accesses.items[i];

		if (access->number != number)
			continue;
		/* An access that only some iterations make may still step with all of them. */
		if (last) {
			uint64_t step =
				(uint64_t)llabs((long long)(access->address - last->address));
			size_t apart = access->iteration - last->iteration;

			steps[count++] = step % apart ? 0 : step / apart;
		}
		last = access;
	}
	if (count < CONVINCING_ITERATIONS &&
	    (log->iteration->typical < NEARLY_ALL || count + 1 < log->iterations))
		return 0;
	return prevailing(steps, count, STEADY);
}

static const struct access *last_store_to(const struct access_log *log, const struct access *load)
{
	for (size_t i = (size_t)(load - log->accesses.items); i-- > 0;) {
		const struct access *store = &log->accesses.items[i];

		if (log->manners[store->number].stores &&
		    store->address < load->address + log->manners[load->number].bytes &&
		    load->address < store->address + log->manners[store->number].bytes)
			return store;
	}
	return NULL;
}

static void find_forwards(const struct access_log *log, struct exg_access_pattern *pattern)
{
	struct exg_map numbers = {0};
	size_t kept = 0;

	pattern->forwards.count = 0;
	for (size_t i = 0; i < log->accesses.count; i++) {
		const struct access *load = &log->accesses.items[i];
		const struct access *store =
			log->manners[load->number].loads ? last_store_to(log, load) : NULL;

		if (!store || load->iteration == log->iterations)
			continue;

		const size_t key[] = {store->number, load->number,
		                      load->iteration - store->iteration};
		const size_t number = exg_map_add(&numbers, key, sizeof key);

		if (number == pattern->forwards.count)
			*EXG_PUSH(&pattern->forwards) =
				(struct exg_forward){key[0], key[1], key[2], 0};
		pattern->forwards.items[number].share += 1 / (double)(log->iterations - key[2]);
	}
	for (size_t i = 0; i < pattern->forwards.count; i++) {
		const struct exg_forward *forward = &pattern->forwards.items[i];

		/* One that is nearly as far as the watch was long may have happened once, by
		 * chance. */
		if (forward->share >= OFTEN && 2 * forward->distance <= log->iterations)
			pattern->forwards.items[kept++] = *forward;
	}
	pattern->forwards.count = kept;
	exg_map_free(&numbers);
}

static bool is_irregular(const struct exg_access_pattern *pattern)
{
	for (size_t i = 0; i < pattern->forwards.count; i++)
		if (pattern->forwards.items[i].share < ALL)
			return true;
	return false;
}

static void write_meetings(const struct access_log *log, struct exg_buffer *cell)
{
	for (size_t i = 0; i < log->accesses.count; i++) {
		const struct access *load = &log->accesses.items[i];
		const struct access *store =
			log->manners[load->number].loads ? last_store_to(log, load) : NULL;

		if (!store)
			continue;
		exg_buffer_separate(cell, " ");
		exg_buffer_printf(cell, "%zu:%zu:%zu:%zu", store->number, load->number,
		                  load->iteration - store->iteration, load->iteration);
	}
}

/* Of the instructions that it happened to at all, as a share of the iterations. */
static void write_shares(const struct access_log *log, const unsigned *times,
                         struct exg_buffer *cell)
{
	for (size_t i = 0; log->iterations && i < log->iteration->path.count; i++) {
		if (!times[i])
			continue;
		exg_buffer_separate(cell, " ");
		exg_buffer_printf(cell, "%zu:%.2f", i, times[i] / (double)log->iterations);
	}
}

static void write_splits(const struct access_log *log, struct exg_buffer *cell)
{
	enum { LINE_BYTES = 64 };
	unsigned *times = exg_alloc(log->iteration->path.count, sizeof *times);

	for (size_t i = 0; i < log->accesses.count; i++) {
		const struct access *access = &log->accesses.items[i];

		times[access->number] +=
			access->address % LINE_BYTES + log->manners[access->number].bytes >
			LINE_BYTES;
	}
	write_shares(log, times, cell);
	free(times);
}

void exg_accesses_watch(struct exg_access_pattern *pattern, struct exg_block_trace *trace,
                        const struct exg_stretch *stretch, const struct exg_iteration *iteration,
                        uint64_t iterations)
{
	const size_t count = iteration->path.count;
	struct access_log log = {.iteration = iteration,
	                         .manners = exg_alloc(count, sizeof *log.manners),
	                         .denormals = exg_alloc(count, sizeof *log.denormals)};

	for (size_t i = 0; i < count; i++)
		log.manners[i] =
			manner_of(trace->translator.emitter.target, &iteration->path.items[i]);
	/* The last iteration may never come back to the head. */
	step_through(&log, trace, stretch->first,
	             iterations <= USUAL_ITERATIONS ? iterations - 1 : USUAL_ITERATIONS,
	             USUAL_STEPS);
	for (size_t i = 0; i < count; i++) {
		uint64_t stride = stride_of(&log, i);

		pattern->stride = stride > pattern->stride ? stride : pattern->stride;
	}
	find_forwards(&log, pattern);
	write_shares(&log, log.denormals, &pattern->denormals);
	write_splits(&log, &pattern->splits);
	if (is_irregular(pattern) && iteration->typical >= STEADY) {
		step_through(&log, trace, stretch->first,
		             iterations <= MOST_ITERATIONS ? iterations - 1 : MOST_ITERATIONS,
		             IRREGULAR_STEPS);
		find_forwards(&log, pattern);
		write_meetings(&log, &pattern->meetings);
	}
	free(log.manners);
	free(log.denormals);
	free(log.accesses.items);
}

void exg_access_pattern_free(struct exg_access_pattern *pattern)
{
	free(pattern->forwards.items);
	exg_buffer_free(&pattern->meetings);
	exg_buffer_free(&pattern->denormals);
	exg_buffer_free(&pattern->splits);
}
