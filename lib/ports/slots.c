#include "ports/slots.h"

#include <math.h>

/* A stall can add any amount to a cost, but the clock cannot take half a slot off a sharp one. */
static unsigned slots_allowed(struct exg_cost cost)
{
	return (unsigned)fmax(0, round(cost.value));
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

	dispatch.proven = dispatch.width > 0 && dispatch.width <= EXG_WIDEST_CORE &&
	                  fabs(rate - dispatch.width) <= EXG_RATE_SLACK * dispatch.width &&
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

	return dispatch->width * ceil(EXG_PADDING_HEADROOM * specimen->cycles / specimen->count +
	                              (1 + breakers) / dispatch->width);
}

static bool is_final(const struct exg_family *family, const struct exg_specimen *specimen,
                     struct exg_cost least, int paddings)
{
	unsigned count = slots_allowed(least);

	if (count <= fewest_possible(specimen))
		return exg_cost_is_possible(least);
	if (count > EXG_LONG_MICROCODE || !exg_cost_is_sharp(least))
		return paddings > 2;
	return (unsigned)paddings >= count && count <= family->most_decoded && is_whole(least);
}

/* The least cost of the paddings tried so far. */
struct best_padding {
	struct exg_cost cost;
	double slots; /* that it added for each instruction under test */
	bool confirmed;
};

static bool try_padding(struct exg_bench *bench, const struct exg_dispatch *dispatch,
                        const struct exg_specimen *specimen, double slots,
                        struct best_padding *best)
{
	struct exg_cost cost;

	if (!exg_mix_cost(bench, specimen, dispatch->filler, dispatch->width,
	                  fmax(1, slots * specimen->count - specimen->breakers), &cost))
		return false;
	cost.value -= (double)specimen->breakers / specimen->count;
	bool same = best->slots > 0 && slots_allowed(cost) == slots_allowed(best->cost);

	if (best->slots == 0 || is_better(cost, best->cost))
		*best = (struct best_padding){cost, slots, false};
	best->confirmed |= same;
	return true;
}

/* Slots are wasted when an instruction falls badly in a dispatch group: one of several slots, and
 * on Zen an MMX or x87 one. So each padding fills whole groups for one guess at the count, and the
 * least cost is kept. Microcode takes whole groups of its own, which is the guess 0.
 *
 * If something other than dispatch sets the pace, the cost falls as the padding grows. So a count
 * must come out of two paddings, and a further group of fillers is added until it does. */
static bool least_cost(struct exg_bench *bench, const struct exg_family *family,
                       const struct exg_dispatch *dispatch, const struct exg_specimen *specimen,
                       struct best_padding *best)
{
	enum { MOST_FURTHER_GROUPS = 3 };
	static const int guesses[] = {1, 2, 0, -1, -2, -3};
	double groups = padding_for(dispatch, specimen);
	double growth = groups > EXG_SHORT_PADDING ? dispatch->width : 0;

	*best = (struct best_padding){0};
	for (int tried = 0; tried < (int)EXG_COUNT(guesses); tried++) {
		if (!try_padding(bench, dispatch, specimen,
		                 groups + tried * growth - guesses[tried], best))
			return tried > 0;
		if (bench->shared || is_final(family, specimen, best->cost, tried + 1))
			break;
	}
	best->confirmed |= slots_allowed(best->cost) <= fewest_possible(specimen);
	double slots = best->slots;

	for (int i = 0;
	     i < MOST_FURTHER_GROUPS && !best->confirmed && !bench->shared &&
	     exg_cost_is_sharp(best->cost) && slots_allowed(best->cost) <= EXG_LONG_MICROCODE;
	     i++)
		if (!try_padding(bench, dispatch, specimen, slots += dispatch->width, best))
			break;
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
	       padding_for(dispatch, specimen) > EXG_SHORT_PADDING ||
	       specimen->instructions != specimen->count + specimen->breakers ||
	       (uses & EXG_USES_X87 && specimen->breakers > 0);
}

/* Each step is one short of a multiple of four, since the slots that a body holds up tend to fill
 * whole groups. */
static struct exg_slots loose_bound(double slots, enum exg_slots_kind kind)
{
	double step = 7, before = 1;

	while (step < slots) {
		before = step;
		step = 4 * floor(fmax(step + 4, step * EXG_BOUND_STEP) / 4) + 3;
	}
	return (struct exg_slots){
		.count = step, .spread = step - before, .upper = true, .kind = kind};
}

struct exg_slots exg_slots_measure(struct exg_bench *bench, const struct exg_family *family,
                                   const struct exg_dispatch *dispatch,
                                   const struct exg_specimen *specimen)
{
	struct best_padding best;

	if (!exg_stream_fits(dispatch->filler, specimen) ||
	    !least_cost(bench, family, dispatch, specimen, &best))
		return loose_bound(ceil(dispatch->width * specimen->cycles / specimen->count),
		                   EXG_SLOTS_UNPADDED);
	unsigned count = slots_allowed(best.cost);
	bool is_long = count > EXG_LONG_MICROCODE * fewest_possible(specimen);

	if (is_long || !exg_cost_is_sharp(best.cost)) {
		double slots = best.cost.value + best.cost.error;
		struct exg_slots bound = loose_bound(slots, EXG_SLOTS_LOOSE);

		/* A stall may have pushed it past the step below. */
		bench->borderline |= slots < bound.count - bound.spread * (1 - EXG_WHOLE_SLACK);
		return bound;
	}
	bench->borderline |= !is_whole(best.cost) || !best.confirmed;
	/* Less than a slot: it fused with a filler or a breaker. */
	if (count == 0)
		return (struct exg_slots){.count = 1, .upper = true};
	bool upper = !best.confirmed || may_include_others(family, dispatch, specimen, best.cost);

	return (struct exg_slots){.count = count, .spread = upper ? 0.5 : 0, .upper = upper};
}
