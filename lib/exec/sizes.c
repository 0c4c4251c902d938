#include "exec/plan.h"

#include <sys/param.h>

enum {
	/* Runs below this part of a sample add up the clock's steps, and need more repeats. */
	ROUNDING_PART = 5,
	MOST_REPEATS = 512,
	/* So slow a pass is run once and twice, to fit between two interruptions. */
	SLOW_PASS_CYCLES = 100000,
	LONGEST_RUN_CYCLES = 3000000, /* whatever --num-repetitions asks for */
	RSP = 4,
};

/* Only a long iteration hides the latency of a count in memory. */
static struct exg_loop_shape shape_for(const struct exg_loop_request *request)
{
	bool counts_in_memory =
		(request->setup->uses | 1u << RSP | ~(uint32_t)EXG_USES_GENERAL) == UINT32_MAX;

	return counts_in_memory ? EXG_USUAL_SHAPE : request->shape;
}

uint64_t exg_copies_within(const struct exg_loop_request *request, size_t bytes, uint64_t most)
{
	uint64_t limit = MIN(bytes / request->body->bytes.length, most);

	if (request->counter || request->written_once || limit == 0)
		return 1;
	return (uint64_t)1 << (63 - __builtin_clzll(limit));
}

uint64_t exg_sizes_choose(const struct exg_loop_request *request, double per_pass,
                          uint64_t most_passes, struct exg_loop loops[2])
{
	struct exg_loop_shape shape = shape_for(request);
	double sample_cycles = (double)request->least_cycles,
	       least_passes = (double)request->least_passes;
	bool large = request->body->bytes.length > shape.large_bytes || per_pass > SLOW_PASS_CYCLES;
	uint64_t factor = large ? 2 : EXG_LONG_FACTOR, allowed = most_passes / factor;
	uint64_t copies = exg_copies_within(request, shape.bytes,
	                                    MIN((uint64_t)(2 * shape.cycles / per_pass), allowed));
	double step = (double)((factor - 1) * copies); /* passes that an iteration adds */
	double wanted =
		fmax(sample_cycles / per_pass, fmin(least_passes, LONGEST_RUN_CYCLES / per_pass));
	uint64_t iterations = MIN((uint64_t)ceil(wanted / step), allowed / copies);
	double passes = step * (double)iterations, cycles = passes * per_pass;
	double repeats =
		fmax(sample_cycles / cycles, pow(sample_cycles / ROUNDING_PART / cycles, 2));

	loops[EXG_LONG] = loops[EXG_SHORT] =
		(struct exg_loop){.copies = copies, .iterations = iterations};
	if (request->counter || request->written_once || (large && !request->setup->always_unroll))
		loops[EXG_LONG].iterations *= factor;
	else
		loops[EXG_LONG].copies *= factor;
	return (uint64_t)ceil(fmax(fmin(repeats, MOST_REPEATS), least_passes / passes) - 1e-6);
}
