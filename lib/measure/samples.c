#include "measure/samples.h"

void exg_samples_add(struct exg_samples *samples, struct exg_timed_sample sample)
{
	size_t at = samples->count;

	if (at == EXG_MOST_SAMPLES)
		return;
	for (; at > 0 && samples->items[at - 1].value > sample.value; at--)
		samples->items[at] = samples->items[at - 1];
	samples->items[at] = sample;
	samples->count++;
}

/* A stall only adds to a run, so runs that are as fast as any have had none. This is the mean of
 * the samples made of such runs, or NAN when there are too few. */
static double clean_mean(const struct exg_samples *samples)
{
	double limits[2] = {INFINITY, INFINITY}, sum = 0;
	unsigned count = 0;

	for (size_t i = 0; i < samples->count; i++)
		for (int run = 0; run < 2; run++)
			limits[run] = fmin(limits[run],
			                   samples->items[i].runs[run] * (1 + EXG_CLOCK_ERROR / 2) +
			                           2 * samples->clock_step);
	EXG_EACH (sample, samples)
		if (sample->runs[0] <= limits[0] && sample->runs[1] <= limits[1]) {
			sum += sample->value;
			count++;
		}
	return count >= EXG_FEWEST_SAMPLES ? sum / count : NAN;
}

/* For code whose own speed varies: neither an interrupt nor a coarse clock biases this. */
static double middle_mean(const struct exg_samples *samples)
{
	size_t first = (samples->count + 1) / 4, end = samples->count - first;
	double sum = 0;

	for (size_t i = first; i < end; i++)
		sum += samples->items[i].value;
	return sum / (double)(end - first);
}

static double middle_range(const struct exg_samples *samples)
{
	size_t first = (samples->count - 1) / 4;

	return samples->items[samples->count - 1 - first].value - samples->items[first].value;
}

/* Whether the standard error of the middle is within that share of it. */
static bool is_within(const struct exg_samples *samples, double share)
{
	return middle_range(samples) / sqrt((double)samples->count) <= share * middle_mean(samples);
}

bool exg_samples_suffice(const struct exg_samples *samples)
{
	return !isnan(clean_mean(samples)) ||
	       (samples->count >= EXG_SAMPLES_FOR_A_MEAN && is_within(samples, EXG_CLOCK_ERROR));
}

struct exg_sample_summary exg_samples_summarize(const struct exg_samples *samples)
{
	double clean = clean_mean(samples), middle = fmax(middle_mean(samples), 0);

	if (isnan(clean))
		return (struct exg_sample_summary){
			.value = middle,
			.spread = fmax(middle_range(samples) / 2, EXG_CLOCK_ERROR * middle),
			.settled = samples->count >= EXG_FEWEST_SAMPLES &&
		                   is_within(samples, EXG_AGREEMENT),
		};
	/* If most samples were slower, that may be the code's doing. */
	double usual = samples->items[(samples->count - 1) / 2].value;

	clean = fmax(clean, 0);
	return (struct exg_sample_summary){clean, fmax(usual - clean, EXG_CLOCK_ERROR * clean),
	                                   true};
}
