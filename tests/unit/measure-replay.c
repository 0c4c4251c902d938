/* The measuring policy, on traces that exg-run --trace recorded; tests/traces/record says how.
 * No code is run here. */

#include "check.h"
#include "measure/row.h"

#define IMUL "480fafc0"
#define ADDS "01c101c201c301c501c601c74101c04101c1"
#define WIDE_MULTIPLIES "62f17c4859c862f17c4859d062f17c4859d862f17c4859e0"
#define DENSE "c5fc101fc5fc59c8c5fc58d0c5fc101fc5fc59c8c5fc58d0"
#define SLOW_PASS "b9801a0600480fafc0ffc975f8"

enum { NEARBY_EVENTS = 32 };

/* Each has a directory of traces. The profile is the one under which they were recorded. */
static const struct host {
	const char *name;
	struct exg_profile profile;
} hosts[] = {
	{"skylake",
         {.complete = true,
          .width = 4,
          .stream = EXG_STREAM_NOPS,
          .clock_step = 2,
          .hindrances = 1u << EXG_THROTTLE_ZMM}},
	{"zen3",
         {.complete = true,
          .width = 6,
          .stream = EXG_STREAM_FEW_NOPS,
          .clock_step = 32,
          .hindrances = 1u << EXG_THROTTLE_DENSE}},
	{"zen5", {.complete = true, .width = 8, .stream = EXG_STREAM_LONG_NOPS, .clock_step = 29}},
};
static const struct host *host;

struct event {
	double seconds; /* that it took */
	char kind[16];
	double fields[7];
	uint32_t key; /* of the code that was loaded then */
};

/* Answers each request with the next recorded event of its kind, which takes as long as it did. So
 * a policy that asks in another order than the recorded one still meets the same spells of noise.
 * After its end the trace begins again. */
struct replay {
	struct exg_machine machine;
	struct event *items;
	size_t count, capacity, next;
	double now;
	uint32_t key;
	unsigned void_runs; /* of a made-up cycle counter: so many, from the first on */
	bool counts;
};

static const struct event *next_event(struct exg_machine *machine, const char *kind, double units,
                                      bool of_loaded_code)
{
	struct replay *replay = (struct replay *)machine;

	for (size_t i = 0; i < replay->count; i++) {
		const struct event *event = &replay->items[(replay->next + i) % replay->count];

		if (exg_equal(event->kind, kind) && (units == 0 || event->fields[0] == units) &&
		    (!of_loaded_code || event->key == replay->key)) {
			/* A rare probe is borrowed from afar, without leaving the present spell. */
			if (of_loaded_code || i < NEARBY_EVENTS)
				replay->next += i + 1;
			replay->now += event->seconds;
			return event;
		}
	}
	return NULL;
}

static bool load(struct exg_machine *machine, const struct exg_loop_request *request,
                 struct exg_run_pair *pair)
{
	((struct replay *)machine)->key = exg_trace_key(request);
	const struct event *event = next_event(machine, "load", 0, true);

	if (event)
		*pair = (struct exg_run_pair){.passes = {event->fields[1], event->fields[2]},
		                              .repeats = (uint64_t)event->fields[3],
		                              .rough_cycles = event->fields[4],
		                              .most_overhead = event->fields[5],
		                              .includes_loop = event->fields[6] != 0,
		                              .counted = ((struct replay *)machine)->counts};
	return event;
}

/* A run belongs to the load before it, whose sizes the others of that code share. */
static bool run(struct exg_machine *machine, enum exg_length length, struct exg_run_time *time)
{
	struct replay *replay = (struct replay *)machine;
	const struct event *event =
		next_event(machine, length == EXG_LONG ? "long" : "short", 0, true);

	if (!event)
		return false;
	*time = (struct exg_run_time){event->fields[0], event->fields[0], event->fields[2]};
	if (replay->void_runs > 0) {
		replay->void_runs--;
		time->counted = NAN;
	}
	return true;
}

static double probe(struct exg_machine *machine, enum exg_probe_code code, unsigned units)
{
	/* The brief stream that only warms the caches is not in older traces, and is not read. */
	if (code < EXG_PROBE_ADDS && units == EXG_SLOT_UNITS)
		return 1;
	const struct event *event = next_event(machine, exg_probe_names[code], units, false);

	CHECK(event != NULL);
	return event ? event->fields[1] : INFINITY;
}

static void move(struct exg_machine *machine)
{
	(void)machine;
}

static double now(struct exg_machine *machine)
{
	return ((struct replay *)machine)->now;
}

static struct replay read_trace(const char *name)
{
	struct replay replay = {.machine = {load, run, probe, move, now, "not in the trace"}};
	char line[256];
	uint32_t key = 0;
	double before = 0;

	snprintf(line, sizeof line, "tests/traces/%s/%s", host->name, name);
	FILE *file = fopen(line, "r");

	if (!file) {
		printf("Bail out! no %s; run this from the top of the tree\n", line);
		exit(1);
	}
	while (fgets(line, sizeof line, file)) {
		struct event *event = EXG_PUSH(&replay);
		char *rest = line;
		double at = strtod(strsep(&rest, " "), NULL) / 1e6;

		snprintf(event->kind, sizeof event->kind, "%s", strsep(&rest, " \n"));
		for (size_t i = 0; rest && i < EXG_COUNT(event->fields); i++)
			event->fields[i] = strtod(strsep(&rest, " "), NULL);
		if (exg_equal(event->kind, "load"))
			key = (uint32_t)event->fields[0];
		event->key = key;
		/* A gap before a probe is where waiting was cut from the trace. */
		event->seconds =
			strchr("lsv", *event->kind) ? at - before : fmin(at - before, 1e-5);
		before = at;
	}
	fclose(file);
	return replay;
}

struct outcome {
	struct exg_result result;
	double seconds;
};

static struct outcome measure(struct replay replay, const char *hex, unsigned count, uint32_t uses,
                              struct exg_timer_settings settings)
{
	struct exg_job job = {.mode = EXG_INVERSE_THROUGHPUT,
	                      .count = count,
	                      .instructions = count,
	                      .setup.uses = uses};
	struct exg_row_progress progress = {0};
	struct exg_timer timer;
	struct exg_cycle_meter meter = {.timer = &timer};
	struct outcome outcome;

	if (!settings.width.cpu)
		settings.width =
			(struct exg_width_claim){host->name, .listed = host->profile.width};
	exg_buffer_add_from_hex(&job.body.bytes, hex, strlen(hex));
	exg_timer_start(&timer, &replay.machine, &host->profile, settings);
	do {
		exg_row_begin_attempt(&meter, &progress, &outcome.result);
		exg_row_time(&meter, &job, &progress, &outcome.result);
	} while (!exg_row_end_attempt(&meter, &job, &progress, &outcome.result));
	outcome.seconds = exg_timer_now(&timer);
	exg_cycle_meter_free(&meter);
	exg_job_free(&job);
	free(replay.items);
	return outcome;
}

#define WAITING(seconds) ((struct exg_timer_settings){.wait = (seconds)})

static void a_quiet_core_gives_the_value_without_waiting(void)
{
	struct outcome patient = measure(read_trace("quiet"), IMUL, 1, 0, WAITING(10));

	CHECK(patient.result.outcome == EXG_OUTCOME_OK && !*patient.result.note);
	CHECK_NEAR(patient.result.value, 3, 0.02);
	CHECK(patient.result.spread < 0.05 && patient.seconds < 0.003);
}

static void a_busy_sibling_is_sat_out(void)
{
	struct outcome patient = measure(read_trace("busy-sibling"), ADDS, 8, 0, WAITING(10));

	CHECK(patient.result.outcome == EXG_OUTCOME_OK);
	CHECK_NEAR(patient.result.value, 0.25, 0.005);
}

static void a_sibling_that_outlasts_the_wait_makes_the_row_noisy(void)
{
	struct outcome hasty = measure(read_trace("shared-throughout"), ADDS, 8, 0, WAITING(0));
	struct outcome patient = measure(read_trace("shared-throughout"), ADDS, 8, 0, WAITING(0.1));

	CHECK(hasty.result.outcome == EXG_OUTCOME_SHARED && hasty.result.value > 0.27);
	CHECK(patient.result.outcome == EXG_OUTCOME_SHARED);
	CHECK(hasty.seconds < 0.01 && patient.seconds > 0.1 && patient.seconds < 0.12);
}

static void an_unlisted_core_that_is_shared_throughout_is_not_taken_for_quiet(void)
{
	struct replay replay = read_trace("shared-throughout");
	struct exg_timer_settings settings = {{"future", .narrowest = 4}, .wait = 0.1};

	CHECK(measure(replay, ADDS, 8, 0, settings).result.outcome == EXG_OUTCOME_SHARED);
}

static void a_width_that_the_core_never_reaches_is_named_in_the_row(void)
{
	struct exg_timer_settings settings = {{"it", .given = 2 * host->profile.width},
	                                      .wait = 0.01};
	struct exg_result result = measure(read_trace("quiet"), IMUL, 1, 0, settings).result;
	const char *advice = strstr(result.reason, "give --width ");

	CHECK(result.outcome == EXG_OUTCOME_SHARED && advice);
	CHECK_NEAR(advice ? strtod(strrchr(advice, ' '), NULL) : 0, host->profile.width, 0.11);
}

static void a_step_in_frequency_leaves_the_value(void)
{
	struct exg_result result =
		measure(read_trace("frequency-step"), WIDE_MULTIPLIES, 4, EXG_USES_ZMM, WAITING(10))
			.result;

	CHECK(result.outcome == EXG_OUTCOME_OK);
	CHECK_NEAR(result.value, 0.5, 0.01);
}

static void dense_code_is_timed_once_the_core_lets_it_run(void)
{
	struct exg_result result =
		measure(read_trace("throttled"), DENSE, 6, EXG_USES_YMM, WAITING(10)).result;

	CHECK(result.outcome == EXG_OUTCOME_OK);
	CHECK_NEAR(6 * result.value, 1, 0.07);
}

static void descheduled_passes_never_count(void)
{
	struct replay always = read_trace("descheduled");
	struct exg_result result =
		measure(read_trace("descheduled"), SLOW_PASS, 1, 0, WAITING(10)).result;

	CHECK_TEXT(result.reason, "");
	CHECK(result.outcome == EXG_OUTCOME_OK);
	CHECK_NEAR(result.value, 1.2e6, 0.03 * 1.2e6);
	/* Had every run lost its core for as long, the samples would have agreed. */
	for (struct event *event = always.items; event < always.items + always.count; event++)
		if (exg_equal(event->kind, "long") || exg_equal(event->kind, "short")) {
			event->fields[0] *= 3 * (1 - event->fields[2]);
			event->fields[2] = 2.0 / 3;
		}
	result = measure(always, SLOW_PASS, 1, 0, WAITING(1)).result;
	CHECK(result.outcome == EXG_OUTCOME_SHARED && strstr(result.reason, "interrupting"));
}

/* No trace is from a machine with counters; here the ticks stand in for their counts. */
static void void_counts_are_left_out_and_never_become_zero(void)
{
	struct replay some = read_trace("quiet"), all = read_trace("quiet");

	some.counts = all.counts = true;
	some.void_runs = 5;
	all.void_runs = UINT32_MAX;
	struct exg_result valid = measure(some, IMUL, 1, 0, WAITING(10)).result;
	struct exg_result none = measure(all, IMUL, 1, 0, WAITING(10)).result;

	CHECK(valid.outcome == EXG_OUTCOME_OK && valid.value > 2 && valid.value < 4);
	CHECK(none.outcome == EXG_OUTCOME_ERROR && exg_starts_with(none.reason, "counters:"));
}

int main(void)
{
	for (host = hosts; host < hosts + EXG_COUNT(hosts); host++) {
		printf("# %s\n", host->name);
		RUN(a_quiet_core_gives_the_value_without_waiting);
		RUN(a_width_that_the_core_never_reaches_is_named_in_the_row);
		RUN(descheduled_passes_never_count);
		RUN(void_counts_are_left_out_and_never_become_zero);
	}
	/* These disturbances were met on one host only. */
	host = &hosts[0];
	RUN(a_busy_sibling_is_sat_out);
	RUN(a_sibling_that_outlasts_the_wait_makes_the_row_noisy);
	RUN(an_unlisted_core_that_is_shared_throughout_is_not_taken_for_quiet);
	RUN(a_step_in_frequency_leaves_the_value);
	host = &hosts[1];
	RUN(dense_code_is_timed_once_the_core_lets_it_run);
	return finish();
}
