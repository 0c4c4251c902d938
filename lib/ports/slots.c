/* slots.c: counts dispatch slots. */
#include "ports/mix.h"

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

static bool takes_one_slot(struct exg_mixer *mixer, const struct exg_dispatch *dispatch,
                           const struct exg_stream *witness)
{
	EXG_SCOPED(tested_body) tested = {0};
	struct exg_cost cost;

	exg_tested_body_of_stream(&tested, witness, 1);
	bool ran = exg_mix_cost(mixer, &tested, dispatch->filler, dispatch->width,
	                        2 * dispatch->width * tested.count, &cost);

	return ran && slots_allowed(cost) == 1 && is_whole(cost);
}

/* A filler that fuses, or that needs a port, runs at some other rate than the width; then an
 * integer or a vector instruction does not cost what one filler does. */
static struct exg_dispatch try_filler(struct exg_mixer *mixer, const struct exg_stream *filler)
{
	double rate = exg_stream_rate(mixer, filler);
	struct exg_dispatch dispatch = {.filler = filler, .width = round(rate)};

	dispatch.proven = dispatch.width > 0 && dispatch.width <= EXG_WIDEST_CORE &&
	                  fabs(rate - dispatch.width) <= EXG_RATE_SLACK * dispatch.width &&
	                  takes_one_slot(mixer, &dispatch, &exg_add) &&
	                  takes_one_slot(mixer, &dispatch, &exg_pshufd) && !mixer->shared;
	if (!dispatch.proven)
		dispatch.width = rate;
	return dispatch;
}

struct exg_dispatch exg_dispatch_measure(struct exg_mixer *mixer, enum exg_filler first)
{
	static const struct exg_stream *const fillers[] = {[EXG_FILLER_NOP] = &exg_nop,
	                                                   [EXG_FILLER_LONG_NOP] = &exg_long_nop,
	                                                   [EXG_FILLER_MOVE] = &exg_self_move,
	                                                   &exg_move};
	size_t next = first;
	const struct exg_dispatch preferred = try_filler(mixer, fillers[next++]);

	while (next < EXG_COUNT(fillers) && !preferred.proven && !mixer->shared) {
		const struct exg_dispatch other = try_filler(mixer, fillers[next++]);

		if (other.proven)
			return other;
	}
	return preferred;
}

static double fewest_possible(const struct exg_tested_body *tested)
{
	return tested->setup.hand_written ? tested->instructions : 1;
}

/* The slots of the whole dispatch groups that one padded instruction fills. */
static double padding_for(const struct exg_dispatch *dispatch, const struct exg_tested_body *tested)
{
	double breakers = (double)tested->breakers / tested->count;

	return dispatch->width * ceil(EXG_PADDING_HEADROOM * tested->cycles / tested->count +
	                              (1 + breakers) / dispatch->width);
}

static bool is_final(const struct exg_family *family, const struct exg_tested_body *tested,
                     struct exg_cost least, int paddings)
{
	unsigned count = slots_allowed(least);

	if (count <= fewest_possible(tested))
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

static bool try_padding(struct exg_mixer *mixer, const struct exg_dispatch *dispatch,
                        const struct exg_tested_body *tested, double slots,
                        struct best_padding *best)
{
	struct exg_cost cost;

	if (!exg_mix_cost(mixer, tested, dispatch->filler, dispatch->width,
	                  fmax(1, slots * tested->count - tested->breakers), &cost))
		return false;
	cost.value -= (double)tested->breakers / tested->count;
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
 * must come out of two paddings, or stay the least as further groups of fillers are added. */
static bool least_cost(struct exg_mixer *mixer, const struct exg_family *family,
                       const struct exg_dispatch *dispatch, const struct exg_tested_body *tested,
                       struct best_padding *best)
{
	enum { MOST_FURTHER_GROUPS = 3 };
	static const int guesses[] = {1, 2, 0, -1, -2, -3};
	double groups = padding_for(dispatch, tested);
	double growth = groups > EXG_SHORT_PADDING ? dispatch->width : 0;

	*best = (struct best_padding){0};
	for (int tried = 0; tried < (int)EXG_COUNT(guesses); tried++) {
		if (!try_padding(mixer, dispatch, tested, groups + tried * growth - guesses[tried],
		                 best))
			return tried > 0;
		if (mixer->shared || is_final(family, tested, best->cost, tried + 1))
			break;
	}
	best->confirmed |= slots_allowed(best->cost) <= fewest_possible(tested);
	const double first = best->slots;
	int further = 0;

	while (further < MOST_FURTHER_GROUPS && !best->confirmed && !mixer->shared &&
	       exg_cost_is_sharp(best->cost) && slots_allowed(best->cost) <= EXG_LONG_MICROCODE &&
	       try_padding(mixer, dispatch, tested, first + (further + 1) * dispatch->width, best))
		further++;
	best->confirmed |= further == MOST_FURTHER_GROUPS && best->slots == first;
	return true;
}

/* Microcode, taken branches and slow units leave slots empty. Other instructions in the body add
 * their own, and those that keep the x87 stack level are no plain moves. */
static bool may_include_others(const struct exg_family *family, const struct exg_dispatch *dispatch,
                               const struct exg_tested_body *tested, struct exg_cost cost)
{
	unsigned count = slots_allowed(cost);
	uint32_t uses = tested->setup.uses;

	if (count <= fewest_possible(tested))
		return false;
	return count > family->most_decoded || !is_whole(cost) || uses & EXG_USES_BRANCH ||
	       padding_for(dispatch, tested) > EXG_SHORT_PADDING ||
	       tested->instructions != tested->count + tested->breakers ||
	       (uses & EXG_USES_X87 && tested->breakers > 0);
}

static struct exg_slots loose_bound(double slots, enum exg_slots_kind kind)
{
	return (struct exg_slots){.count = ceil(slots),
	                          .spread = ceil(EXG_BOUND_SPREAD * slots),
	                          .upper = true,
	                          .kind = kind};
}

struct exg_slots exg_slots_measure(struct exg_mixer *mixer, const struct exg_family *family,
                                   const struct exg_dispatch *dispatch,
                                   const struct exg_tested_body *tested)
{
	struct best_padding best;

	if (!exg_stream_fits(dispatch->filler, tested) ||
	    !least_cost(mixer, family, dispatch, tested, &best))
		return loose_bound(dispatch->width * tested->cycles / tested->count,
		                   EXG_SLOTS_UNPADDED);
	unsigned count = slots_allowed(best.cost);
	bool is_long = count > EXG_LONG_MICROCODE * fewest_possible(tested);

	if (is_long || !exg_cost_is_sharp(best.cost))
		return loose_bound(best.cost.value + best.cost.error, EXG_SLOTS_LOOSE);
	mixer->borderline |= !is_whole(best.cost) || !best.confirmed;
	/* Less than a slot: it fused with a filler or a breaker. */
	if (count == 0)
		return (struct exg_slots){.count = 1, .upper = true};
	bool upper = !best.confirmed || may_include_others(family, dispatch, tested, best.cost);

	/* A stall only adds slots, so another attempt may find fewer. */
	mixer->borderline |= count > fewest_possible(tested) && count <= family->most_decoded;
	return (struct exg_slots){.count = count, .spread = upper ? 0.5 : 0, .upper = upper};
}
