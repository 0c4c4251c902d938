/* infer.c: takes a row through its slots, its ports and its holds. */
#include "ports/mix.h"

#include <limits.h>

#define VECTOR_FILES                                                                               \
	(EXG_USES_X87 | EXG_USES_MMX | EXG_USES_XMM | EXG_USES_YMM | EXG_USES_ZMM | EXG_USES_MASK)

struct exg_inference {
	struct exg_mixer mixer;
	enum exg_port_layout layout;
	double profile_width; /* when the rest was learnt */
	const struct exg_family *family;
	struct exg_discovery discovery;
	struct exg_dispatch dispatch;
	struct exg_unit_check checks[EXG_MOST_UNITS];
	struct exg_tested_body tested;
	int pressures[EXG_MOST_UNITS][EXG_MOST_BLOCKERS]; /* of that body */
};

struct found_ports {
	struct exg_buffer ports, doubts;
	double busiest;  /* cycles that the busiest set needs for each instruction under test */
	bool incomplete; /* some µop may be on ports that no stream blocks */
};

struct exg_inference *exg_inference_new(enum exg_port_layout layout, exg_time_code *time,
                                        void *context)
{
	struct exg_inference *inference = exg_alloc(1, sizeof *inference);

	inference->mixer = (struct exg_mixer){.time = time, .context = context};
	inference->layout = layout;
	inference->family = &exg_families[layout];
	return inference;
}

void exg_inference_free(struct exg_inference *inference)
{
	exg_code_free(&inference->mixer.mix);
	exg_tested_body_free(&inference->tested);
	free(inference);
}

static bool may_use(const struct exg_job *job, const struct exg_unit *unit)
{
	uint32_t uses = job->setup.uses;

	switch (unit->kind) {
	case EXG_UNIT_VECTOR:
		return uses & VECTOR_FILES;
	case EXG_UNIT_INTEGER:
		/* The general registers of a vector instruction in memory form are its address. */
		return !(uses & VECTOR_FILES) ||
		       (uses & EXG_USES_GENERAL &&
		        (job->setup.hand_written || !job->touches_memory));
	case EXG_UNIT_MEMORY:
		return job->touches_memory;
	case EXG_UNIT_SHARED:
		return !(uses & EXG_USES_ZMM);
	case EXG_UNIT_SHARED_512:
		return uses & EXG_USES_ZMM;
	}
	return false;
}

static unsigned tested_instructions(const struct exg_job *job)
{
	return job->instructions > job->breakers ? job->instructions - job->breakers : 1;
}

static bool is_microcoded(const struct exg_family *family, const struct exg_job *job,
                          struct exg_slots slots)
{
	return slots.count * job->count > family->most_decoded * tested_instructions(job);
}

/* A slot holds at most one µop for each unit, and without microcode an instruction loads and
 * stores once. A cost above that comes from µops that the core binds to a port early. */
static int most_uops(const struct exg_family *family, const struct exg_job *job,
                     struct exg_slots slots, const struct exg_unit *unit)
{
	if (unit->kind == EXG_UNIT_MEMORY && !is_microcoded(family, job, slots))
		return (int)((tested_instructions(job) + job->count - 1) / job->count) *
		       (unit->addresses_stores && slots.count > 1 && !slots.upper ? 2 : 1);
	bool split = family->splits_512 && job->setup.uses & EXG_USES_ZMM &&
	             unit->kind == EXG_UNIT_VECTOR;

	return (int)slots.count * (split ? 2 : 1);
}

/* While microcode is dispatched, the integer and load streams run dry as if it used all their
 * ports. The vector unit has a queue to live on. */
static bool can_be_pressed(const struct exg_family *family, const struct exg_job *job,
                           struct exg_slots slots, const struct exg_unit *unit)
{
	return !is_microcoded(family, job, slots) ||
	       (unit->kind != EXG_UNIT_INTEGER && unit->kind != EXG_UNIT_MEMORY);
}

/* The least pressure on a set that contains this one. */
static int ceiling_of(const struct exg_unit *unit, const int *pressures, unsigned set)
{
	int least = INT_MAX;

	for (size_t i = 0; i < exg_unit_size(unit); i++) {
		unsigned outer = exg_blocker_set(&unit->blockers[i]);

		if (outer != set && exg_set_is_inside(set, outer) && pressures[i] >= 0 &&
		    pressures[i] < least)
			least = pressures[i];
	}
	return least;
}

/* What delays a set more than the sets around it is not the use of a port. */
static int press_blocker(struct exg_inference *inference, size_t number, size_t blocker,
                         int ceiling, int most)
{
	if (ceiling == 0)
		return 0;
	int pressure =
		exg_pressure(&inference->mixer, &inference->tested, inference->dispatch.width,
	                     &inference->family->units[number]->blockers[blocker],
	                     inference->checks[number].rates[blocker], most);

	pressure = pressure < most ? pressure : most;
	return pressure <= ceiling ? pressure : EXG_UNKNOWN_PRESSURE;
}

/* Widest first, since a wide set that is not needed rules out all those inside it. */
static void press_unit(struct exg_inference *inference, size_t number, int most, int *pressures)
{
	const struct exg_unit *unit = inference->family->units[number];

	for (int ports = CHAR_BIT; ports > 0; ports--) {
		for (size_t i = 0; i < exg_unit_size(unit); i++) {
			unsigned set = exg_blocker_set(&unit->blockers[i]);

			if (__builtin_popcount(set) == ports)
				pressures[i] =
					press_blocker(inference, number, i,
				                      ceiling_of(unit, pressures, set), most);
		}
	}
	/* Such a load stream is delayed by a store too, so that a store would pass for a load. */
	if (unit->blockers[0].hidden_by_inner && pressures[0] > 0 && pressures[1] < 0)
		pressures[0] = EXG_UNKNOWN_PRESSURE;
}

static void study_unit(struct exg_inference *inference, const struct exg_job *job,
                       struct exg_slots slots, size_t number, struct found_ports *found)
{
	const struct exg_unit *unit = inference->family->units[number];
	int most = most_uops(inference->family, job, slots, unit);
	int *pressures = inference->pressures[number];

	if (can_be_pressed(inference->family, job, slots, unit))
		press_unit(inference, number, most, pressures);
	struct exg_port_use use = exg_sets_explain(unit, pressures);

	exg_sets_print(unit, &use, &found->ports);
	exg_sets_print_doubts(unit, pressures, &use, most, &found->doubts);
	for (size_t i = 0; i < exg_unit_size(unit); i++)
		if (pressures[i] > 0)
			found->busiest =
				fmax(found->busiest,
			             pressures[i] / inference->checks[number].rates[i].of[0]);
	for (size_t i = 0; i < use.count; i++)
		most -= use.sets[i].uops;
	found->incomplete |= unit->incomplete && most > 0;
}

/* False until the streams that this job needs have been found and checked. */
static bool prepare_streams(struct exg_inference *inference, const struct exg_job *job)
{
	const struct exg_unit *const *units;
	bool checked = true;

	if (!inference->family->units[0]) {
		if (!exg_discover(&inference->mixer, inference->dispatch.width,
		                  &inference->discovery))
			return false;
		inference->family = &inference->discovery.family;
	}
	units = inference->family->units;
	for (size_t i = 0; i < EXG_MOST_UNITS && units[i]; i++)
		if (job ? may_use(job, units[i]) : units[i]->kind != EXG_UNIT_SHARED_512)
			checked &= exg_unit_check(&inference->mixer, inference->dispatch.width,
			                          units[i], &inference->checks[i]);
	return checked;
}

static const char *why_no_ports(const struct exg_job *job, struct exg_slots slots)
{
	if (slots.kind == EXG_SLOTS_UNPADDED)
		return "too slow or too long to pad; no ports, and the value counts every slot of "
		       "its time";
	if (slots.count * job->count > EXG_LONG_MICROCODE * tested_instructions(job))
		return "ports not told apart: it holds up dispatch";
	if (slots.kind == EXG_SLOTS_LOOSE)
		return "ports not told apart: it is too slow";
	if (slots.upper && job->setup.uses & EXG_USES_BRANCH)
		return "ports not told apart: branches hold up dispatch";
	return NULL;
}

/* Returns the cycles that the busiest set of ports needs for each instruction under test. */
static double infer_ports(struct exg_inference *inference, const struct exg_job *job,
                          struct exg_slots slots, struct exg_result *result)
{
	const struct exg_unit *const *units = inference->family->units;
	const char *obstacle = why_no_ports(job, slots);
	struct found_ports found = {0};

	for (size_t i = 0; i < EXG_MOST_UNITS; i++)
		for (size_t k = 0; k < EXG_MOST_BLOCKERS; k++)
			inference->pressures[i][k] = EXG_UNKNOWN_PRESSURE;
	if (obstacle) {
		exg_result_note(result, "%s", obstacle);
		return 0;
	}
	for (size_t i = 0; i < EXG_MOST_UNITS && units[i]; i++)
		if (may_use(job, units[i]))
			study_unit(inference, job, slots, i, &found);
	if (!inference->mixer.shared) {
		snprintf(result->ports, sizeof result->ports, "%s", exg_buffer_text(&found.ports));
		if (job->breakers > 0 && slots.count > 1 && found.ports.length > 0)
			exg_result_note(result, "breakers may add to the ports");
		if (found.incomplete)
			exg_result_note(result,
			                "ports not told apart: no stream blocks some of them");
		else if (found.doubts.length > 0)
			exg_result_note(result, "ports not told apart: %s", found.doubts.data);
	}
	exg_buffer_free(&found.ports);
	exg_buffer_free(&found.doubts);
	return found.busiest;
}

/* The pressure is the answer already, unless the body may hold a port longer than its µops need. */
static double hold_time(struct exg_inference *inference, size_t number, size_t blocker, bool slow)
{
	const struct exg_rates rates = inference->checks[number].rates[blocker];
	const int pressure = inference->pressures[number][blocker];

	if (pressure == 0 || (pressure > 0 && !slow))
		return pressure ? pressure / rates.of[0] : 0;
	return slow ? exg_hold_time(&inference->mixer, &inference->tested,
	                            inference->dispatch.width,
	                            &inference->family->units[number]->blockers[blocker], rates)
	            : NAN;
}

/* Of two blockers with the same ports, the body may use the path of either. */
static void add_holds(struct exg_inference *inference, size_t number, bool slow,
                      struct exg_buffer *text)
{
	const struct exg_unit *unit = inference->family->units[number];
	const size_t size = exg_unit_size(unit);
	double cycles = NAN;

	for (size_t i = 0; i < size; i++) {
		const unsigned set = exg_blocker_set(&unit->blockers[i]);

		cycles = fmax(cycles, hold_time(inference, number, i, slow));
		if (isnan(cycles) ||
		    (i + 1 < size && exg_blocker_set(&unit->blockers[i + 1]) == set))
			continue;
		exg_set_print(unit, set, text);
		exg_buffer_printf(text, "=%s", exg_figure(round(100 * cycles) / 100, 3).text);
		cycles = NAN;
	}
}

/* A scheduling model must charge an instruction's whole time to some resource. This shows which
 * ports it really keeps from other code, and for how long. Microcode delays every stream alike. */
static void measure_holds(struct exg_inference *inference, const struct exg_job *job,
                          struct exg_slots slots, double explained, struct exg_result *result)
{
	const bool slow = inference->tested.cycles / inference->tested.count >
	                  EXG_UNEXPLAINED_TIME * explained;
	const struct exg_unit *const *units = inference->family->units;
	const bool borderline = inference->mixer.borderline;
	EXG_SCOPED(buffer) text = {0};

	if (job->setup.hand_written || is_microcoded(inference->family, job, slots))
		return;
	for (size_t i = 0; i < EXG_MOST_UNITS && units[i]; i++)
		if (may_use(job, units[i]))
			add_holds(inference, i, slow, &text);
	if (!inference->mixer.shared && text.length < sizeof result->holds)
		snprintf(result->holds, sizeof result->holds, "%s", exg_buffer_text(&text));
	inference->mixer.borderline = borderline;
}

/* False, with the reason, while known code does not take the slots that it should. */
static bool prove_width(struct exg_inference *inference, const struct exg_profile *profile,
                        struct exg_error *why)
{
	inference->mixer.shared = false;
	inference->mixer.small_uop_cache = profile->shape.small_uop_cache;
	/* What was timed at another width was timed beside a busy sibling. */
	if (fabs(profile->width - inference->profile_width) > 0.5) {
		inference->profile_width = profile->width;
		inference->family = &exg_families[inference->layout];
		inference->dispatch.proven = false;
		memset(inference->checks, 0, sizeof inference->checks);
	}
	if (!inference->dispatch.proven)
		inference->dispatch = exg_dispatch_measure(&inference->mixer, profile->filler);
	if (inference->dispatch.proven)
		return true;
	if (inference->mixer.shared)
		return exg_fail(why, "shared: another thread kept using the core");
	return exg_fail(why,
	                "uncalibrated: no filler takes exactly one dispatch slot here (the first "
	                "ran at %.2f a cycle), so slots cannot be counted",
	                inference->dispatch.width);
}

void exg_infer(struct exg_inference *inference, const struct exg_profile *profile,
               const struct exg_job *job, struct exg_result *result)
{
	struct exg_loop_request request = {.body = &job->body, .setup = &job->setup};
	struct exg_mixer *mixer = &inference->mixer;
	struct exg_tested_body *tested = &inference->tested;
	struct exg_timing alone;
	struct exg_error why;
	const bool proven = prove_width(inference, profile, &why);
	const bool ready = proven && prepare_streams(inference, job);

	result->inferred = true;
	if (!exg_mixer_time(mixer, request, &alone)) {
		result->outcome = EXG_OUTCOME_VOID;
		return;
	}
	exg_tested_body_of_job(tested, job, alone.cycles);
	exg_tested_body_shorten(tested, mixer);
	mixer->borderline = false;
	const struct exg_slots slots =
		exg_slots_measure(mixer, inference->family, &inference->dispatch, tested);

	result->value = slots.count;
	result->spread = slots.spread;
	result->upper = slots.upper || job->upper;
	result->outcome = ready ? EXG_OUTCOME_OK : EXG_OUTCOME_UNSETTLED;
	tested->slots = slots.count * tested->count + job->breakers;
	if (ready && !mixer->shared) {
		const double on_ports = infer_ports(inference, job, slots, result);
		const double in_dispatch =
			tested->slots / tested->count / inference->dispatch.width;

		measure_holds(inference, job, slots,
		              slots.upper ? on_ports : fmax(on_ports, in_dispatch), result);
	}
	result->borderline = mixer->borderline;
	/* Another thread may have taken half of every cycle's slots, the padding's too. */
	if (mixer->shared || !proven)
		result->spread = fmax(result->value, 1);
	if (mixer->shared)
		result->outcome = EXG_OUTCOME_SHARED;
	else if (!proven)
		exg_result_fail(result, EXG_OUTCOME_UNSETTLED, "%s", why.text);
}

static void survey_unit(const struct exg_unit *unit, const struct exg_unit_check *check,
                        struct exg_ports_survey *survey)
{
	unsigned previous = 0;

	for (size_t i = 0; i < exg_unit_size(unit); i++) {
		unsigned set = exg_blocker_set(&unit->blockers[i]);
		double rate = check->rates[i].of[0];

		if (rate == 0) {
			exg_set_print(unit, set, &survey->failed);
		} else if (set != previous) {
			exg_set_print(unit, set, &survey->rates);
			exg_buffer_printf(&survey->rates, "=%s", exg_figure(rate, 2).text);
			previous = set;
		}
	}
}

struct exg_ports_survey exg_inference_survey(struct exg_inference *inference,
                                             const struct exg_profile *profile)
{
	enum { TRIES = 100 };
	struct exg_ports_survey survey = {0};

	for (int try = 0; try < TRIES; try++) {
		if (!prove_width(inference, profile, &survey.why))
			continue;
		survey.width = inference->dispatch.width;
		survey.why = (struct exg_error){""};
		if (prepare_streams(inference, NULL))
			break;
		exg_fail(&survey.why, "shared: another thread kept using the core");
	}
	for (size_t i = 0; i < EXG_MOST_UNITS; i++)
		if (inference->checks[i].done)
			survey_unit(inference->family->units[i], &inference->checks[i], &survey);
	return survey;
}
