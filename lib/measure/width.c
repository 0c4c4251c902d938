/* A core of its own gives the same rate again and again, while a sibling's share varies. So alike
 * readings form streaks, and the best rate of several streaks in a window is the core's ceiling.
 * The width follows the ceiling, up or down, but only for a reason that a sibling cannot give. */
#include "measure/gauge.h"

struct exg_width exg_width_start(struct exg_width_claim claim)
{
	return (struct exg_width){.claim = claim,
	                          .value = claim.given > 0 ? claim.given : claim.listed};
}

static bool reaches(double rate, double width)
{
	return rate * (1 + EXG_WIDTH_SLACK) >= width;
}

/* A rate above the width is no good news: the chain was slow, and would lower every value. */
static bool fits(double rate, double width)
{
	return reaches(rate, width) && rate <= width * (1 + EXG_WIDTH_EXCESS);
}

static void rank_streak(struct exg_rate fastest[EXG_CEILING_STREAKS], struct exg_rate streak)
{
	for (size_t i = 0; i < EXG_CEILING_STREAKS; i++)
		if (streak.rate > fastest[i].rate) {
			struct exg_rate slower = fastest[i];

			fastest[i] = streak;
			streak = slower;
		}
}

static void extend_streak(struct exg_width *width, struct exg_rate reading)
{
	double low = fmin(width->streak.low, reading.rate);
	double high = fmax(width->streak.high, reading.rate);

	if (width->streak.count == 0 || !reaches(low, high)) {
		low = high = reading.rate;
		width->streak.sum = width->streak.count = 0;
	}
	width->streak.low = low;
	width->streak.high = high;
	width->streak.sum += reading.rate;
	if (++width->streak.count < EXG_LONGEST_STREAK)
		return;
	reading.rate = width->streak.sum / width->streak.count;
	width->streak.count = 0;
	width->best = fmax(width->best, reading.rate);
	width->reached |= width->claim.given > 0 ? reaches(reading.rate, width->value)
	                                         : fits(reading.rate, width->value);
	rank_streak(width->window.fastest, reading);
}

static struct exg_ceiling new_ceiling(const struct exg_width *width, struct exg_rate best,
                                      double now)
{
	double chain = best.ticks_per_cycle / width->quiet_ticks;

	return (struct exg_ceiling){best.rate, now, fabs(log(chain * width->value / best.rate)),
	                            fabs(log(chain))};
}

static bool may_rise(const struct exg_width *width, double seconds)
{
	if (width->value == 0)
		return seconds >= (reaches(width->ceiling.rate, width->best)
		                           ? EXG_WIDTH_STUDY_SECONDS
		                           : EXG_WIDTH_DOUBT_SECONDS);
	if (!width->reached)
		return seconds >= EXG_WIDTH_RISE_SECONDS;
	if (width->claim.listed > 0 || width->ceiling.stream_change < EXG_WIDTH_EXCESS)
		return seconds >= EXG_WIDTH_DOUBT_SECONDS;
	/* A sibling has left; or, if both changed, a slow chain may have met a step in frequency.
	 */
	return width->ceiling.chain_change < EXG_WIDTH_EXCESS || seconds >= EXG_WIDTH_RISE_SECONDS;
}

/* The width that the ceiling gives, after it has stood for so many seconds. */
static double width_under_ceiling(const struct exg_width *width, double seconds)
{
	double rate = width->ceiling.rate, whole = round(rate), listed = width->claim.listed;
	bool plausible = fits(rate, whole) && whole >= fmax(listed, width->claim.narrowest);

	if (rate > width->value)
		return plausible && may_rise(width, seconds) ? whole : width->value;
	if (seconds < EXG_WIDTH_DOUBT_SECONDS)
		return width->value;
	if (plausible && width->ceiling.stream_change < EXG_WIDTH_EXCESS)
		return whole;
	/* It may be that no stream quite reaches the listed width on this core. */
	return !width->reached && listed > 0 && rate >= EXG_PLAUSIBLE_WIDTH * listed ? rate
	                                                                             : width->value;
}

static void close_window(struct exg_width *width, double now)
{
	struct exg_rate best = width->window.fastest[EXG_CEILING_STREAKS - 1];

	width->window = (struct exg_width){0}.window;
	if (best.rate == 0)
		return;
	if (fabs(best.rate - width->ceiling.rate) > EXG_WIDTH_EXCESS * best.rate)
		width->ceiling = new_ceiling(width, best, now);
	if (width->claim.given > 0 || fits(best.rate, width->value))
		return;
	double value = width_under_ceiling(width, now - width->ceiling.since);

	if (value != width->value) {
		width->value = value;
		width->reached = true;
		width->quiet_ticks = best.ticks_per_cycle;
	}
}

bool exg_width_observe(struct exg_width *width, struct exg_rate reading, double now)
{
	extend_streak(width, reading);
	if (++width->window.readings == EXG_WINDOW_READINGS)
		close_window(width, now);
	if (width->claim.given > 0)
		return reaches(reading.rate, width->value);
	/* The loop's branch may keep the stream a little short of the width, at best. */
	bool falls_short = width->best < width->value && reaches(width->best, width->value);

	return fits(reading.rate, width->value) || (falls_short && fits(reading.rate, width->best));
}

static void put_claim(const struct exg_width_claim *claim, struct exg_buffer *text)
{
	if (claim->given > 0)
		exg_buffer_printf(text, "--width says %g", claim->given);
	else if (claim->listed > 0)
		exg_buffer_printf(text, "%s is listed at %g", claim->cpu, claim->listed);
	else
		exg_buffer_printf(text, "%s is not listed", claim->cpu);
}

bool exg_width_remark(const struct exg_width *width, struct exg_buffer *text)
{
	if (width->claim.given > 0 || width->value == width->claim.listed)
		return false;
	exg_buffer_printf(text, "the core was taken to be unshared at its best width seen, %g (",
	                  round(10 * width->value) / 10);
	put_claim(&width->claim, text);
	exg_buffer_puts(text, "); set it with --width");
	return true;
}

bool exg_width_doubt(const struct exg_width *width, struct exg_buffer *text)
{
	if (width->reached)
		return false;
	if (width->best == 0) {
		exg_buffer_puts(text, "the core never held a steady width, and ");
		put_claim(&width->claim, text);
		return true;
	}
	exg_buffer_printf(text, "the core never passed %.1f instructions a cycle, and ",
	                  width->best);
	put_claim(&width->claim, text);
	exg_buffer_printf(text, "; if no other thread shares it, give --width %g",
	                  round(10 * width->best) / 10);
	return true;
}
