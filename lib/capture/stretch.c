#include "capture/stretch.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "capture/head.h"

/* Work is counted in instructions. */
enum {
	SHORT_GAP = 60,    /* enough to return, step an outer loop or two, and call again */
	LONG_ENTRY = 2000, /* can be timed alone: starting and stopping cost some 30 cycles */
	LEAST_WORK = 400,
	FEWEST_PASSES = 4,
	FEWEST_PASSES_AMID_LONG_GAPS = 8, /* for each entry */
};

/* Shares of a stretch's work. */
#define NEGLIGIBLE 0.02
#define MOST_IN_SHORT_GAPS 0.34
#define MOST_IN_LONG_GAPS_IF_EXACT 0.05
#define MOST_IN_LONG_GAPS 0.6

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
	uint64_t work, gap_work, passes, entries;
};

struct survey {
	struct part best;
	uint64_t parts, work;
	bool reads_clock; /* the loop itself does */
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

/* Cuts the trace where the clock is read and, if asked, at long gaps. */
static struct survey survey_parts(const struct exg_block_trace *trace,
                                  const struct exg_stretch *stretch, bool at_long_gaps)
{
	struct survey survey = {0};
	struct part part = {0};
	uint64_t gap = 0, long_gaps = 0;

	for (size_t position = 0; position + 1 < trace->length; position++) {
		const uint32_t block = trace->numbers[position];

		if (exg_trace_block(trace, position)->reads_clock) {
			survey.reads_clock |= stretch->inside[position];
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
			part = (struct part){.first = position, .entries = 1};
			gap = long_gaps = 0;
		}
		part.passes += block == stretch->head;
		part.entries += gap > 0;
		part.gap_work += gap;
		part.work += gap + trace->work[block];
		part.last = position + 1;
		gap = 0;
	}
	cut(&survey, &part);
	return survey;
}

static bool has_at_most(const struct part *part, double share_in_gaps)
{
	return (double)part->gap_work <= share_in_gaps * (double)part->work;
}

static enum exg_suitability judge(const struct exg_block_trace *trace, struct exg_stretch *stretch)
{
	struct survey survey = survey_parts(trace, stretch, true);
	const struct part *part = &survey.best;
	const bool long_entries = survey.work >= LONG_ENTRY * survey.parts;
	const bool ends_inside = stretch->inside[trace->length - 1];

	if (!long_entries)
		survey = survey_parts(trace, stretch, false);
	stretch->first = part->first;
	stretch->last = part->last;
	stretch->work = part->work;
	stretch->gap_work = part->gap_work;
	if (survey.reads_clock)
		return EXG_LOOP_READS_CLOCK;
	if (ends_inside && (trace->ending == EXG_MET_SYSTEM || trace->ending == EXG_MET_ODD_CODE))
		return EXG_LOOP_USES_SYSTEM;
	if (ends_inside && trace->ending == EXG_OUT_OF_PAGES && part->first < trace->length / 2 &&
	    part->last + 1 == trace->length)
		return EXG_LOOP_TOO_LARGE;
	if (part->passes < FEWEST_PASSES || part->work < LEAST_WORK)
		return EXG_TOO_BRIEF;
	if (has_at_most(part, long_entries ? MOST_IN_SHORT_GAPS : MOST_IN_LONG_GAPS_IF_EXACT))
		return EXG_SUITABLE;
	return has_at_most(part, MOST_IN_LONG_GAPS) &&
	                       part->passes >= FEWEST_PASSES_AMID_LONG_GAPS * part->entries
	               ? EXG_LONG_GAPS
	               : EXG_TOO_BRIEF;
}

/* Keeps the loop if it is the first, or can be judged. True when no outer loop need be tried. */
static bool try_loop(struct exg_stretch *best, struct exg_block_trace *trace,
                     const struct exg_flow_graph *graph, uint32_t top, uint32_t frame)
{
	struct exg_stretch stretch = {.members = exg_loop_members(graph, top)};

	if (stretch.members[frame]) {
		stretch.head = exg_loop_head(trace, graph, top, stretch.members);
		stretch.inside = mark_inside(trace, stretch.members);
		stretch.suitability = judge(trace, &stretch);
	}
	if (stretch.suitability > best->suitability) {
		exg_stretch_free(best);
		*best = stretch;
	} else {
		exg_stretch_free(&stretch);
	}
	return best->suitability > EXG_TOO_BRIEF;
}

void exg_stretch_choose(struct exg_stretch *stretch, struct exg_block_trace *trace)
{
	struct exg_flow_graph graph;
	bool chosen = false;

	exg_flow_graph_build(&graph, trace);
	*stretch = (struct exg_stretch){.head = graph.frames.items[graph.frames.count - 1]};
	for (size_t f = 0; f < graph.frames.count && !chosen; f++)
		for (size_t t = 0; t < graph.tops.count && !chosen; t++)
			chosen = graph.runs[graph.frames.items[f]] > 1 &&
			         try_loop(stretch, trace, &graph, graph.tops.items[t],
			                  graph.frames.items[f]);
	exg_flow_graph_free(&graph);
}

void exg_stretch_free(struct exg_stretch *stretch)
{
	free(stretch->members);
	free(stretch->inside);
}
