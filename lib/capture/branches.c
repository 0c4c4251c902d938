#include "capture/trace.h"

/* So many blocks in a row do not come twice by chance, unless their flips are too rare to matter.
 */
enum { LONG_SERIES = 1024, FEWEST_FLIPS_TO_MATTER = 50 };

uint64_t exg_count_flips(const struct exg_translator *translator, const uint32_t *numbers,
                         size_t count)
{
	uint32_t *went_to = exg_alloc(translator->blocks.count, sizeof *went_to); /* plus 1 */
	uint64_t flips = 0;

	for (size_t at = 0; at < count; at++) {
		uint32_t *last = &went_to[numbers[at]];

		if (translator->blocks.items[numbers[at]].control != EXG_RETURNS)
			flips += *last && *last != numbers[at + 1] + 1;
		*last = numbers[at + 1] + 1;
	}
	free(went_to);
	return flips;
}

bool exg_replay_would_teach(const struct exg_translator *translator, const uint32_t *numbers,
                            size_t count, size_t length)
{
	const uint64_t flips = exg_count_flips(translator, numbers, count);
	const size_t series_length = count < LONG_SERIES ? count : LONG_SERIES;
	const uint32_t *series = numbers + (count - series_length) / 2;
	const size_t bytes = series_length * sizeof *series;

	if (flips < FEWEST_FLIPS_TO_MATTER || flips > EXG_MOST_LEARNABLE_FLIPS)
		return false;

	/* The program teaches as much if it does the same again after not many more flips. */
	const size_t after = length - (size_t)(series - numbers) - 1;
	const uint32_t *again = memmem(series + 1, after * sizeof *series, series, bytes);

	return !again || exg_count_flips(translator, series, (size_t)(again - series)) > 2 * flips;
}
