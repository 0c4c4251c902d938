/* mix.c: times a body with a stream's instructions spread among its own. */
#include "ports/mix.h"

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

static void empty(struct exg_tested_body *tested)
{
	exg_code_clear(&tested->body);
	tested->ends.count = 0;
}

static void split_evenly(struct exg_tested_body *tested, size_t pieces)
{
	tested->ends.count = 0;
	for (size_t i = 1; i <= pieces; i++)
		*EXG_PUSH(&tested->ends) = tested->body.bytes.length / pieces * i;
}

static bool is_repeated(const struct exg_buffer *bytes, size_t times)
{
	size_t each = bytes->length / times;

	return each * times == bytes->length &&
	       memcmp(bytes->data, bytes->data + each, bytes->length - each) == 0;
}

/* Nothing may come between a branch and its target. Where a generated body is one piece of code
 * over and over, no branch leaves that piece. */
static void split_into_pieces(struct exg_tested_body *tested, const struct exg_job *job)
{
	if (tested->setup.uses & EXG_USES_BRANCH)
		split_evenly(tested,
		             is_repeated(&job->body.bytes, tested->count) ? tested->count : 1);
	else if (job->ends.count == 0)
		split_evenly(tested, 1);
	else
		EXG_EACH (end, &job->ends)
			*EXG_PUSH(&tested->ends) = *end;
}

void exg_tested_body_of_job(struct exg_tested_body *tested, const struct exg_job *job,
                            double cycles)
{
	empty(tested);
	exg_code_append(&tested->body, &job->body);
	tested->setup = job->setup;
	tested->count = job->count;
	tested->instructions = job->instructions;
	tested->breakers = job->breakers;
	tested->cycles = cycles;
	tested->slots = job->instructions;
	split_into_pieces(tested, job);
}

void exg_tested_body_of_stream(struct exg_tested_body *tested, const struct exg_stream *stream,
                               double rate)
{
	const uint8_t *at = stream->code;

	empty(tested);
	do {
		add_next(&tested->body, stream, &at);
		*EXG_PUSH(&tested->ends) = tested->body.bytes.length;
	} while (tested->ends.count < STREAM_COPIES || at != stream->code);
	tested->setup = (struct exg_setup){0};
	prepare_for(&tested->setup, stream);
	tested->count = tested->instructions = (unsigned)tested->ends.count;
	tested->breakers = 0;
	tested->cycles = tested->count / rate;
	tested->slots = tested->count;
}

void exg_tested_body_free(struct exg_tested_body *tested)
{
	exg_code_free(&tested->body);
	free(tested->ends.items);
	*tested = (struct exg_tested_body){0};
}

bool exg_stream_fits(const struct exg_stream *stream, const struct exg_tested_body *tested)
{
	uint32_t uses = tested->setup.uses;

	if (uses & EXG_USES_BRANCH && stream->uses & EXG_USES_FLAGS)
		return false;
	/* A generated body leaves the streams' registers free. */
	return !tested->setup.hand_written ||
	       !(uses & stream->uses & (EXG_USES_GENERAL | EXG_USES_BLOCKER_VECTORS));
}

static void interleave(struct exg_code *mix, const struct exg_tested_body *tested,
                       const struct exg_stream *stream, size_t length)
{
	const struct exg_code *body = &tested->body;
	const uint8_t *at = stream->code;
	size_t start = 0, added = 0;

	exg_code_clear(mix);
	for (size_t piece = 0; piece < tested->ends.count; piece++) {
		size_t end = tested->ends.items[piece];

		for (size_t i = 0; i < body->fixups.count; i++) {
			struct exg_code_fixup fixup = body->fixups.items[i];

			if (fixup.offset < start || fixup.offset >= end)
				continue;
			fixup.offset += mix->bytes.length - start;
			*EXG_PUSH(&mix->fixups) = fixup;
		}
		exg_code_add(mix, body->bytes.data + start, end - start);
		for (; added < length * (piece + 1) / tested->ends.count; added++)
			add_next(mix, stream, &at);
		start = end;
	}
}

bool exg_mixer_time(struct exg_mixer *mixer, struct exg_loop_request request,
                    struct exg_timing *timing)
{
	for (int try = 1;; try++) {
		if (!mixer->time(mixer->context, request, timing) || isnan(timing->cycles))
			return false;
		mixer->shared |= !timing->quiet && (try == EXG_MIX_TRIES || timing->waited_in_vain);
		if (timing->quiet || mixer->shared)
			return true;
	}
}

/* Whether any leading part of the body is a body too. */
static bool is_plain_copies(const struct exg_tested_body *tested)
{
	return !tested->setup.hand_written && tested->ends.count == tested->count &&
	       tested->instructions == tested->count && tested->body.fixups.count == 0 &&
	       !(tested->setup.uses & (EXG_USES_BRANCH | EXG_USES_X87));
}

void exg_tested_body_shorten(struct exg_tested_body *tested, struct exg_mixer *mixer)
{
	double each = tested->cycles / tested->count;
	struct exg_code part = tested->body;
	struct exg_timing timing;

	if (each < EXG_SLOW_BODY_CYCLES || tested->count <= EXG_FEWEST_TESTED ||
	    !is_plain_copies(tested))
		return;
	part.bytes.length = tested->ends.items[EXG_FEWEST_TESTED - 1];
	if (!exg_mixer_time(mixer,
	                    (struct exg_loop_request){.body = &part, .setup = &tested->setup},
	                    &timing) ||
	    timing.cycles > EXG_FEWEST_TESTED * each * EXG_PADDING_HEADROOM)
		return;
	exg_buffer_truncate(&tested->body.bytes, part.bytes.length);
	tested->slots = tested->count = tested->instructions = EXG_FEWEST_TESTED;
	tested->ends.count = EXG_FEWEST_TESTED;
	tested->cycles = timing.cycles;
}

double exg_stream_rate(struct exg_mixer *mixer, const struct exg_stream *stream)
{
	struct exg_setup setup = {0};
	struct exg_timing timing;
	const uint8_t *at = stream->code;

	exg_code_clear(&mixer->mix);
	for (int i = 0; i < RATE_COPIES; i++)
		add_next(&mixer->mix, stream, &at);
	prepare_for(&setup, stream);
	return exg_mixer_time(mixer,
	                      (struct exg_loop_request){.body = &mixer->mix, .setup = &setup},
	                      &timing) &&
	                       timing.cycles > 0
	               ? RATE_COPIES / timing.cycles
	               : 0;
}

bool exg_mix_cost(struct exg_mixer *mixer, const struct exg_tested_body *tested,
                  const struct exg_stream *stream, double rate, double length,
                  struct exg_cost *cost)
{
	struct exg_setup setup = tested->setup;
	struct exg_timing timing;
	double period = (double)period_of(stream);

	length = ceil(length / period) * period;
	if (length + tested->instructions > EXG_LONGEST_MIX)
		return false;
	interleave(&mixer->mix, tested, stream, (size_t)length);
	prepare_for(&setup, stream);
	/* The loop's count is then part of the pass, and must be a small share of the cost. */
	if (mixer->small_uop_cache && tested->count >= EXG_FEWEST_TESTED &&
	    !(setup.uses & EXG_USES_FLAGS))
		setup.always_unroll = false;
	struct exg_loop_request request = {
		.body = &mixer->mix,
		.setup = &setup,
		.expected_cycles = fmax(length / rate, tested->cycles),
		.least_cycles = (uint64_t)(EXG_CYCLES_PER_STREAM_INSTRUCTION *
	                                   fmin(length / tested->count, 2 * EXG_SHORT_PADDING)),
	};

	if (!exg_mixer_time(mixer, request, &timing))
		return false;
	/* The least cost is the one kept, so one from scattered samples must not be low by luck. */
	if (!timing.settled)
		timing.cycles += timing.spread;
	mixer->borderline |= !timing.settled;
	length += timing.includes_loop && stream->is_filler;
	cost->value = (timing.cycles * rate - length) / tested->count;
	cost->error = timing.cycles * EXG_MIX_ERROR * rate / tested->count;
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

void exg_job_of_loads(struct exg_job *job)
{
	struct exg_tested_body loads = {0};

	exg_tested_body_of_stream(&loads, &exg_load, 1);
	*job = (struct exg_job){.body = loads.body, .setup = loads.setup, .count = loads.count};
	free(loads.ends.items);
}
