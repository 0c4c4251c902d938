/* Whole sweeps, calibration included, on simulated cores. No code is run here. */

#include "calibrate/calibrate.h"
#include "check.h"
#include "measure/row.h"

enum { SPELLS = 6, OPEN_ROWS = 8, HARNESS_CYCLES = 40 };

#define TICKS_PER_SECOND 2.5e9

struct spell {
	double from, to, factor; /* seconds, and by how much it slows */
};

/* A zeroed one, given a width, is ideal. */
struct core {
	struct exg_machine machine;
	double width, clock_step, cold_cycles;
	bool fuses_nops;
	double second_stores;  /* that it makes in a cycle, beside the first */
	double short_nop_loss; /* share of the width, for NOPs of three bytes */
	double padding_stall;  /* share that NOPs in a chain add to its short run alone */
	double stream_loss[EXG_STREAM_SHAPES]; /* share of the width */
	double shape_loss;                     /* of loops that are longer than `good_bytes` */
	size_t good_bytes;
	double chain_loss; /* of every chain in the harness */
	struct spell siblings[SPELLS], slow_chains[SPELLS], frequencies[SPELLS],
		slow_stores[SPELLS];

	double now, chain, slots, passes[2];
	bool cold, stores, padded;
};

static double factor_of(const struct spell *spells, double now)
{
	for (int i = 0; i < SPELLS; i++)
		if (now >= spells[i].from && now < spells[i].to)
			return spells[i].factor;
	return 1;
}

static double spend(struct core *core, double cycles)
{
	double step = fmax(core->clock_step, 1),
	       before = floor(core->now * TICKS_PER_SECOND / step);

	core->now += (cycles + HARNESS_CYCLES) * factor_of(core->frequencies, core->now) / 3e9;
	double ticks = floor((floor(core->now * TICKS_PER_SECOND / step) - before) * step);

	core->now += 1.7e-8;
	return ticks;
}

/* The instructions that a simulated core knows. 0xf1 is a chain's link with its latency. */
static bool load(struct exg_machine *machine, const struct exg_loop_request *request,
                 struct exg_run_pair *pair)
{
	struct core *core = (struct core *)machine;
	const uint8_t *at = (const uint8_t *)request->body->bytes.data;
	const uint8_t *end = at + request->body->bytes.length;

	for (core->chain = core->slots = 0; at < end;) {
		bool is_nop = at[0] == 0x0f || at[0] == 0x66;

		core->slots += is_nop && core->fuses_nops ? 0.5 : 1;
		core->slots += at[0] == 0x0f && !at[2] ? core->short_nop_loss : 0;
		core->padded = is_nop && core->chain > 0;
		core->chain += at[0] == 0xf1 ? at[1] : at[0] == 0x48 && at[1] == 0x01;
		at += at[0] == 0x66 ? 6 : is_nop && at[2] ? 4 : 3;
	}
	if (request->shape.bytes > core->good_bytes)
		core->slots /= 1 - core->shape_loss;
	double cycles = fmax(core->chain, core->slots / core->width);
	double passes = ceil((double)request->least_cycles / cycles / 2);

	*pair = (struct exg_run_pair){{3 * passes, passes}, 1, cycles, .most_overhead = NAN};
	memcpy(core->passes, pair->passes, sizeof core->passes);
	core->stores = request->touches_memory;
	core->now += 15e-6;
	return core->cold = true;
}

static bool run(struct exg_machine *machine, enum exg_length length, struct exg_run_time *time)
{
	struct core *core = (struct core *)machine;
	double cycles = fmax(core->chain / (1 - core->chain_loss),
	                     core->slots / core->width * factor_of(core->siblings, core->now));

	if (core->padded && length == EXG_SHORT)
		cycles *= 1 + core->padding_stall;
	if (core->stores)
		cycles *= factor_of(core->slow_stores, core->now);
	*time = (struct exg_run_time){.ticks = spend(core, cycles * core->passes[length])};
	return core->cold = true;
}

static double probe(struct exg_machine *machine, enum exg_probe_code code, unsigned units)
{
	struct core *core = (struct core *)machine;
	double delay = factor_of(core->slow_chains, core->now) - 1;

	/* Beside a sibling, each link is delayed. If both chains and the stream were slowed alike,
	 * that would be a change of frequency, to any observer. */
	if (code == EXG_PROBE_ADDS)
		return spend(core, units * (1 + (factor_of(core->siblings, core->now) > 1 ? 3 : 1) *
		                                        delay));
	if (code == EXG_PROBE_MULTIPLIES)
		return spend(core, 3 * units * (1 + delay));
	if (code == EXG_PROBE_STORES)
		return spend(core, 8 * units / (1 + core->second_stores) *
		                           factor_of(core->slow_stores, core->now));
	if (code > EXG_PROBE_ADDS)
		return spend(core, units);
	double rate =
		core->width * (1 - core->stream_loss[code]) / factor_of(core->siblings, core->now);
	double cold_cycles = core->cold ? core->cold_cycles : 0;

	core->cold = false;
	if (core->fuses_nops && code != (enum exg_probe_code)EXG_STREAM_MOVES)
		rate *= 2;
	return spend(core, units / rate + cold_cycles);
}

/* Within a long spell it takes long, so that a minute is quickly simulated. */
static void move(struct exg_machine *machine)
{
	struct core *core = (struct core *)machine;
	bool is_long = factor_of(core->siblings, core->now - 1) > 1 &&
	               factor_of(core->siblings, core->now + 1) > 1;

	core->now += is_long ? 0.5 : 1e-4;
}

static double now(struct exg_machine *machine)
{
	return ((struct core *)machine)->now;
}

struct sweep {
	unsigned ok, upper, wrong, noisy, skipped;
	double seconds;
	struct exg_error ended;
	struct exg_profile profile;
	struct exg_result last;
};

struct open_row {
	struct exg_job job;
	struct exg_row_progress progress;
	double truth;
	bool open;
};

/* In turn a latency, a throughput that needs the whole width, and a latency through memory. */
static void open_row(struct open_row *row, unsigned number, double width)
{
	bool is_chain = number % 3 != 1;

	exg_job_free(&row->job);
	*row = (struct open_row){.open = true, .truth = is_chain ? 1 + number % 7 : 1 / width};
	row->job.mode = is_chain ? EXG_LATENCY : EXG_INVERSE_THROUGHPUT;
	row->job.count = row->job.instructions = is_chain ? 1 : 8;
	row->job.touches_memory = number % 3 == 2;
	for (unsigned i = 0; i < row->job.count; i++)
		exg_code_add(&row->job.body,
		             (uint8_t[]){0xf1, is_chain ? (uint8_t)row->truth : 0, 0}, 3);
}

static void count(struct sweep *sweep, const struct exg_result *result, double truth)
{
	double error = result->value - truth, allowed = fmax(result->spread, 0.03 * truth);

	sweep->last = *result;
	if (result->outcome == EXG_OUTCOME_SKIPPED)
		sweep->skipped++;
	else if (result->outcome != EXG_OUTCOME_OK)
		sweep->noisy++;
	else if (error < -allowed || (error > allowed && !result->upper))
		sweep->wrong++;
	else
		*(result->upper ? &sweep->upper : &sweep->ok) += 1;
}

/* Takes the rows in turn, as a worker does, with exg-run's default waits. */
static struct sweep sweep_on(struct core core, double listed, unsigned rows)
{
	static struct open_row open[OPEN_ROWS];
	struct exg_waiting waiting = {.is_long_run = rows >= EXG_LONG_RUN_ROWS};
	struct exg_width_claim claim = {"it", listed, .narrowest = core.width < 4 ? 2 : 4};
	struct exg_calibration calibration;
	struct exg_timer timer;
	struct exg_cycle_meter meter = {.timer = &timer};
	struct sweep sweep = {0};
	struct exg_result result;

	core.machine = (struct exg_machine){load, run, probe, move, now, ""};
	exg_calibration_start(&calibration, &timer, &core.machine,
	                      (struct exg_timer_settings){claim, 10, 90, &waiting});
	for (unsigned turn = 0, begun = 0, done = 0; done < rows; turn++) {
		struct open_row *row = &open[turn % OPEN_ROWS];

		if (!row->open && begun < rows)
			open_row(row, begun++, core.width);
		if (!row->open)
			continue;
		exg_calibrate(&calibration);
		exg_row_begin_attempt(&meter, &row->progress, &result);
		exg_row_time(&meter, &row->job, &row->progress, &result);
		row->open = !exg_row_end_attempt(&meter, &row->job, &row->progress, &result);
		if (exg_timer_gives_up(&timer, &sweep.ended))
			break;
		if (!row->open) {
			count(&sweep, &result, row->truth);
			done++;
		}
	}
	for (size_t i = 0; i < OPEN_ROWS; i++)
		open[i].open = false;
	exg_cycle_meter_free(&meter);
	sweep.seconds = core.now;
	sweep.profile = calibration.profile;
	return sweep;
}

static int pick(uint64_t *seed, int choices)
{
	return (int)random_below(seed, choices);
}

static double between(uint64_t *seed, double low, double high)
{
	return low * pow(high / low, pick(seed, 10001) / 10000.0);
}

static void scatter(uint64_t *seed, struct spell *spells, double from, double longest, double least,
                    double most)
{
	for (int i = pick(seed, SPELLS + 1); i-- > 0;) {
		spells[i].from = from + pick(seed, 1500) / 1e4;
		spells[i].to = spells[i].from + between(seed, 2e-5, longest);
		spells[i].factor = between(seed, least, most);
	}
}

static struct core random_core(uint64_t *seed, bool listed)
{
	static const double steps[] = {1, 2, 24.5, 29.9, 42};
	struct core core = {.width = 2 + pick(seed, 7)};
	/* What an unlisted core shows at first is taken on trust, as its rows say. */
	double from = listed ? 0 : 0.03;

	core.clock_step = steps[pick(seed, EXG_COUNT(steps))];
	core.cold_cycles = pick(seed, 2) * between(seed, 20, 400);
	core.fuses_nops = pick(seed, 5) == 0;
	for (int i = 0; i < EXG_STREAM_SHAPES && !core.fuses_nops; i++)
		core.stream_loss[i] = pick(seed, 2) * between(seed, 0.06, 0.3);
	core.stream_loss[pick(seed, EXG_STREAM_SHAPES)] = 0;
	core.short_nop_loss = core.fuses_nops ? 0 : pick(seed, 2) * between(seed, 0.06, 0.3);
	core.padding_stall = between(seed, 0.01, 0.3);
	core.shape_loss = between(seed, 0.05, 0.3);
	core.good_bytes = 128 << pick(seed, 5);
	scatter(seed, core.siblings, from, 0.1, 1.15, 2);
	scatter(seed, core.slow_chains, from, 0.05, 1.06, 1.3);
	scatter(seed, core.frequencies, 0, 0.1, 0.8, 1.25);
	scatter(seed, core.slow_stores, 0.03, 0.02, 1.2, 2);
	if (pick(seed, 8) == 0) {
		core.siblings[0].from = from + pick(seed, 2) * 0.05;
		core.siblings[0].to = between(seed, 5, 65);
		core.siblings[0].factor = between(seed, 1.15, 2);
	}
	core.second_stores = pick(seed, 2);
	return core;
}

/* SWEEPS in the environment asks for more of them. */
static void no_sweep_has_a_wrong_value_and_each_recovers(void)
{
	const char *wanted = getenv("SWEEPS");

	for (uint64_t number = 1; number <= (wanted ? strtoull(wanted, NULL, 10) : 30); number++) {
		uint64_t seed = number * 7919;
		bool listed = number % 3;
		struct core core = random_core(&seed, listed);
		struct sweep sweep = sweep_on(core, listed ? core.width : 0, EXG_LONG_RUN_ROWS);

		if (!CHECK(sweep.wrong == 0 && sweep.ok >= 0.995 * EXG_LONG_RUN_ROWS))
			printf("# sweep %d, %g wide: %u ok, %u upper, %u wrong, %u noisy, %u "
			       "skipped in "
			       "%.2f s. %s%s\n",
			       (int)number, core.width, sweep.ok, sweep.upper, sweep.wrong,
			       sweep.noisy, sweep.skipped, sweep.seconds, sweep.ended.text,
			       sweep.profile.fault);
	}
}

static void a_busy_minute_costs_a_sweep_time_and_no_rows(void)
{
	for (int late = 0; late < 2; late++) {
		struct core core = {
			.width = 5, .cold_cycles = 150, .siblings = {{0.06 * late, 60, 1.25}}};
		struct sweep sweep = sweep_on(core, 5, 1000);

		CHECK(sweep.ok == 1000 && sweep.seconds > 60 && sweep.seconds < 61);
	}
}

/* A row that stays spoilt for EXG_SPOILT_ROW_SECONDS is given up as noisy. */
static void stores_that_are_slowed_but_stay_above_one_a_cycle_are_waited_out(void)
{
	for (int late = 0; late < 2; late++) {
		struct core core = {
			.width = 6, .second_stores = 1, .slow_stores = {{0.06 * late, 10, 1.3}}};
		struct sweep sweep = sweep_on(core, 6, 1000);

		CHECK(sweep.wrong == 0 && sweep.ok >= 995 && sweep.seconds > 10 &&
		      sweep.seconds < 11);
	}
}

static void a_core_that_never_makes_two_stores_a_cycle_is_held_to_its_best(void)
{
	struct sweep sweep = sweep_on((struct core){.width = 6, .second_stores = 0.5}, 6, 1000);

	CHECK(sweep.wrong == 0 && sweep.ok >= 990 && sweep.seconds < 25);
}

static void a_slow_chain_leaves_the_width(void)
{
	for (int percent = 6; percent <= 20; percent += 14)
		for (int listed = 0; listed <= 5; listed += 5) {
			const double factor = 1 + percent / 100.0;
			struct core core = {.width = 5, .slow_chains = {{0.05, 0.25, factor}}};
			struct sweep sweep = sweep_on(core, listed, 1000);

			CHECK(sweep.ok == 1000 && sweep.profile.width == 5 && sweep.seconds < 1);
		}
}

static void a_core_shared_for_ever_ends_a_sweep_and_makes_a_short_run_noisy(void)
{
	struct core core = {.width = 6, .siblings = {{0.05, INFINITY, 1.5}}};
	struct sweep sweep = sweep_on(core, 6, 70000);

	CHECK(sweep.ok > 100 && sweep.wrong + sweep.noisy == 0 && sweep.seconds < 92);
	CHECK_TEXT(sweep.ended.text,
	           "no quiet core after 90 s (--wait): another thread kept using the core");
	core.siblings[0].from = 0;
	sweep = sweep_on(core, 6, 20);
	CHECK(sweep.noisy == 20 && sweep.seconds < 11 && !*sweep.ended.text);
	CHECK(strstr(sweep.last.reason,
	             "never passed 4.0 instructions a cycle, and it is listed at 6"));
}

static void a_short_run_recovers_after_its_wait_is_spent(void)
{
	struct core core = {.width = 5, .cold_cycles = 150, .siblings = {{0.01, 10.03, 1.5}}};
	struct sweep sweep = sweep_on(core, 5, 999);

	CHECK(sweep.wrong == 0 && sweep.noisy > 0 && sweep.ok > 500);
	CHECK(sweep.last.outcome == EXG_OUTCOME_OK);
}

static void a_width_that_a_sibling_hid_or_the_list_has_too_low_is_raised(void)
{
	struct core hidden = {.width = 8, .siblings = {{0, 0.05, 2}}};
	struct sweep sweep = sweep_on(hidden, 0, 1000);

	CHECK(sweep.profile.width == 8 && sweep.ok > 700 && sweep.noisy == 0);
	CHECK(strstr(sweep.last.note, "best width seen, 8 (it is not listed)"));
	sweep = sweep_on((struct core){.width = 6}, 4, 30);
	CHECK(sweep.ok == 30 && strstr(sweep.last.note, "6 (it is listed at 4)"));
}

static void the_shape_and_the_filler_are_those_that_reach_the_width(void)
{
	struct core ice_lake = {.width = 5,
	                        .stream_loss = {0.04, 0.07, 0, 0.2},
	                        .shape_loss = 0.07,
	                        .good_bytes = 512};
	struct sweep sweep = sweep_on(ice_lake, 5, 30);

	CHECK(sweep.ok == 30 && sweep.profile.stream == EXG_STREAM_LONG_NOPS);
	CHECK(sweep.profile.shape.bytes == 512 && sweep.profile.filler == EXG_FILLER_NOP);
	sweep = sweep_on((struct core){.width = 6, .fuses_nops = true, .clock_step = 25}, 0, 30);
	CHECK(sweep.ok == 30 && sweep.profile.filler == EXG_FILLER_MOVE &&
	      sweep.profile.width == 6);
	CHECK_NEAR(sweep.profile.clock_step, 30, 1);
	sweep = sweep_on((struct core){.width = 8, .short_nop_loss = 0.14}, 8, 30);
	CHECK(sweep.ok == 30 && sweep.profile.filler == EXG_FILLER_LONG_NOP);
	CHECK(sweep.profile.shape.bytes == 1024);
}

static void nops_that_slow_only_the_short_run_lower_no_latency(void)
{
	struct sweep sweep = sweep_on((struct core){.width = 8, .padding_stall = 0.25}, 8, 28);

	CHECK(sweep.ok == 28 && sweep.last.value > 2 && sweep.last.unpadded == 0);
}

static void known_code_that_cannot_be_timed_is_named_and_the_rest_is_given(void)
{
	struct core core = {
		.width = 5, .stream_loss = {0.07, 0.07, 0.07, 0.07}, .shape_loss = 0.07};
	struct sweep sweep = sweep_on(core, 5, 30);

	CHECK(sweep.ok == 20 && sweep.upper == 10);
	CHECK_TEXT(sweep.profile.fault, "exg cannot time known code here: its loops ran 4.65 "
	                                "instructions a cycle, not 5");
	sweep = sweep_on((struct core){.width = 4, .chain_loss = 0.1}, 4, 30);
	CHECK(sweep.skipped == 30 && exg_starts_with(sweep.last.reason, "uncalibrated: "));
}

int main(void)
{
	RUN(no_sweep_has_a_wrong_value_and_each_recovers);
	RUN(a_busy_minute_costs_a_sweep_time_and_no_rows);
	RUN(stores_that_are_slowed_but_stay_above_one_a_cycle_are_waited_out);
	RUN(a_core_that_never_makes_two_stores_a_cycle_is_held_to_its_best);
	RUN(a_slow_chain_leaves_the_width);
	RUN(a_core_shared_for_ever_ends_a_sweep_and_makes_a_short_run_noisy);
	RUN(a_short_run_recovers_after_its_wait_is_spent);
	RUN(a_width_that_a_sibling_hid_or_the_list_has_too_low_is_raised);
	RUN(the_shape_and_the_filler_are_those_that_reach_the_width);
	RUN(nops_that_slow_only_the_short_run_lower_no_latency);
	RUN(known_code_that_cannot_be_timed_is_named_and_the_rest_is_given);
	return finish();
}
