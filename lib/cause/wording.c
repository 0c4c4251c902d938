/* Puts a part in the source's terms: where it is, what shows it, and what to do about it. */

#include "cause/evidence.h"
#include "job/columns.h"

#define SAY(text, ...) write_at(text, sizeof text, 0, __VA_ARGS__)
#define ADD(text, ...) write_at(text, sizeof text, strlen(text), __VA_ARGS__)

/* A load that takes longer has not come from any CPU's cache. */
#define SLOWEST_CACHE_NANOSECONDS 60
/* A loop's own counter and branch take a cycle, until it is unrolled. */
#define LOOP_OVERHEAD 1.1
/* Something of a loop is always left. */
#define MOST_GAIN 0.99
/* The share of a time that a busy sibling thread has been seen to add. */
#define MOST_FROM_SIBLING 0.65

enum { SIDE_BY_SIDE = 4 };
enum { VECTOR_BYTES = 16, LINE_BYTES = 64, PAGE_BYTES = 4096 }; /* what every x86-64 CPU has */

static const struct {
	const char *word, *title, *advice;
} causes[EXG_CAUSE_COUNT] = {
	[EXG_CAUSE_CHAIN] = {"chain", "chain", "shorten the chain, or run four side by side"},
	[EXG_CAUSE_MEMORY_CHAIN] = {"memory-chain", "memory chain",
                                    "keep that value in a register"},
	[EXG_CAUSE_PORTS] = {"ports", "ports", "use fewer instructions of that kind"},
	[EXG_CAUSE_DIVIDER] = {"divider", "divider", "use a reciprocal, a mask or a table"},
	[EXG_CAUSE_DISPATCH] = {"dispatch", "dispatch", "do the work in fewer instructions"},
	[EXG_CAUSE_FETCH] = {"fetch", "fetch", "make the hot path short, straight and aligned"},
	[EXG_CAUSE_CALLS] = {"calls", "calls", "inline what the loop calls"},
	[EXG_CAUSE_MISPREDICTIONS] = {"mispredictions", "mispredictions",
                                      "choose without a branch, or sort the data"},
	[EXG_CAUSE_DENORMALS] = {"denormals", "denormals", "flush them to zero (FTZ and DAZ)"},
	[EXG_CAUSE_STORE_FORWARDING] = {"store-forwarding", "store forwarding",
                                        "combine the pieces in a register"},
	[EXG_CAUSE_SPLIT_ACCESSES] = {"split-accesses", "split accesses", "align that data"},
	[EXG_CAUSE_ALIASING] = {"aliasing", "4 KiB aliasing", "move one of the two by 256 bytes"},
	[EXG_CAUSE_CACHE_MISSES] = {"cache-misses", "cache misses",
                                    "shrink the data, or work on it in blocks that fit a cache"},
	[EXG_CAUSE_CACHE_CONFLICTS] = {"cache-conflicts", "cache conflicts",
                                       "pad each row or object by a cache line"},
	[EXG_CAUSE_TLB_MISSES] = {"tlb-misses", "TLB misses", "pack that data into fewer pages"},
	[EXG_CAUSE_BANDWIDTH] = {"bandwidth", "bandwidth", "work in blocks that stay in the cache"},
	[EXG_CAUSE_SHARING] = {"sharing", "sharing", "give each thread's data its own cache line"},
	[EXG_CAUSE_PAGE_FAULTS] = {"page-faults", "page faults", "reuse that memory"},
	[EXG_CAUSE_SYSTEM_CALLS] = {"system-calls", "system calls",
                                    "make fewer calls, with more work in each"},
	[EXG_CAUSE_UNEXPLAINED] = {"", "unexplained", ""},
};

const char *exg_cause_word(enum exg_cause cause)
{
	return causes[cause].word;
}

const char *exg_cause_title(enum exg_cause cause)
{
	return causes[cause].title;
}

/* A text that is too long for its array is cut. */
EXG_PRINTF(4, 5) static void write_at(char *text, size_t size, size_t at, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text + at, size - at, format, arguments);
	va_end(arguments);
}

struct phrase {
	char text[96];
};

struct context {
	struct exg_cause_part *part;
	const struct exg_row *row;
	const struct exg_evidence *evidence;
	const struct exg_suspect *suspect;
	const double *runs, *cycles;
	struct phrase at;    /* "at table.c:48" */
	double total, saved; /* the cycles of all parts, and those that the advice would save */
};

/* "table.c:48" from the samples column, or the address in its file for code without lines; or "".
 */
static struct phrase line_of(const struct exg_row *row, uint64_t address)
{
	struct exg_sampled_instruction sampled;
	struct phrase place = {""};

	if (exg_find_sampled_instruction(exg_row_get(row, EXG_COL_SAMPLES), address, &sampled))
		SAY(place.text, "%s%s%.0u", basename(sampled.place.file),
		    sampled.place.line ? ":" : "", sampled.place.line);
	return place;
}

static struct phrase place_of(const struct exg_row *row, uint64_t address)
{
	const struct phrase line = line_of(row, address);
	struct phrase place = {"in the loop"};

	if (*line.text)
		SAY(place.text, "at %s", line.text);
	return place;
}

static uint64_t address_of_step(const struct exg_row *row, int step)
{
	const char *cell = exg_row_get(row, EXG_COL_ADDRESSES);
	uint64_t address = 0;

	for (struct exg_span word; step >= 0 && exg_cell_word(&cell, &word); step--)
		if (step == 0)
			exg_span_number(word, 16, UINT64_MAX, &address);
	return address;
}

static struct phrase size_of(uint64_t bytes)
{
	static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
	struct phrase size;
	double amount = (double)bytes;
	size_t unit = 0;

	for (; amount >= 1000 && unit + 1 < EXG_COUNT(units); unit++)
		amount /= 1024;
	SAY(size.text, "%s %s", exg_figure(amount, 3).text, units[unit]);
	return size;
}

static const char *level_of(const struct exg_suspect *suspect)
{
	return suspect->level == 2 ? "the L2 cache" : suspect->level == 3 ? "the L3 cache" : "DRAM";
}

static const char *access_of(const struct exg_suspect *suspect)
{
	return suspect->stores ? "store" : "load";
}

/* "2.5 calls an iteration", or "a call in 45 % of the iterations" */
static struct phrase count_of(double rate, const char *noun)
{
	struct phrase phrase;

	if (rate > 1.05)
		SAY(phrase.text, "%s %ss an iteration", exg_figure(rate, 2).text, noun);
	else if (rate < 0.95)
		SAY(phrase.text, "a %s in %s %% of the iterations", noun,
		    exg_figure(100 * rate, 2).text);
	else
		SAY(phrase.text, "a %s in every iteration", noun);
	return phrase;
}

/* The live time of so many cycles; NAN for a row without one. */
static double nanoseconds_of(const struct context *c, double cycles)
{
	double observed, nanoseconds;

	return exg_row_number(c->row, EXG_COL_OBSERVED, &observed) &&
	                       exg_row_number(c->row, EXG_COL_NANOSECONDS, &nanoseconds)
	               ? cycles * nanoseconds / observed
	               : NAN;
}

static double memory_cycles(const struct context *c)
{
	return exg_sum_of(c->cycles, EXG_CAUSE_CACHE_MISSES, EXG_CAUSE_BANDWIDTH);
}

/* Adds what the whole iteration took in that experiment. */
static void add_run(struct context *c, const char *how, enum exg_experiment experiment)
{
	if (c->runs[experiment] > 0)
		ADD(c->part->text, "%s%s it ran in %s", *c->part->text ? "; " : "", how,
		    exg_figure(c->runs[experiment], 3).text);
}

/* Adds the share of their time that the bare accesses saved in that experiment. Returns the cycles
 * that memory's parts would save likewise, or NAN if it was not run. */
static double add_saving(struct context *c, const char *how, enum exg_experiment experiment)
{
	const double all = c->runs[EXG_RUN_ADDRESSES], saved = all - c->runs[experiment];

	if (c->runs[experiment] == 0 || all <= c->runs[EXG_RUN_CACHED])
		return NAN;
	if (saved > 0)
		ADD(c->part->text, "; %s, they took %.0f %% less", how, 100 * saved / all);
	return memory_cycles(c) * fmin(1, saved / (all - c->runs[EXG_RUN_CACHED]));
}

/* The bytes of an element, if the loop is scalar and they lie side by side; else 0. */
static double vectorizable_bytes(const struct context *c, const struct exg_core_time *core)
{
	double bytes;

	return core->independent_iterations && exg_row_number(c->row, EXG_COL_STRIDE, &bytes) &&
	                       bytes >= 1 && 2 * bytes <= VECTOR_BYTES
	               ? bytes
	               : 0;
}

static void word_limit(struct context *c, const struct exg_core_time *core)
{
	struct exg_cause_part *part = c->part;
	const double bytes = vectorizable_bytes(c, core), relaxed = core->cycles - core->worth;
	const bool is_chain = part->cause == EXG_CAUSE_CHAIN && core->cycles > LOOP_OVERHEAD;

	SAY(part->headline, "%s%s%s", core->text, *part->where ? ", " : "",
	    *part->where ? c->at.text : "");
	if (c->runs[EXG_RUN_STRAIGHT] < (1 + EXG_MACHINE_NOISE) * part->cycles)
		add_run(c, "with nothing to wait for", EXG_RUN_STRAIGHT);
	c->saved = part->cycles * core->worth / core->cycles;
	if (is_chain && core->worth > 0)
		c->saved = part->cycles *
		           (1 - fmax(relaxed > LOOP_OVERHEAD ? relaxed / core->cycles : 0,
		                     1.0 / SIDE_BY_SIDE));
	if (bytes == 0 || part->cause == EXG_CAUSE_MEMORY_CHAIN || part->cause == EXG_CAUSE_DIVIDER)
		return;
	ADD(part->text, "%sscalar, and could be vectorized", *part->text ? "; " : "");
	if (is_chain)
		return;
	SAY(part->advice, "vectorize it, %.0f at a time: -O3, restrict, a local bound",
	    floor(VECTOR_BYTES / bytes));
	c->saved = part->cycles * (1 - bytes / VECTOR_BYTES);
}

/* For a loop that was timed without its jumps and calls. */
static void word_flow(struct context *c)
{
	const struct exg_suspect *suspect = c->suspect;

	if (c->part->cause == EXG_CAUSE_CALLS) {
		SAY(c->part->headline, "the call %s, and its return", c->at.text);
		SAY(c->part->text, "%s", count_of(suspect->rate, "call").text);
	} else if (suspect->bytes) {
		SAY(c->part->headline, "%s of code overflow the instruction cache",
		    size_of(suspect->bytes).text);
		SAY(c->part->advice,
		    "shrink the hot code, or run each piece on more data at a time");
	} else {
		SAY(c->part->headline, "fetching the code, with %s",
		    count_of(suspect->rate, "taken jump").text);
	}
	add_run(c, "as straight code", EXG_RUN_STRAIGHT);
	/* The core's other work may have been merged into this part. */
	if (exg_sum_of(c->cycles, 0, EXG_CAUSE_DISPATCH) == 0)
		c->saved -= c->runs[EXG_RUN_STRAIGHT];
}

static void word_mispredictions(struct context *c)
{
	const struct exg_suspect *suspect = c->suspect;

	SAY(c->part->headline, "the %s %s is hard to predict",
	    suspect->indirect ? "target of the jump or call"
	    : suspect->exits  ? "loop's end"
	                      : "branch",
	    c->at.text);
	SAY(c->part->text, "%s", count_of(suspect->rate, "misprediction").text);
	if (suspect->percent && fabs((double)suspect->percent - 100 * suspect->rate) > 2)
		ADD(c->part->text, "; that branch has one in %" PRIu64 " %% of its runs",
		    suspect->percent);
	if (suspect->indirect)
		SAY(c->part->advice, "group the items that go to the same target");
	else if (suspect->exits)
		SAY(c->part->advice, "make the loop run for a steady number of iterations");
	/* Its loads alone would still take their time. */
	if (c->runs[EXG_RUN_ADDRESSES] < c->total)
		c->saved = fmin(c->saved, c->total - c->runs[EXG_RUN_ADDRESSES]);
}

static void word_hazard(struct context *c)
{
	static const struct {
		const char *subject, *fault, *cure;
	} hazards[EXG_CAUSE_COUNT] = {
		[EXG_CAUSE_DENORMALS] = {"arithmetic", "meets numbers too close to 0",
	                                 "flushed to zero,"},
		[EXG_CAUSE_STORE_FORWARDING] = {"load",
	                                        "waits for a store that holds only part of it",
	                                        "not waiting,"},
		[EXG_CAUSE_SPLIT_ACCESSES] = {"access", "spans two cache lines", "aligned,"},
		[EXG_CAUSE_ALIASING] = {"load", "lies a multiple of 4 KiB from a recent store",
	                                "moved apart,"},
	};
	const enum exg_cause cause = c->part->cause;

	SAY(c->part->headline, "the %s %s %s", hazards[cause].subject, c->at.text,
	    hazards[cause].fault);
	if (c->suspect->with)
		SAY(c->part->text, "stored %s", place_of(c->row, c->suspect->with).text);
	else if (c->suspect->rate > 0)
		SAY(c->part->text, "%s", count_of(c->suspect->rate, "case").text);
	add_run(c, hazards[cause].cure, exg_run_without(cause));
}

static void word_misses(struct context *c)
{
	const struct exg_suspect *suspect = c->suspect;
	const double each = c->part->cycles / suspect->rate;
	const bool evicted =
		suspect->level == 3 && nanoseconds_of(c, each) > SLOWEST_CACHE_NANOSECONDS;

	SAY(c->part->headline, "the %s %s waits on %s", access_of(suspect), c->at.text,
	    evicted ? "DRAM" : level_of(suspect));
	SAY(c->part->text, "a set of %s%s, %s", size_of(suspect->bytes).text,
	    evicted ? " that does not stay in the L3 cache" : "",
	    suspect->dependent ? "each load waiting for the last" : "the misses overlapping");
	if (suspect->stride >= LINE_BYTES)
		ADD(c->part->text, ", %s apart", size_of(suspect->stride).text);
	if (isfinite(nanoseconds_of(c, each))) /* a replay finds its data warm */
		ADD(c->part->text, "; %s cycles a miss", exg_figure(each, 2).text);
	if (suspect->stride >= LINE_BYTES && !suspect->dependent)
		SAY(c->part->advice,
		    "make the accesses adjacent: swap the loops, or split the records");
	else if (suspect->level > 2)
		SAY(c->part->advice, "shrink the data to fit a cache, or %s",
		    suspect->dependent ? "lay it out in the order of its use"
		                       : "sort the accesses by address");
	c->saved = memory_cycles(c) - c->cycles[EXG_CAUSE_BANDWIDTH];
}

static void word_conflicts(struct context *c)
{
	const struct exg_suspect *suspect = c->suspect;

	SAY(c->part->headline, "the %s %s crowds a few sets of the %s cache", access_of(suspect),
	    c->at.text, suspect->level > 2 ? "L2" : "L1");
	SAY(c->part->text, "a set of %s, ", size_of(suspect->bytes).text);
	if (suspect->stride > LINE_BYTES)
		ADD(c->part->text, "accesses %s apart", size_of(suspect->stride).text);
	else
		ADD(c->part->text, "accesses to like places in their pages");
	c->saved = fmax(c->saved, add_saving(c, "spread out", EXG_RUN_SPREAD));
}

/* Under a hypervisor that has small pages itself, huge ones may gain little. */
static void word_pages(struct context *c)
{
	const double *runs = c->runs,
		     with_huge = runs[EXG_RUN_HUGE_PAGES] > 0
	                                 ? runs[EXG_RUN_ADDRESSES] - runs[EXG_RUN_HUGE_PAGES]
	                                 : 0;
	const bool can_pack =
		runs[EXG_RUN_PACKED] > 0
			? with_huge < 0.8 * (runs[EXG_RUN_ADDRESSES] - runs[EXG_RUN_PACKED])
			: with_huge <= 0 &&
				  c->suspect->bytes / 2 >
					  c->evidence->suspects[EXG_CAUSE_CACHE_MISSES].bytes;

	SAY(c->part->headline, "the %s %s ranges over too many pages", access_of(c->suspect),
	    c->at.text);
	SAY(c->part->text, "accesses to %" PRIu64 " pages", c->suspect->bytes / PAGE_BYTES);
	if (can_pack) {
		c->saved = fmax(c->saved, add_saving(c, "packed", EXG_RUN_PACKED));
	} else {
		c->saved = fmin(c->saved, add_saving(c, "on huge pages", EXG_RUN_HUGE_PAGES));
		SAY(c->part->advice, "put that data on huge pages (MADV_HUGEPAGE)");
	}
}

static void word_bandwidth(struct context *c)
{
	const struct exg_suspect *suspect = c->suspect;
	const double speed = LINE_BYTES * suspect->rate / nanoseconds_of(c, c->total);
	double used, stride;

	SAY(c->part->headline, "the %s %s streams %s %s", access_of(suspect), c->at.text,
	    suspect->stores ? "to" : "from", level_of(suspect));
	SAY(c->part->text, "a set of %s, in order", size_of(suspect->bytes).text);
	c->saved = memory_cycles(c);
	if (isfinite(speed))
		ADD(c->part->text, ", at %s GB/s", exg_figure(speed, 2).text);
	if (exg_row_number(c->row, EXG_COL_BYTES, &used) &&
	    exg_row_number(c->row, EXG_COL_STRIDE, &stride) && used > 0 && 2 * used <= stride &&
	    stride == (double)suspect->stride && stride <= 2 * LINE_BYTES) {
		SAY(c->part->advice, "it uses %.0f of every %.0f bytes; give those an array", used,
		    stride);
		c->saved *= 1 - used / stride;
	}
}

static void word_sharing(struct context *c)
{
	const struct exg_suspect *suspect = c->suspect;
	const char *symbol = exg_row_get(c->row, EXG_COL_SHARED);

	SAY(c->part->headline, "the %s %s fights another thread for %s",
	    suspect->spins ? "spinning" : "access", c->at.text,
	    suspect->same_bytes ? "the same data" : "a cache line");
	SAY(c->part->text, "threads %" PRIu64 " and %" PRIu64 ", line 0x%" PRIx64, suspect->thread,
	    suspect->other_thread, suspect->with - suspect->with % LINE_BYTES);
	if (*symbol)
		ADD(c->part->text, " (%s)", symbol);
	if (suspect->same_bytes)
		SAY(c->part->advice, "give each thread a copy, and combine them later");
}

static void word_faults(struct context *c)
{
	double faults, seconds;

	SAY(c->part->headline, "it touches fresh pages");
	SAY(c->part->text, "the kernel maps each page when it is first touched");
	if (exg_row_number(c->row, EXG_COL_FAULTS, &faults) && faults > 0) {
		SAY(c->part->headline, "it touches %.0f fresh pages", faults);
		if (exg_row_number(c->row, EXG_COL_SECONDS, &seconds))
			ADD(c->part->text, ", in %s µs",
			    exg_figure(1e6 * seconds * c->part->cycles / c->total / faults, 2)
			            .text);
	}
	/* Memory that is reused need not be given back either. */
	if (exg_span_is(c->evidence->top_call, "munmap") ||
	    exg_span_is(c->evidence->top_call, "madvise") ||
	    exg_span_is(c->evidence->top_call, "brk"))
		c->saved += c->cycles[EXG_CAUSE_SYSTEM_CALLS];
}

static void word_system_calls(struct context *c)
{
	const struct exg_span call = c->evidence->top_call;

	SAY(c->part->headline, "the kernel works in %.*s", (int)call.length, call.text);
	SAY(c->part->text, "%.*s has %.0f %% of the loop's samples", (int)call.length, call.text,
	    100 * c->evidence->top_call_share);
	if (c->suspect->rate > 0)
		ADD(c->part->text, "; a call that does nothing takes %s cycles",
		    exg_figure(c->suspect->weight / c->suspect->rate, 2).text);
}

static void word_unexplained(struct context *c)
{
	const bool was_studied = c->runs[EXG_RUN_STRAIGHT] > 0;

	SAY(c->part->headline, was_studied ? "no cause was found" : "no experiment ran");
	SAY(c->part->text,
	    was_studied ? "neither the experiments nor the simulator account for it"
	                : "the simulator does not account for it, and no experiment ran");
	if (was_studied && c->part->cycles < c->evidence->crowded * MOST_FROM_SIBLING * c->total)
		SAY(c->part->text, "another hardware thread shared the core for %.0f %% of the run",
		    100 * c->evidence->crowded);
}

void exg_part_word(struct exg_cause_part *part, const struct exg_row *row,
                   const struct exg_evidence *evidence, const struct exg_core_time *core,
                   const double cycles[EXG_CAUSE_COUNT])
{
	static void (*const stall_words[EXG_CAUSE_COUNT])(struct context *) = {
		[EXG_CAUSE_FETCH] = word_flow,
		[EXG_CAUSE_CALLS] = word_flow,
		[EXG_CAUSE_MISPREDICTIONS] = word_mispredictions,
		[EXG_CAUSE_DENORMALS] = word_hazard,
		[EXG_CAUSE_STORE_FORWARDING] = word_hazard,
		[EXG_CAUSE_SPLIT_ACCESSES] = word_hazard,
		[EXG_CAUSE_ALIASING] = word_hazard,
		[EXG_CAUSE_CACHE_MISSES] = word_misses,
		[EXG_CAUSE_CACHE_CONFLICTS] = word_conflicts,
		[EXG_CAUSE_TLB_MISSES] = word_pages,
		[EXG_CAUSE_BANDWIDTH] = word_bandwidth,
		[EXG_CAUSE_SHARING] = word_sharing,
		[EXG_CAUSE_PAGE_FAULTS] = word_faults,
		[EXG_CAUSE_SYSTEM_CALLS] = word_system_calls,
		[EXG_CAUSE_UNEXPLAINED] = word_unexplained,
	};
	const struct exg_suspect *suspect = &evidence->suspects[part->cause];
	/* The lab's own evidence goes before the simulator's. */
	const bool is_limit = part->cause < EXG_CAUSE_FETCH ||
	                      (part->cause == core->cause && !isnan(core->cycles) &&
	                       !(suspect->rate > 0 && evidence->cycles[EXG_RUN_STRAIGHT] > 0));
	struct context context = {part,
	                          row,
	                          evidence,
	                          suspect,
	                          evidence->cycles,
	                          cycles,
	                          .total = exg_sum_of(cycles, 0, EXG_CAUSE_UNEXPLAINED),
	                          .saved = part->cycles};

	part->address = is_limit ? address_of_step(row, core->step) : suspect->at;
	SAY(part->where, "%s", line_of(row, part->address).text);
	SAY(part->advice, "%s", causes[part->cause].advice);
	context.at = place_of(row, part->address);
	if (is_limit)
		word_limit(&context, core);
	else
		stall_words[part->cause](&context);

	/* What a busy machine adds would shrink with the rest. */
	const double noise = fmin(cycles[EXG_CAUSE_UNEXPLAINED], EXG_MACHINE_NOISE * context.total);

	part->gain = part->cause == EXG_CAUSE_UNEXPLAINED
	                     ? NAN
	                     : fmin(fmax(0, context.saved / (context.total - noise)), MOST_GAIN);
}
