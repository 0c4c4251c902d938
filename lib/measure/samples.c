#include "measure/samples.h"

#include <math.h>

void exg_samples_add(struct exg_samples *samples, double value)
{
	size_t at = samples->count;

	if (at == EXG_MOST_SAMPLES)
		return;
	for (; at > 0 && samples->values[at - 1] > value; at--)
		samples->values[at] = samples->values[at - 1];
	samples->values[at] = value;
	samples->count++;
}

static double middle_mean(const struct exg_samples *samples)
{
	size_t first = (samples->count + 1) / 4, end = samples->count - first;
	double sum = 0;

	for (size_t i = first; i < end; i++)
		sum += samples->values[i];
	return sum / (double)(end - first);
}

static double middle_range(const struct exg_samples *samples)
{
	size_t first = (samples->count - 1) / 4;

	return samples->values[samples->count - 1 - first] - samples->values[first];
}

/* Whether the standard error of the middle is within that share of it. */
static bool is_within(const struct exg_samples *samples, double share)
{
	return middle_range(samples) / sqrt((double)samples->count) <= share * middle_mean(samples);
}

bool exg_samples_suffice(const struct exg_samples *samples)
{
	return samples->count >= EXG_FEWEST_SAMPLES && is_within(samples, EXG_CLOCK_ERROR);
}

struct exg_sample_summary exg_samples_summarize(const struct exg_samples *samples)
{
	double value = fmax(middle_mean(samples), 0);

	return (struct exg_sample_summary){
		.value = value,
		.spread = fmax(middle_range(samples) / 2, EXG_CLOCK_ERROR * value),
		.settled =
			samples->count >= EXG_FEWEST_SAMPLES && is_within(samples, EXG_AGREEMENT),
	};
}
