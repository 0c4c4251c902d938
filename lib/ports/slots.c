#include "ports/slots.h"

#include <math.h>

enum { LONG_MICROCODE = 12, WIDEST_CORE = 10 };

/* The padding alone takes this much longer than the body alone. */
#define HEADROOM 1.2
/* Beyond this many fillers for each instruction, a slight stall looks like one more slot. */
#define SHORT_PADDING 30
#define WIDTH_SLACK 0.03

/* A cost between two whole numbers may be either, so the higher is the safe one. */
static unsigned slots_allowed(struct exg_cost cost)
{
	return (unsigned)fmax(0, ceil(cost.value - EXG_WHOLE_SLACK));
}

static bool is_whole(struct exg_cost cost)
{
	return fabs(cost.value - slots_allowed(cost)) <= EXG_WHOLE_SLACK;
}

static bool is_better(struct exg_cost cost, struct exg_cost than)
{
	if (!exg_cost_is_sharp(cost) || !exg_cost_is_possible(cost))
		return false;
	return !exg_cost_is_possible(than) || slots_allowed(cost) < slots_allowed(than) ||
	       (slots_allowed(cost) == slots_allowed(than) && is_whole(cost));
}

static bool takes_one_slot(struct exg_bench *bench, const struct exg_dispatch *dispatch,
                           const struct exg_stream *witness)
{
	struct exg_specimen specimen = {0};
	struct exg_cost cost;

	exg_specimen_of_stream(&specimen, witness, 1);
	bool ran = exg_mix_cost(bench, &specimen, dispatch->filler, dispatch->width,
	                        2 * dispatch->width * specimen.count, &cost);

	exg_specimen_free(&specimen);
	return ran && slots_allowed(cost) == 1 && is_whole(cost);
}

/* A filler that fuses, or that needs a port, runs at some other rate than the width; then an
 * integer or a vector instruction does not cost what one filler does. */
static struct exg_dispatch try_filler(struct exg_bench *bench, const struct exg_stream *filler)
{
	double rate = exg_stream_rate(bench, filler);
	struct exg_dispatch dispatch = {.filler = filler, .width = round(rate)};

	dispatch.proven = dispatch.width > 0 && dispatch.width <= WIDEST_CORE &&
	                  fabs(rate - dispatch.width) <= WIDTH_SLACK * dispatch.width &&
	                  takes_one_slot(bench, &dispatch, &exg_add) &&
	                  takes_one_slot(bench, &dispatch, &exg_pshufd) && !bench->shared;
	if (!dispatch.proven)
		dispatch.width = rate;
	return dispatch;
}

void exg_dispatch_measure(struct exg_bench *bench, const struct exg_family *family,
                          struct exg_dispatch *dispatch)
{
	static const struct exg_stream *const fillers[] = {&exg_nop, &exg_self_move, &exg_move};
	size_t first = family->fuses_nops ? 1 : 0;

	*dispatch = try_filler(bench, fillers[first]);
	for (size_t i = first + 1; i < EXG_COUNT(fillers) && !dispatch->proven && !bench->shared;
	     i++) {
		struct exg_dispatch other = try_filler(bench, fillers[i]);

		if (other.proven)
			*dispatch = other;
	}
}

static double fewest_possible(const struct exg_specimen *specimen)
{
	return specimen->setup.hand_written ? specimen->instructions : 1;
}

/* The slots of the whole dispatch groups that one padded instruction fills. */
static double padding_for(const struct exg_dispatch *dispatch, const struct exg_specimen *specimen)
{
	double breakers = (double)specimen->breakers / specimen->count;

	return dispatch->width * ceil(HEADROOM * specimen->cycles / specimen->count +
	                              (1 + breakers) / dispatch->width);
}

static bool is_final(const struct exg_family *family, const struct exg_specimen *specimen,
                     struct exg_cost least, int paddings)
{
	unsigned count = slots_allowed(least);

	if (count <= fewest_possible(specimen))
		return exg_cost_is_possible(least);
	if (count > LONG_MICROCODE)
		return paddings > 2;
	return (unsigned)paddings >= count && count <= family->most_decoded && is_whole(least);
}

/* Slots are wasted when an instruction falls badly in a dispatch group: one of several slots, and
 * on Zen an MMX or x87 one. So each padding fills whole groups for one guess at the count, and the
 * least cost is kept. Microcode takes whole groups of its own, which is the guess 0. */
static bool least_cost(struct exg_bench *bench, const struct exg_family *family,
                       const struct exg_dispatch *dispatch, const struct exg_specimen *specimen,
                       struct exg_cost *least)
{
	static const int guesses[] = {1, 2, 0, -1, -2, -3};
	double groups = padding_for(dispatch, specimen);
	double growth = groups > SHORT_PADDING ? dispatch->width : 0;

	for (int tried = 0; tried < (int)EXG_COUNT(guesses); tried++) {
		double each = groups + tried * growth - guesses[tried];
		struct exg_cost cost;

		if (!exg_mix_cost(bench, specimen, dispatch->filler, dispatch->width,
		                  fmax(1, each * specimen->count - specimen->breakers), &cost))
			return tried > 0;
		cost.value -= (double)specimen->breakers / specimen->count;
		if (tried == 0 || is_better(cost, *least))
			*least = cost;
		if (bench->shared || is_final(family, specimen, *least, tried + 1))
			break;
	}
	return true;
}

/* Microcode, taken branches and slow units leave slots empty. Other instructions in the body add
 * their own, and those that keep the x87 stack level are no plain moves. */
static bool may_include_others(const struct exg_family *family, const struct exg_dispatch *dispatch,
                               const struct exg_specimen *specimen, struct exg_cost cost)
{
	unsigned count = slots_allowed(cost);
	uint32_t uses = specimen->setup.uses;

	if (count <= fewest_possible(specimen))
		return false;
	return count > family->most_decoded || !is_whole(cost) || uses & EXG_USES_BRANCH ||
	       padding_for(dispatch, specimen) > SHORT_PADDING ||
	       specimen->instructions != specimen->count + specimen->breakers ||
	       (uses & EXG_USES_X87 && specimen->breakers > 0);
}

struct exg_slots exg_slots_measure(struct exg_bench *bench, const struct exg_family *family,
                                   const struct exg_dispatch *dispatch,
                                   const struct exg_specimen *specimen)
{
	struct exg_cost cost;

	if (!exg_stream_fits(dispatch->filler, specimen) ||
	    !least_cost(bench, family, dispatch, specimen, &cost)) {
		double all = ceil(dispatch->width * specimen->cycles / specimen->count);

		return (struct exg_slots){
			.count = all, .spread = ceil(all * WIDTH_SLACK), .upper = true};
	}
	if (!exg_cost_is_sharp(cost))
		return (struct exg_slots){.count = fmax(1, ceil(cost.value)),
		                          .spread = ceil(cost.error),
		                          .upper = true,
		                          .padded = true};
	/* Less than a slot: it fused with a filler or a breaker. */
	if (slots_allowed(cost) == 0)
		return (struct exg_slots){.count = 1, .upper = true, .padded = true};
	bool upper = may_include_others(family, dispatch, specimen, cost);

	return (struct exg_slots){.count = slots_allowed(cost),
	                          .spread = upper ? 0.5 : 0,
	                          .upper = upper,
	                          .padded = true};
}
