#include "capture/trace.h"

/* Work is counted in instructions. */
enum {
	SHORT_GAP = 60,    /* enough to return, step an outer loop or two, and call again */
	LONG_ENTRY = 2000, /* can be timed alone: starting and stopping cost some 30 cycles */
	LEAST_WORK = 400,
	FEWEST_PASSES = 4,
};

/* Shares of a stretch's work. */
#define NEGLIGIBLE 0.02
#define MOST_IN_SHORT_GAPS 0.34
#define MOST_IN_LONG_GAPS 0.05

static bool *mark_inside(const struct exg_block_trace *trace, const bool *members)
{
	bool *inside = exg_alloc(trace->length, sizeof *inside);
	size_t calls = 0; /* from the loop, that have not returned */

	for (size_t position = 0; position < trace->length; position++) {
		enum exg_control control = exg_trace_block(trace, position)->control;

		inside[position] = calls || members[trace->numbers[position]];
		if (inside[position] && control == EXG_CALLS)
			calls++;
		else if (calls && control == EXG_RETURNS)
			calls--;
	}
	return inside;
}

/* A part of the trace between two cuts. */
struct part {
	size_t first, last;
	uint64_t work, gap_work, passes;
};

struct survey {
	struct part best;
	uint64_t parts, work;
	bool pretends; /* the loop itself does */
};

static void cut(struct survey *survey, struct part *part)
{
	if (part->passes) {
		survey->parts++;
		survey->work += part->work;
		if (part->work > survey->best.work)
			survey->best = *part;
	}
	*part = (struct part){0};
}

/* Cuts the trace at system calls and readings of the clock and, if asked, at long gaps. */
static struct survey survey_parts(const struct exg_block_trace *trace,
                                  const struct exg_stretch *stretch, bool at_long_gaps)
{
	struct survey survey = {0};
	struct part part = {0};
	uint64_t gap = 0, long_gaps = 0;

	for (size_t position = 0; position + 1 < trace->length; position++) {
		const uint32_t block = trace->numbers[position];

		if (exg_trace_block(trace, position)->pretends) {
			survey.pretends |= stretch->inside[position];
			cut(&survey, &part);
			continue;
		}
		if (!stretch->inside[position]) {
			gap += trace->work[block];
			continue;
		}
		long_gaps += gap > SHORT_GAP ? gap : 0;
		if (at_long_gaps && gap > SHORT_GAP &&
		    (double)long_gaps > NEGLIGIBLE * (double)part.work)
			cut(&survey, &part);
		if (!part.passes) {
			part = (struct part){.first = position};
			gap = long_gaps = 0;
		}
		part.passes += block == stretch->head;
		part.gap_work += gap;
		part.work += gap + trace->work[block];
		part.last = position + 1;
		gap = 0;
	}
	cut(&survey, &part);
	return survey;
}

/* Where nothing can be recorded, the stretch is all that the trace has of the loop. */
static void span_all_passes(struct exg_stretch *stretch, const struct exg_block_trace *trace)
{
	stretch->first = 0;
	stretch->last = trace->length - 1;
	while (trace->numbers[stretch->first] != stretch->head)
		stretch->first++;
	while (trace->numbers[stretch->last] != stretch->head)
		stretch->last--;
}

void exg_stretch_choose(struct exg_stretch *stretch, const struct exg_block_trace *trace)
{
	stretch->inside = mark_inside(trace, stretch->members);

	struct survey survey = survey_parts(trace, stretch, true);
	const struct part *part = &survey.best;
	const bool long_entries = survey.work >= LONG_ENTRY * survey.parts;

	if (!long_entries)
		survey = survey_parts(trace, stretch, false);

	const bool uses_system =
		survey.pretends ||
		(stretch->inside[trace->length - 1] &&
	         (trace->ending == EXG_MET_SYSTEM || trace->ending == EXG_MET_ODD_CODE));
	const double most_in_gaps = long_entries ? MOST_IN_SHORT_GAPS : MOST_IN_LONG_GAPS;

	stretch->first = part->first;
	stretch->last = part->last;
	stretch->work = part->work;
	stretch->gap_work = part->gap_work;
	if (part->passes < FEWEST_PASSES || part->work < (uses_system ? LONG_ENTRY : LEAST_WORK)) {
		stretch->suitability = uses_system ? EXG_USES_SYSTEM : EXG_TOO_BRIEF;
		span_all_passes(stretch, trace);
	} else {
		stretch->suitability = (double)part->gap_work <= most_in_gaps * (double)part->work
		                               ? EXG_SUITABLE
		                               : EXG_LONG_GAPS;
	}
}

void exg_stretch_free(struct exg_stretch *stretch)
{
	free(stretch->members);
	free(stretch->inside);
}
