/* The trace is read at checkpoints, all at one block, the anchor. A gauge that takes the same step
 * at each pass is the loop's counter. Where that starts afresh, or is missing, an outer counter
 * makes up the rest. Failing that, any gauge that keeps rising shows progress, as the place in the
 * input does. */

#include "capture/profile.h"

/* The first checkpoints are spread over the trace, and the others follow the last, pass by pass. */
enum { SPREAD = 9, CHECKPOINTS = SPREAD + 3, FEWEST_PASSES = 24, MOST_GAUGES = 1 << 16 };
/* A gauge that advances more in an iteration is a hash that rose by chance. */
enum { LARGEST_ADVANCE = 4096 };
/* A gauge that moves so often in a trace does not stand still for a window. */
enum { FINE = 100 };
/* The gauge after the local ones is the bytes that the thread has read from files. */
enum { BYTES_READ = EXG_LOCAL_GAUGES };
/* How far the count by progress may be off between two checkpoints, in the mean. */
#define PROGRESS_ERROR 0.3
/* By so much, the work for one buffer of input is taken to differ from that for another. */
#define BUFFER_ERROR 0.05

struct gauge {
	uint64_t number;
	uint32_t values[CHECKPOINTS];
};

struct gauge_search {
	struct exg_block_trace *trace;
	uint32_t anchor;
	size_t positions[CHECKPOINTS];
	double passes[CHECKPOINTS];
	EXG_LIST(struct gauge) gauges;
	uint64_t stack; /* where the first gauge on it lies */

	/* By register, of the code in which the odometer will be read. */
	unsigned writers[16], replacers[16], readers[16];
	uint16_t tested;      /* a bit for each register that decides a branch */
	uint16_t sources[16]; /* a bit for each register that its writers read */
	bool calls, in_callee;
};

static int32_t change(const struct gauge *gauge, size_t from, size_t to)
{
	return (int32_t)(gauge->values[to] - gauge->values[from]);
}

/* Compilers turn i * FACTOR into a counter of its own, which wraps at every step. Division by an
 * odd number is multiplication by its inverse, which Newton's method gives. */
static double count_steps(int32_t change, int32_t step)
{
	enum { LARGEST_STRIDE = 1 << 20 };

	if (step >= -LARGEST_STRIDE && step <= LARGEST_STRIDE)
		return step ? (double)change / step : 0;

	const int zeros = __builtin_ctz((uint32_t)step);
	const uint32_t odd = (uint32_t)step >> zeros;
	uint32_t inverse = odd;

	for (int i = 0; i < 4; i++)
		inverse *= 2 - odd * inverse;
	return (int32_t)((uint32_t)change * inverse) / exp2(zeros);
}

/* Uneven distances keep a gauge that comes round at even ones from seeming to rise. */
static bool place_checkpoints(struct gauge_search *search, size_t passes)
{
	static const double shares[SPREAD] = {0.083, 0.197, 0.271, 0.419, 0.503,
	                                      0.641, 0.709, 0.863, 1};

	for (size_t k = 0, at = 0, pass = 0; passes >= FEWEST_PASSES && k < CHECKPOINTS; k++) {
		search->passes[k] = k < SPREAD ? floor(shares[k] * (double)(passes - 5))
		                               : search->passes[k - 1] + 1;
		while (search->trace->numbers[at] != search->anchor ||
		       (double)pass++ < search->passes[k])
			at++;
		search->positions[k] = at++;
	}
	return passes >= FEWEST_PASSES;
}

static void add_changed_words(struct gauge_search *search)
{
	const struct exg_mirror *mirror = &search->trace->mirror;

	EXG_EACH (page, &mirror->pages) {
		if (memcmp(page->copy, page->original, EXG_RECORDED_PAGE) == 0)
			continue;
		for (size_t at = 0; at < EXG_RECORDED_PAGE; at += sizeof(uint32_t))
			if (memcmp(page->copy + at, page->original + at, sizeof(uint32_t)) != 0 &&
			    search->gauges.count < MOST_GAUGES &&
			    page->address + at - search->stack >=
			            EXG_STACK_GAUGES * sizeof(uint32_t))
				*EXG_PUSH(&search->gauges) =
					(struct gauge){.number = page->address + at};
	}
}

/* Words outside the stack's top are dropped as soon as they stand still. */
static bool read_checkpoint(struct gauge_search *search, size_t k)
{
	struct exg_thread_state state;
	size_t kept = 0;

	if (!exg_trace_seek(search->trace, search->positions[k], &state))
		return false;

	search->stack = state.general[EXG_RSP] - EXG_RED_ZONE;
	if (k == 0)
		add_changed_words(search);
	for (size_t i = 0; i < search->gauges.count; i++) {
		struct gauge gauge = search->gauges.items[i];
		const bool is_local = gauge.number < EXG_LOCAL_GAUGES;

		if (gauge.number < 16)
			gauge.values[k] = (uint32_t)state.general[gauge.number];
		else
			exg_mirror_read(&search->trace->mirror,
			                is_local ? search->stack +
			                                   (gauge.number - 16) * sizeof(uint32_t)
			                         : gauge.number,
			                &gauge.values[k], sizeof(uint32_t));
		if (is_local || k == 0 || k >= SPREAD || gauge.values[k] != gauge.values[k - 1])
			search->gauges.items[kept++] = gauge;
	}
	search->gauges.count = kept;
	return true;
}

static void count_uses(struct gauge_search *search, const struct exg_basic_block *block)
{
	search->calls |= block->control == EXG_CALLS;
	for (size_t i = 0; i < block->count; i++) {
		const struct exg_data_flow flow =
			exg_data_flow_of(exg_trace_instructions(search->trace, block) + i);

		if (block->control == EXG_MAY_BRANCH && i + 2 == block->count)
			search->tested |= (uint16_t)flow.reads;
		for (int reg = 0; reg < 16; reg++) {
			const bool reads = flow.reads & EXG_PLACE_BIT(reg),
				   writes = flow.writes & EXG_PLACE_BIT(reg);

			search->writers[reg] += writes;
			search->replacers[reg] += writes && !reads;
			search->readers[reg] += reads && !writes;
			search->sources[reg] |= writes ? (uint16_t)flow.reads : 0;
		}
	}
}

static bool callees_keep(uint64_t number)
{
	return number < 16 ? number == EXG_RBX || number == EXG_RBP || number >= 12
	                   : number >= 16 + EXG_RED_ZONE / sizeof(uint32_t);
}

/* A stop may come anywhere in an iteration, so a gauge must not serve two purposes there. */
static bool is_readable(const struct gauge_search *search, uint64_t number)
{
	if (number >= 16 || !search->writers[number])
		return callees_keep(number) || !search->calls;
	return number != EXG_RSP && !search->in_callee &&
	       (search->writers[number] == 1 || !search->replacers[number]);
}

/* The step that the gauge takes at each pass, or 0. The loop may end between two of the passes. */
static int32_t step_of(const struct gauge *gauge)
{
	const int32_t middle = change(gauge, SPREAD, SPREAD + 1);

	return middle == change(gauge, SPREAD - 1, SPREAD) ||
	                       middle == change(gauge, SPREAD + 1, SPREAD + 2)
	               ? middle
	               : 0;
}

/* A sum of like data steps evenly too, and so does a count of hits while all are hits. A counter is
 * also tested, or at least used in addresses. */
static const struct gauge *find_counter(const struct gauge_search *search)
{
	const struct gauge *best = NULL;
	double best_rank = 0;

	EXG_EACH (gauge, &search->gauges) {
		const double step = fabs((double)step_of(gauge));

		if (step == 0 || !is_readable(search, gauge->number))
			continue;

		const double rank = 1 / step + (gauge->number >= 16 ? 0
		                                : search->tested >> gauge->number & 1
		                                        ? 4
		                                        : 2 * (search->readers[gauge->number] > 0));

		if (rank > best_rank) {
			best = gauge;
			best_rank = rank;
		}
	}
	return best;
}

/* A counter, an outer gauge, or both; and how well they count the passes. */
struct fit {
	const struct gauge *counter, *outer;
	double weight, error;  /* the outer gauge's; and as a share of the passes */
	uint32_t unit;         /* the outer gauge's step: alone, it counts no finer */
	bool is_right[SPREAD]; /* from the checkpoint before */
	unsigned right;
};

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
	return b ? common_divisor(b, a % b) : a;
}

/* The upper half of a floating-point sum rises steadily too, but ever more slowly. */
static bool is_half_of_double(const struct gauge *gauge)
{
	const bool is_upper = gauge->number < EXG_LOCAL_GAUGES
	                              ? gauge->number >= 16 && gauge->number % 2
	                              : gauge->number % 8;

	return is_upper && gauge->values[0] >> 24 >= 0x3f && gauge->values[0] >> 24 <= 0x43;
}

static struct fit fit(const struct gauge_search *search, const struct gauge *counter,
                      const struct gauge *outer)
{
	const double advance = outer ? change(outer, 0, SPREAD - 1) : 0;
	const double passes = search->passes[SPREAD - 1] - search->passes[0];
	struct fit fit = {counter, outer, .error = 0};
	double uncounted[SPREAD];
	unsigned moves = 0;

	for (size_t k = 1; k < SPREAD; k++) {
		uncounted[k] =
			search->passes[k] - search->passes[k - 1] -
			(counter ? count_steps(change(counter, k - 1, k), step_of(counter)) : 0);
		fit.unit =
			outer ? common_divisor(fit.unit, (uint32_t)llabs(change(outer, k - 1, k)))
			      : 0;
		fit.weight += advance != 0 ? uncounted[k] / advance : 0;
	}
	for (size_t k = 1; k < SPREAD; k++) {
		const double moved = outer ? change(outer, k - 1, k) : 0;
		const double error = fabs(uncounted[k] - fit.weight * moved);

		moves += moved != 0;
		fit.error += moved * advance < 0 ? INFINITY : error / passes;
		fit.right += fit.is_right[k] =
			error <= 1 + (counter || fabs(advance) < FINE / 4.0 * fit.unit
		                              ? 0
		                              : fabs(fit.weight) * fit.unit);
	}
	/* If it seldom moves, only steps of one tell a counter from any number that changes. */
	if (outer &&
	    (!moves || fabs(advance) > (moves < SPREAD / 2 ? SPREAD : LARGEST_ADVANCE * passes) ||
	     !is_readable(search, outer->number) || is_half_of_double(outer)))
		fit.error = INFINITY;
	return fit;
}

/* These show that a window has left what the odometer can count. A read may fill the stack. */
static void note_invariants(struct exg_odometer *odometer, const struct gauge_search *search,
                            const struct fit *fit)
{
	for (size_t i = 0; i < EXG_LOCAL_GAUGES; i++) {
		bool *invariant = &odometer->is_invariant[i];

		*invariant = (callees_keep(i) || !search->calls) &&
		             (i >= 16 ? !odometer->spans_reads : !search->writers[i]);
		for (size_t k = 1; k < SPREAD; k++)
			*invariant &=
				!change(&search->gauges.items[i], k - 1, k) || !fit->is_right[k];
	}
}

/* A sieve's counter, for one, takes another step in each entry. */
static void note_stride(struct exg_odometer *odometer, const struct gauge_search *search)
{
	const uint64_t counter = odometer->gauges[0];

	for (int reg = 0; odometer->step && counter < 16 && reg < 16; reg++) {
		const struct gauge *source = &search->gauges.items[reg];
		const int32_t value = (int32_t)source->values[SPREAD];

		if (search->sources[counter] >> reg & 1 && value && !step_of(source) &&
		    (int64_t)odometer->step % value == 0) {
			odometer->stride_register = reg;
			odometer->stride = value;
		}
	}
}

static void adopt(struct exg_odometer *odometer, const struct gauge_search *search,
                  const struct fit *fit, enum exg_counting counting)
{
	odometer->counting = counting;
	odometer->gauges[0] = fit->counter ? fit->counter->number : 0;
	odometer->gauges[1] = fit->outer ? fit->outer->number : 0;
	odometer->step = fit->counter ? step_of(fit->counter) : 0;
	odometer->weight = fit->weight;
	odometer->unit = fit->unit;
	odometer->amount = odometer->passes = search->passes[SPREAD - 1] - search->passes[0];
	odometer->error = counting == EXG_BY_COUNTER && fit->counter ? 0 : fit->error;
	odometer->is_fine =
		odometer->amount >= FINE &&
		(fit->counter || odometer->amount >= FINE * fabs(fit->weight) * fit->unit);
	if (counting == EXG_BY_COUNTER) {
		note_invariants(odometer, search, fit);
		note_stride(odometer, search);
	} else { /* its amount is the gauge's own, so that traces add up */
		odometer->amount /= fabs(fit->weight);
		odometer->weight = copysign(1, fit->weight);
	}
}

static void choose_gauges(struct exg_odometer *odometer, const struct gauge_search *search,
                          uint64_t preferred)
{
	const struct fit alone = fit(search, find_counter(search), NULL);
	struct fit best = alone, rough = {0};
	double least = alone.right == SPREAD - 1 ? 0 : INFINITY, least_rough = PROGRESS_ERROR;

	for (size_t i = 0; least > 0 && i < 2 * search->gauges.count; i++) {
		const struct fit tried =
			fit(search, i % 2 ? NULL : alone.counter, &search->gauges.items[i / 2]);
		const bool is_preferred = tried.outer->number == preferred;
		/* Of equally good ones, a counter takes smaller steps than a sum. */
		const double rank =
			tried.error +
			1e-6 * log2(2 + fabs((double)change(tried.outer, 0, SPREAD - 1)));

		if (rank < least && tried.right == SPREAD - 1) {
			least = rank;
			best = tried;
		}
		/* A local gauge cannot be read while the loop is in a callee. */
		const double doubt =
			tried.error * (is_preferred ? 0.5 : 1) *
			(search->calls && tried.outer->number < EXG_LOCAL_GAUGES ? 2 : 1);

		if (!tried.counter && doubt < least_rough) {
			least_rough = doubt;
			rough = tried;
		}
	}
	if (least < INFINITY && (best.counter || best.error < EXG_STEADY_PROGRESS))
		adopt(odometer, search, &best, EXG_BY_COUNTER);
	else if (alone.counter && alone.right >= SPREAD / 2)
		adopt(odometer, search, &alone, EXG_BY_COUNTER);
	else if (rough.outer)
		adopt(odometer, search, &rough, EXG_BY_PROGRESS);
}

/* A program that works through its input a buffer at a time is gauged from one read to another. */
static void count_by_reads(struct exg_odometer *odometer, const struct gauge_search *search)
{
	struct exg_block_trace *trace = search->trace;
	struct exg_odometer found = {EXG_BY_PROGRESS,
	                             {0, BYTES_READ},
	                             .weight = 1,
	                             .error = BUFFER_ERROR,
	                             .spans_reads = true};
	struct exg_thread_state state;
	double passes = 0, bytes = 0;

	for (size_t at = 1; at < trace->length; at++) {
		passes += found.first && trace->numbers[at] == search->anchor;
		if (!exg_trace_block(trace, at - 1)->pretends ||
		    !exg_trace_seek(trace, at, &state) || *trace->translator.bytes_read == bytes)
			continue;
		found.unit = *trace->translator.bytes_read - bytes;
		found.amount += found.first ? found.unit : 0;
		found.first = found.first ? found.first : at;
		found.last = at;
		found.passes = passes;
		bytes += found.unit;
	}
	if (found.passes >= FEWEST_PASSES)
		*odometer = found;
}

/* The copy is near the trace's end. */
static void note_restless(struct exg_odometer *odometer, struct gauge_search *search)
{
	size_t count = 0;

	for (size_t i = 16; i < EXG_LOCAL_GAUGES && count < EXG_MOST_RESTLESS / 4; i++)
		if (change(&search->gauges.items[i], 0, 1) &&
		    change(&search->gauges.items[i], 1, 2))
			odometer->restless[count++] = search->stack + (i - 16) * sizeof(uint32_t);
	search->gauges.count = 0;
	add_changed_words(search);

	const size_t all = search->gauges.count, room = EXG_MOST_RESTLESS - count;

	for (size_t i = 0; i < all && i < room; i++)
		odometer->restless[count++] =
			search->gauges.items[all < room ? i : i * all / room].number;
	odometer->restless_count = count;
	odometer->writes_more = all > room / 2;
}

static bool is_near(uint64_t address, uint64_t anchor)
{
	enum { SAME_FUNCTION = 128 };

	return address - anchor + SAME_FUNCTION < (uint64_t)2 * SAME_FUNCTION;
}

void exg_odometer_find(struct exg_odometer *odometer, struct exg_block_trace *trace,
                       const struct exg_flow_graph *graph, const struct exg_stretch *stretch)
{
	const struct exg_basic_block *blocks = trace->translator.blocks.items;
	const uint32_t sampled = trace->numbers[0];
	const uint64_t preferred = odometer->weight != 0 ? odometer->gauges[1] : UINT64_MAX;
	/* A loop that spends its time in a function, or in a system call, is mostly stopped there.
	 */
	const bool in_callee = !stretch->members[sampled] &&
	                       2 * graph->runs[sampled] >= graph->runs[stretch->head];
	struct gauge_search search = {trace, .anchor = in_callee ? sampled : stretch->head,
	                              .calls = in_callee, .in_callee = in_callee};
	uint32_t bytes_at_first = 0;
	bool usable = place_checkpoints(&search, graph->runs[search.anchor]);

	*odometer = (struct exg_odometer){.thread = trace->mirror.thread,
	                                  .anchor = in_callee ? trace->start.rip : 0,
	                                  .stack = trace->start.general[EXG_RSP],
	                                  .first = search.positions[0],
	                                  .last = search.positions[SPREAD - 1]};
	for (uint64_t number = 0; number < EXG_LOCAL_GAUGES; number++)
		*EXG_PUSH(&search.gauges) = (struct gauge){.number = number};
	for (size_t k = 0; usable && k < CHECKPOINTS; k++) {
		usable = read_checkpoint(&search, k);
		bytes_at_first = k ? bytes_at_first : *trace->translator.bytes_read;
	}
	for (size_t i = 0; i < trace->translator.blocks.count; i++)
		if (in_callee ? is_near(blocks[i].address, trace->start.rip) : stretch->members[i])
			count_uses(&search, &blocks[i]);
	if (usable) {
		odometer->spans_reads = *trace->translator.bytes_read > bytes_at_first;
		choose_gauges(odometer, &search, preferred);
		if (!odometer->counting || odometer->error > 3 * BUFFER_ERROR ||
		    (odometer->spans_reads && odometer->weight == 0))
			count_by_reads(odometer, &search);
		note_restless(odometer, &search);
		odometer->writes_more |= *trace->translator.bytes_read > 0;
	}
	free(search.gauges.items);
}

static uint32_t local_gauge(const struct exg_stop *stop, uint64_t number)
{
	return number < 16 ? (uint32_t)stop->sample.state.general[number]
	                   : stop->stack[number - 16];
}

bool exg_odometer_read(const struct exg_odometer *odometer, const struct exg_stop *stop,
                       bool is_own, struct exg_odometer_reading *reading)
{
	const bool at_anchor =
		odometer->anchor ? is_near(stop->sample.state.rip, odometer->anchor) &&
					   stop->sample.state.general[EXG_RSP] == odometer->stack
				 : is_own;

	*reading = (struct exg_odometer_reading){.clock = stop->sample.clock,
	                                         .bytes_read = stop->bytes_read,
	                                         .step = odometer->step};
	if (odometer->stride)
		reading->step = (int32_t)((uint32_t)((int64_t)odometer->step / odometer->stride) *
		                          local_gauge(stop, (uint64_t)odometer->stride_register));
	for (size_t i = 0; at_anchor && i < EXG_LOCAL_GAUGES; i++)
		if (odometer->is_invariant[i] || i == EXG_RSP)
			reading->invariants =
				exg_scramble(reading->invariants ^ local_gauge(stop, i));
	for (size_t i = 0; i < 2; i++) {
		const uint64_t gauge = odometer->gauges[i];

		if (i ? odometer->weight == 0 : !odometer->step)
			continue;
		if (gauge < EXG_LOCAL_GAUGES && !at_anchor)
			return false;
		if (gauge < EXG_LOCAL_GAUGES)
			reading->values[i] = local_gauge(stop, gauge);
		else if (gauge == BYTES_READ)
			reading->values[i] = (uint32_t)stop->bytes_read;
		else if (stop->sample.thread != odometer->thread ||
		         !exg_peek(odometer->thread, gauge, &reading->values[i], sizeof(uint32_t)))
			return false;
	}
	return odometer->counting;
}

double exg_odometer_advance(const struct exg_odometer *odometer,
                            const struct exg_odometer_reading *from,
                            const struct exg_odometer_reading *to, double *steps)
{
	const int32_t inner = (int32_t)(to->values[0] - from->values[0]);
	const double outer = (int32_t)(to->values[1] - from->values[1]);
	const double amount = count_steps(inner, to->step) + odometer->weight * outer;

	if ((from->invariants && to->invariants && from->invariants != to->invariants) ||
	    from->step != to->step || (odometer->weight != 0 && to->step != odometer->step) ||
	    (!odometer->spans_reads && from->bytes_read != to->bytes_read))
		return -1;
	*steps = odometer->step ? amount : fmin(amount, fabs(outer) / odometer->unit);
	return odometer->weight * outer < 0 || (amount == 0 && odometer->is_fine) ? -1 : amount;
}
