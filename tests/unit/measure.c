/* What exg-run decides, on made-up readings: no code is run here. */
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"
#include "exec/host.h"
#include "measure/row.h"
#include "measure/samples.h"
#include "run/run.h"

/* A sample of 1,500 passes more in the long run, with all of its error in that run. */
static struct exg_timed_sample sample_of(double value)
{
	return (struct exg_timed_sample){value, {3000 + 1500 * value, 3000}};
}

static struct exg_samples samples_of(const double *values, size_t count)
{
	struct exg_samples samples = {.clock_step = 15};

	for (size_t i = 0; i < count; i++)
		exg_samples_add(&samples, sample_of(values[i]));
	return samples;
}

#define SAMPLES(...)                                                                               \
	samples_of((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

static void sampling_stops_when_samples_agree(void)
{
	struct exg_samples two = SAMPLES(3, 3), three = SAMPLES(3, 3.01, 3), odd = SAMPLES(3, 9, 3);

	CHECK(!exg_samples_suffice(&two) && !exg_samples_summarize(&two).settled);
	CHECK(exg_samples_suffice(&three));
	CHECK(!exg_samples_suffice(&odd));
}

static void stalls_in_most_samples_widen_the_spread_and_leave_the_value(void)
{
	struct exg_samples samples = SAMPLES(3.1, 3, 3.1, 3.2, 3, 3.1, 3);

	CHECK_NEAR(exg_samples_summarize(&samples).value, 3, 1e-9);
	CHECK_NEAR(exg_samples_summarize(&samples).spread, 0.1, 1e-9);
}

static void scattered_samples_do_not_settle(void)
{
	struct exg_samples samples = SAMPLES(1.3, 2, 1.5, 1.9, 1.4, 1.8, 1.6, 1.7, 1.35);
	struct exg_sample_summary estimate = exg_samples_summarize(&samples);

	CHECK(!estimate.settled);
	CHECK_NEAR(estimate.value, 1.6, 0.01);
	CHECK_NEAR(estimate.spread, 0.2, 0.01);
}

/* An interrupt in the long loop raises a sample, and one in the short loop lowers it. */
static void a_few_outliers_never_move_the_value(void)
{
	uint64_t seed = 1;

	for (int trial = 0; trial < 1000; trial++) {
		struct exg_samples samples = {.clock_step = 15};
		size_t count = 5 + random_below(&seed, EXG_MOST_SAMPLES - 4);

		for (size_t i = 0; i < count; i++)
			exg_samples_add(
				&samples,
				sample_of(i < (count - 1) / 4
			                          ? (double)random_below(&seed, 100) - 50
			                          : 3.99 + (double)random_below(&seed, 21) / 1000));
		CHECK_NEAR(exg_samples_summarize(&samples).value, 4, 0.0101);
		CHECK(exg_samples_summarize(&samples).settled);
	}
}

static struct exg_result attempt(double value)
{
	return (struct exg_result){.value = value, .spread = value / 200};
}

static struct exg_result with_outcome(struct exg_result result, enum exg_outcome outcome)
{
	result.outcome = outcome;
	return result;
}

static unsigned fewest = 2;

/* How many attempts it took; the last one given is repeated for as long as needed. */
static size_t decide(const struct exg_result *results, size_t count, struct exg_result *decision)
{
	struct exg_attempts attempts = {0};
	size_t used = 0;

	do
		*decision = results[used < count ? used : count - 1];
	while (++used < 100 &&
	       !exg_attempts_add(&attempts,
	                         (struct exg_attempt_rules){fewest, EXG_MOST_SPOILT_ATTEMPTS},
	                         decision));
	return used;
}

#define DECIDE(decision, ...)                                                                      \
	decide((struct exg_result[]){__VA_ARGS__},                                                 \
	       sizeof((struct exg_result[]){__VA_ARGS__}) / sizeof(struct exg_result), decision)

static void two_attempts_confirm_a_value(void)
{
	struct exg_result decision;

	CHECK(DECIDE(&decision, attempt(2.99), attempt(3.01)) == 2);
	CHECK(decision.outcome == EXG_OUTCOME_OK);
	CHECK_NEAR(decision.value, 3, 1e-9);
	fewest = 5;
	CHECK(DECIDE(&decision, attempt(3)) == 5);
	fewest = 2;
	CHECK(DECIDE(&decision, with_outcome(attempt(3), EXG_OUTCOME_UNSETTLED)) == 3);
}

static void a_lone_attempt_is_outvoted_from_either_side(void)
{
	struct exg_result decision;

	DECIDE(&decision, attempt(0.67), attempt(0.5));
	CHECK(decision.outcome == EXG_OUTCOME_OK && decision.value == 0.5 &&
	      decision.spread < 0.01);
	DECIDE(&decision, attempt(0.4), attempt(0.5));
	CHECK(decision.outcome == EXG_OUTCOME_OK && decision.value == 0.5 &&
	      decision.spread < 0.01);
}

static void of_two_speeds_the_lower_is_the_value(void)
{
	struct exg_result decision;

	DECIDE(&decision, attempt(6), attempt(5), attempt(6), attempt(5), attempt(6));
	CHECK(decision.outcome == EXG_OUTCOME_OK && decision.value == 5);
	CHECK_NEAR(decision.spread, 1, 1e-9);
	CHECK_TEXT(decision.note, "two speeds: 6.00 in some attempts");
	CHECK(decision.range[0] == 5 && decision.range[1] == 6);
	DECIDE(&decision, attempt(900), attempt(100), attempt(900), attempt(100), attempt(900));
	CHECK_TEXT(decision.reason, "unsettled: attempts gave 100.00 to 900.00");
	DECIDE(&decision, attempt(31), attempt(27), attempt(27), attempt(27), attempt(31),
	       attempt(27));
	CHECK(decision.value == 27 && decision.spread == 4);
	DECIDE(&decision, attempt(9), attempt(5), attempt(9), attempt(5), attempt(9));
	CHECK(decision.outcome == EXG_OUTCOME_UNSETTLED);
	CHECK_TEXT(decision.reason, "unsettled: attempts gave 5.00 to 9.00");
}

static void a_shared_core_never_gives_ok(void)
{
	struct exg_result decision, low = with_outcome(attempt(0.4), EXG_OUTCOME_SHARED),
				    high = with_outcome(attempt(0.5), EXG_OUTCOME_SHARED);

	CHECK(DECIDE(&decision, high, low, high) == EXG_MOST_SPOILT_ATTEMPTS);
	CHECK(decision.outcome == EXG_OUTCOME_SHARED && decision.value == 0.4);
	DECIDE(&decision, attempt(0.25), high);
	CHECK(decision.outcome == EXG_OUTCOME_SHARED && decision.value == 0.25);
	CHECK(DECIDE(&decision, high, high, attempt(0.25)) == 4);
	CHECK(decision.outcome == EXG_OUTCOME_OK && decision.value == 0.25);
}

static void inferred_ports_must_agree(void)
{
	struct exg_result decision, one = attempt(1), other;

	one.inferred = true;
	other = one;
	strcpy(one.ports, "FP0=1");
	strcpy(other.ports, "FP1=1");
	CHECK(DECIDE(&decision, one) == 1);
	CHECK(DECIDE(&decision, with_outcome(one, EXG_OUTCOME_UNSETTLED)) == EXG_MOST_ATTEMPTS);
	CHECK(decision.outcome == EXG_OUTCOME_UNSETTLED);
	one.borderline = other.borderline = true;
	CHECK(DECIDE(&decision, other, one) == 6);
	CHECK_TEXT(decision.ports, "FP0=1");
	DECIDE(&decision, one, other, one, other, one, other, one, other, one, other);
	CHECK_TEXT(decision.reason, "unsettled: attempts gave different ports");
}

static void a_higher_upper_bound_does_not_outvote_a_confirmed_count(void)
{
	struct exg_result decision, one = attempt(1), two = attempt(2);

	one.inferred = one.borderline = two.inferred = two.borderline = true;
	DECIDE(&decision, two, one, two, one, two, one, two, one, two, one);
	CHECK(decision.outcome == EXG_OUTCOME_UNSETTLED);
	two.upper = true;
	DECIDE(&decision, two, one, two, one, two, one, two, one, two, one);
	CHECK(decision.outcome == EXG_OUTCOME_OK && decision.value == 1 && !decision.upper);
	DECIDE(&decision, one, two);
	CHECK(decision.outcome == EXG_OUTCOME_OK && decision.value == 2 && decision.upper);
	one.value = 2;
	two.spread = 0.5;
	DECIDE(&decision, two, one, two);
	CHECK(decision.value == 2 && !decision.upper && decision.spread == 0);
}

static void any_attempts_end_in_a_decision_among_them(void)
{
	uint64_t seed = 2;

	for (int trial = 0; trial < 2000; trial++) {
		struct exg_result results[EXG_MOST_ATTEMPTS + EXG_MOST_SPOILT_ATTEMPTS], decision;
		size_t near = 0;

		for (size_t i = 0; i < EXG_COUNT(results); i++)
			results[i] = with_outcome(attempt(1 + (double)random_below(&seed, 6) / 10),
			                          (enum exg_outcome)random_below(&seed, 3));
		size_t used = decide(results, EXG_COUNT(results), &decision);

		if (!CHECK(used < EXG_COUNT(results)))
			return;
		for (size_t i = 0; i < used; i++)
			near += results[i].outcome != EXG_OUTCOME_SHARED &&
			        fabs(results[i].value - decision.value) < 0.01;
		CHECK(decision.outcome != EXG_OUTCOME_OK || near >= 2);
		CHECK((decision.outcome == EXG_OUTCOME_OK) == !*decision.reason);
	}
}

static struct exg_helper_cost cost_of(bool unit, unsigned links, double cycles)
{
	struct exg_helper_cost cost = {0};

	exg_helper_cost_add(&cost,
	                    &(struct exg_helper_loop){.unit = unit, .links = links, .times = 2},
	                    &(struct exg_timing){.cycles = cycles, .spread = 0.01});
	return cost;
}

static void helpers_cost_what_their_loops_show(void)
{
	CHECK(cost_of(false, 2, 6.05).cycles == 6.05 && cost_of(false, 2, 6.05).spread > 0);
	CHECK(cost_of(false, 2, 3).cycles == 3 && cost_of(false, 2, 3).spread > 0);
	CHECK(cost_of(false, 1, 0.17).cycles == 0);
	CHECK(cost_of(true, 2, 2.01).cycles == 2 && !cost_of(true, 2, 2.01).uncertain);
	CHECK(cost_of(true, 2, 7).cycles == 2 && cost_of(true, 2, 7).uncertain);
}

/* Shows a core that rate for so many seconds. Returns the verdict on the last reading. */
static bool holds_rate(struct exg_width *width, double rate, double from, double seconds)
{
	enum { READINGS = 20 * EXG_WINDOW_READINGS };
	struct exg_rate reading = {rate, 1};

	for (int i = 0; i < READINGS; i++)
		exg_width_observe(width, reading, from + seconds * i / READINGS);
	return exg_width_observe(width, reading, from + seconds);
}

#define WIDTH(cpu, listed, given) exg_width_start((struct exg_width_claim){cpu, listed, given, 4})

static const char *said(bool (*say)(const struct exg_width *, struct exg_buffer *),
                        const struct exg_width *width)
{
	static struct exg_buffer text;

	exg_buffer_clear(&text);
	CHECK(say(width, &text) == (text.length > 0));
	return exg_buffer_text(&text);
}

static void a_listed_core_shared_all_along_is_never_quiet(void)
{
	struct exg_width width = WIDTH("znver3", 6, 0);

	CHECK(!holds_rate(&width, 5, 0, 100));
	CHECK(holds_rate(&width, 5.95, 100, 1));
	CHECK_TEXT(said(exg_width_remark, &width), "");
}

static void a_width_listed_too_high_is_noticed_and_can_be_overruled(void)
{
	struct exg_width half = WIDTH("znver5", 8, 0), near = half, given = WIDTH("znver5", 8, 4);

	CHECK(!holds_rate(&half, 3.99, 0, 100));
	CHECK(strstr(said(exg_width_doubt, &half), "znver5 is listed at 8") &&
	      strstr(said(exg_width_doubt, &half), "--width 4"));
	CHECK(!holds_rate(&near, 7.4, 0, 0.5) && holds_rate(&near, 7.4, 0.5, 1));
	CHECK(strstr(said(exg_width_remark, &near), "7.4 (znver5 is listed at 8"));
	CHECK(holds_rate(&given, 3.99, 0, 0.001) && !*said(exg_width_remark, &given));
}

static void a_width_listed_too_low_is_raised(void)
{
	struct exg_width width = WIDTH("skylake", 4, 0);

	CHECK(holds_rate(&width, 6, 0, 0.2) && !holds_rate(&width, 4, 1, 10));
	CHECK(strstr(said(exg_width_remark, &width), "skylake is listed at 4"));
}

static void an_unlisted_core_is_held_to_its_best_whole_rate_and_says_so(void)
{
	struct exg_width width = WIDTH("future", 0, 0);

	CHECK(!holds_rate(&width, 3, 0, 2) && !holds_rate(&width, 4.4, 2, 2));
	CHECK(strstr(said(exg_width_doubt, &width), "future is not listed"));
	CHECK(holds_rate(&width, 5, 4, 1) && holds_rate(&width, 10, 5, 1));
	CHECK(!holds_rate(&width, 5, 6, 10));
	CHECK(strstr(said(exg_width_remark, &width), "future is not listed"));
}

static const char *printed(const struct exg_probe *probe)
{
	static char text[2048];
	FILE *out = fmemopen(text, sizeof text, "w");

	exg_probe_print(probe, out);
	fclose(out);
	return text;
}

static void the_probe_advises_a_busy_hybrid_machine_and_names_a_fault(void)
{
	struct exg_probe probe = {.cpu = "alderlake",
	                          .has_counters = true,
	                          .uses_counters = true,
	                          .siblings = "2-3",
	                          .core = EXG_CORE_EFFICIENCY,
	                          .performance_cpus = "0-7",
	                          .quiet_share = 0.25,
	                          .width = WIDTH("alderlake", 6, 0)};

	CHECK(!strstr(printed(&probe), "of readings") &&
	      !strstr(printed(&probe), "stop other work"));
	probe.width.reached = true;
	probe.profile = (struct exg_profile){.complete = true, .fault = "its loops ran 4.65"};
	const char *text = printed(&probe);

	CHECK(strstr(text, "CPUs 2-3 share this core") && strstr(text, "75 % of readings"));
	CHECK(strstr(text, "--pin one of CPUs 0-7") && strstr(text, "stop other work"));
	CHECK(strstr(text, "its loops ran 4.65") && !strstr(text, "--method clock"));
}

static void sibling_threads_are_one_core(void)
{
	static const char *const lists[] = {"0,2", "1,3", "0,2", "1,3", "4-5", "4-5"};
	char root[] = "/tmp/exg-cores-XXXXXX", paths[EXG_COUNT(lists)][3][96];
	struct exg_cores cores = {0};

	CHECK(mkdtemp(root));
	for (unsigned cpu = 0; cpu < EXG_COUNT(lists); cpu++) {
		char (*path)[96] = paths[cpu];

		snprintf(path[0], sizeof *path, "%s/cpu%u", root, cpu);
		snprintf(path[1], sizeof *path, "%s/cpu%u/topology", root, cpu);
		snprintf(path[2], sizeof *path, "%s/cpu%u/topology/thread_siblings_list", root,
		         cpu);
		FILE *file =
			mkdir(path[0], 0700) || mkdir(path[1], 0700) ? NULL : fopen(path[2], "w");

		CHECK(file && fputs(lists[cpu], file) >= 0 && fclose(file) == 0);
	}
	for (unsigned cpu = 1; cpu < 7; cpu++)
		*EXG_PUSH(&cores) = cpu;
	exg_cores_drop_siblings(&cores, root);
	CHECK(cores.count == 4 && memcmp(cores.items, (unsigned[]){1, 2, 4, 6}, 16) == 0);

	struct exg_cores share = exg_cores_share(&cores, 1, 2);

	CHECK(share.count == 2 && share.items[0] == 2 && share.items[1] == 6);
	for (size_t i = 3 * EXG_COUNT(lists); i-- > 0;)
		remove(paths[i / 3][i % 3]);
	remove(root);
	exg_cores_free(&cores);
	exg_cores_free(&share);
}

int main(void)
{
	RUN(sampling_stops_when_samples_agree);
	RUN(stalls_in_most_samples_widen_the_spread_and_leave_the_value);
	RUN(scattered_samples_do_not_settle);
	RUN(a_few_outliers_never_move_the_value);
	RUN(two_attempts_confirm_a_value);
	RUN(a_lone_attempt_is_outvoted_from_either_side);
	RUN(of_two_speeds_the_lower_is_the_value);
	RUN(a_shared_core_never_gives_ok);
	RUN(inferred_ports_must_agree);
	RUN(a_higher_upper_bound_does_not_outvote_a_confirmed_count);
	RUN(any_attempts_end_in_a_decision_among_them);
	RUN(helpers_cost_what_their_loops_show);
	RUN(a_listed_core_shared_all_along_is_never_quiet);
	RUN(a_width_listed_too_high_is_noticed_and_can_be_overruled);
	RUN(a_width_listed_too_low_is_raised);
	RUN(an_unlisted_core_is_held_to_its_best_whole_rate_and_says_so);
	RUN(the_probe_advises_a_busy_hybrid_machine_and_names_a_fault);
	RUN(sibling_threads_are_one_core);
	return finish();
}
