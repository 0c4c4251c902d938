#include "ports/mix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/layout.h"

enum { STREAM_COPIES = 8, RATE_COPIES = 48, POINTER_REGISTER = 14 };

#define FLOAT_ONES UINT64_C(0x3f8000003f800000)

/* Adds the instruction at *at, and steps round the stream. */
static void add_next(struct exg_code *code, const struct exg_stream *stream, const uint8_t **at)
{
	exg_code_add(code, *at + 1, **at);
	*at += 1 + **at;
	if (**at == 0)
		*at = stream->code;
}

static size_t period_of(const struct exg_stream *stream)
{
	size_t period = 0;

	for (const uint8_t *at = stream->code; *at; at += 1 + *at)
		period++;
	return period;
}

static void prepare_for(struct exg_setup *setup, const struct exg_stream *stream)
{
	setup->uses |= stream->uses & ~(uint32_t)EXG_USES_FLAGS;
	setup->always_unroll = true; /* so that the slots of the loop cancel */
	if (stream->uses & 1u << POINTER_REGISTER)
		exg_setup_give(setup, EXG_SLOT_GENERAL + POINTER_REGISTER, EXG_BLOCKER_ADDRESS);
	if (!(stream->uses & EXG_USES_BLOCKER_VECTORS))
		return;
	for (unsigned number = EXG_FIRST_BLOCKER_REGISTER; number < 16; number++)
		if (!setup->given[EXG_SLOT_VECTOR + number])
			exg_setup_give(setup, EXG_SLOT_VECTOR + number, FLOAT_ONES);
}

static void empty(struct exg_specimen *specimen)
{
	exg_code_clear(&specimen->body);
	specimen->ends.count = 0;
}

static void split_evenly(struct exg_specimen *specimen, size_t pieces)
{
	specimen->ends.count = 0;
	for (size_t i = 1; i <= pieces; i++)
		*EXG_PUSH(&specimen->ends) = specimen->body.bytes.length / pieces * i;
}

static bool is_repeated(const struct exg_buffer *bytes, size_t times)
{
	size_t each = bytes->length / times;

	return each * times == bytes->length &&
	       memcmp(bytes->data, bytes->data + each, bytes->length - each) == 0;
}

/* Nothing may come between a branch and its target. Where a generated body is one piece of code
 * over and over, no branch leaves that piece. */
static void split_into_pieces(struct exg_specimen *specimen, const struct exg_job *job)
{
	if (specimen->setup.uses & EXG_USES_BRANCH)
		split_evenly(specimen,
		             is_repeated(&job->body.bytes, specimen->count) ? specimen->count : 1);
	else if (job->ends.count == 0)
		split_evenly(specimen, 1);
	else
		for (size_t i = 0; i < job->ends.count; i++)
			*EXG_PUSH(&specimen->ends) = job->ends.items[i];
}

void exg_specimen_of_job(struct exg_specimen *specimen, const struct exg_job *job, double cycles)
{
	empty(specimen);
	exg_code_append(&specimen->body, &job->body);
	specimen->setup = job->setup;
	specimen->count = job->count;
	specimen->instructions = job->instructions;
	specimen->breakers = job->breakers;
	specimen->cycles = cycles;
	specimen->slots = job->instructions;
	split_into_pieces(specimen, job);
}

void exg_specimen_of_stream(struct exg_specimen *specimen, const struct exg_stream *stream,
                            double rate)
{
	const uint8_t *at = stream->code;

	empty(specimen);
	do {
		add_next(&specimen->body, stream, &at);
		*EXG_PUSH(&specimen->ends) = specimen->body.bytes.length;
	} while (specimen->ends.count < STREAM_COPIES || at != stream->code);
	specimen->setup = (struct exg_setup){0};
	prepare_for(&specimen->setup, stream);
	specimen->count = specimen->instructions = (unsigned)specimen->ends.count;
	specimen->breakers = 0;
	specimen->cycles = specimen->count / rate;
	specimen->slots = specimen->count;
}

void exg_specimen_free(struct exg_specimen *specimen)
{
	exg_code_free(&specimen->body);
	free(specimen->ends.items);
	*specimen = (struct exg_specimen){0};
}

bool exg_stream_fits(const struct exg_stream *stream, const struct exg_specimen *specimen)
{
	uint32_t uses = specimen->setup.uses;

	if (uses & EXG_USES_BRANCH && stream->uses & EXG_USES_FLAGS)
		return false;
	/* A generated body leaves the streams' registers free. */
	return !specimen->setup.hand_written ||
	       !(uses & stream->uses & (EXG_USES_GENERAL | EXG_USES_BLOCKER_VECTORS));
}

static void interleave(struct exg_code *mix, const struct exg_specimen *specimen,
                       const struct exg_stream *stream, size_t length)
{
	const struct exg_code *body = &specimen->body;
	const uint8_t *at = stream->code;
	size_t start = 0, added = 0;

	exg_code_clear(mix);
	for (size_t piece = 0; piece < specimen->ends.count; piece++) {
		size_t end = specimen->ends.items[piece];

		for (size_t i = 0; i < body->fixups.count; i++) {
			struct exg_code_fixup fixup = body->fixups.items[i];

			if (fixup.offset < start || fixup.offset >= end)
				continue;
			fixup.offset += mix->bytes.length - start;
			*EXG_PUSH(&mix->fixups) = fixup;
		}
		exg_code_add(mix, body->bytes.data + start, end - start);
		for (; added < length * (piece + 1) / specimen->ends.count; added++)
			add_next(mix, stream, &at);
		start = end;
	}
}

bool exg_bench_time(struct exg_bench *bench, struct exg_loop_request request,
                    struct exg_timing *timing)
{
	for (int try = 1;; try++) {
		if (!bench->time(bench->context, request, timing) || isnan(timing->cycles))
			return false;
		bench->shared |= !timing->quiet && (try == EXG_MIX_TRIES || timing->waited_in_vain);
		if (timing->quiet || bench->shared)
			return true;
	}
}

/* Whether any leading part of the body is a body too. */
static bool is_plain_copies(const struct exg_specimen *specimen)
{
	return !specimen->setup.hand_written && specimen->ends.count == specimen->count &&
	       specimen->instructions == specimen->count && specimen->body.fixups.count == 0 &&
	       !(specimen->setup.uses & (EXG_USES_BRANCH | EXG_USES_X87));
}

void exg_specimen_shorten(struct exg_specimen *specimen, struct exg_bench *bench)
{
	double each = specimen->cycles / specimen->count;
	struct exg_code part = specimen->body;
	struct exg_timing timing;

	if (each < EXG_SLOW_BODY_CYCLES || specimen->count <= EXG_FEWEST_TESTED ||
	    !is_plain_copies(specimen))
		return;
	part.bytes.length = specimen->ends.items[EXG_FEWEST_TESTED - 1];
	if (!exg_bench_time(bench,
	                    (struct exg_loop_request){.body = &part, .setup = &specimen->setup},
	                    &timing) ||
	    timing.cycles > EXG_FEWEST_TESTED * each * EXG_PADDING_HEADROOM)
		return;
	exg_buffer_truncate(&specimen->body.bytes, part.bytes.length);
	specimen->slots = specimen->count = specimen->instructions = EXG_FEWEST_TESTED;
	specimen->ends.count = EXG_FEWEST_TESTED;
	specimen->cycles = timing.cycles;
}

double exg_stream_rate(struct exg_bench *bench, const struct exg_stream *stream)
{
	struct exg_setup setup = {0};
	struct exg_timing timing;
	const uint8_t *at = stream->code;

	exg_code_clear(&bench->mix);
	for (int i = 0; i < RATE_COPIES; i++)
		add_next(&bench->mix, stream, &at);
	prepare_for(&setup, stream);
	return exg_bench_time(bench,
	                      (struct exg_loop_request){.body = &bench->mix, .setup = &setup},
	                      &timing) &&
	                       timing.cycles > 0
	               ? RATE_COPIES / timing.cycles
	               : 0;
}

bool exg_mix_cost(struct exg_bench *bench, const struct exg_specimen *specimen,
                  const struct exg_stream *stream, double rate, double length,
                  struct exg_cost *cost)
{
	struct exg_setup setup = specimen->setup;
	struct exg_timing timing;
	double period = (double)period_of(stream);

	length = ceil(length / period) * period;
	if (length + specimen->instructions > EXG_LONGEST_MIX)
		return false;
	interleave(&bench->mix, specimen, stream, (size_t)length);
	prepare_for(&setup, stream);
	/* The loop's count is then part of the pass, and must be a small share of the cost. */
	if (bench->small_uop_cache && specimen->count >= EXG_FEWEST_TESTED &&
	    !(setup.uses & EXG_USES_FLAGS))
		setup.always_unroll = false;
	struct exg_loop_request request = {
		.body = &bench->mix,
		.setup = &setup,
		.expected_cycles = fmax(length / rate, specimen->cycles),
		.least_cycles = (uint64_t)(EXG_CYCLES_PER_STREAM_INSTRUCTION *
	                                   fmin(length / specimen->count, 2 * EXG_SHORT_PADDING)),
	};

	if (!exg_bench_time(bench, request, &timing))
		return false;
	/* The least cost is the one kept, so one from scattered samples must not be low by luck. */
	if (!timing.settled)
		timing.cycles += timing.spread;
	bench->borderline |= !timing.settled;
	length += timing.includes_loop && stream->is_filler;
	cost->value = (timing.cycles * rate - length) / specimen->count;
	cost->error = timing.cycles * EXG_MIX_ERROR * rate / specimen->count;
	return true;
}

bool exg_cost_is_sharp(struct exg_cost cost)
{
	return cost.error <= EXG_WHOLE_SLACK;
}

bool exg_cost_is_possible(struct exg_cost cost)
{
	return cost.value >= -fmax(EXG_WHOLE_SLACK, 3 * cost.error);
}
