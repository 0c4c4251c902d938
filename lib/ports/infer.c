#include "ports/infer.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

#include "ports/sets.h"

#define VECTOR_FILES                                                                               \
	(EXG_USES_X87 | EXG_USES_MMX | EXG_USES_XMM | EXG_USES_YMM | EXG_USES_ZMM | EXG_USES_MASK)

struct findings {
	struct exg_buffer ports, doubts;
};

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

		if (outer != set && (set & ~outer) == 0 && pressures[i] >= 0 &&
		    pressures[i] < least)
			least = pressures[i];
	}
	return least;
}

/* What delays a set more than the sets around it is not the use of a port. */
static int press_blocker(struct exg_inference *inference, size_t number, size_t blocker,
                         int ceiling)
{
	if (ceiling == 0)
		return 0;
	int pressure =
		exg_pressure(&inference->bench, &inference->specimen, inference->dispatch.width,
	                     &inference->family->units[number]->blockers[blocker],
	                     inference->checks[number].rates[blocker]);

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
				pressures[i] = press_blocker(inference, number, i,
				                             ceiling_of(unit, pressures, set));
		}
	}
	for (size_t i = 0; i < EXG_MOST_BLOCKERS; i++)
		if (pressures[i] > most)
			pressures[i] = most;
}

static void study_unit(struct exg_inference *inference, const struct exg_job *job,
                       struct exg_slots slots, size_t number, struct findings *found)
{
	const struct exg_unit *unit = inference->family->units[number];
	int most = most_uops(inference->family, job, slots, unit), pressures[EXG_MOST_BLOCKERS];

	for (size_t i = 0; i < EXG_MOST_BLOCKERS; i++)
		pressures[i] = EXG_UNKNOWN_PRESSURE;
	if (can_be_pressed(inference->family, job, slots, unit))
		press_unit(inference, number, most, pressures);
	struct exg_port_use use = exg_sets_explain(unit, pressures);

	exg_sets_print(unit, &use, &found->ports);
	exg_sets_print_doubts(unit, pressures, &use, most, &found->doubts);
}

static bool check_unit(struct exg_inference *inference, size_t number)
{
	bool borderline = inference->bench.borderline;
	bool done = exg_unit_check(&inference->bench, inference->dispatch.width,
	                           inference->family->units[number], &inference->checks[number]);

	inference->bench.borderline = borderline; /* the check's doubts are not the row's */
	return done;
}

/* False when some unit's check wants another round. */
static bool find_ports(struct exg_inference *inference, const struct exg_job *job,
                       struct exg_slots slots, struct findings *found)
{
	const struct exg_family *family = inference->family;
	bool checked = true;

	for (size_t i = 0; i < EXG_MOST_UNITS && family->units[i]; i++)
		if (may_use(job, family->units[i]))
			checked &= check_unit(inference, i);
	for (size_t i = 0; checked && i < EXG_MOST_UNITS && family->units[i]; i++)
		if (may_use(job, family->units[i]))
			study_unit(inference, job, slots, i, found);
	return checked;
}

static const char *why_no_ports(const struct exg_inference *inference, const struct exg_job *job,
                                struct exg_slots slots)
{
	if (slots.kind == EXG_SLOTS_UNPADDED)
		return "too slow or too long to pad; no ports, and the value counts every slot of "
		       "its time";
	if (!inference->family->units[0])
		return "no port streams for this CPU";
	if (slots.count * job->count > EXG_LONG_MICROCODE * tested_instructions(job))
		return "ports not told apart: it holds up dispatch";
	if (slots.kind == EXG_SLOTS_LOOSE)
		return "ports not told apart: it is too slow";
	if (slots.upper && job->setup.uses & EXG_USES_BRANCH)
		return "ports not told apart: branches hold up dispatch";
	return NULL;
}

static void infer_ports(struct exg_inference *inference, const struct exg_job *job,
                        struct exg_slots slots, struct exg_result *result)
{
	const char *obstacle = why_no_ports(inference, job, slots);
	struct findings found = {0};

	if (obstacle) {
		exg_result_note(result, "%s", obstacle);
		return;
	}
	inference->specimen.slots = slots.count * inference->specimen.count + job->breakers;
	if (!find_ports(inference, job, slots, &found)) {
		result->outcome = EXG_OUTCOME_UNSETTLED;
	} else if (!inference->bench.shared) {
		snprintf(result->ports, sizeof result->ports, "%s", exg_buffer_text(&found.ports));
		if (job->breakers > 0 && slots.count > 1 && found.ports.length > 0)
			exg_result_note(result, "breakers may add to the ports");
		if (found.doubts.length > 0)
			exg_result_note(result, "ports not told apart: %s", found.doubts.data);
	}
	exg_buffer_free(&found.ports);
	exg_buffer_free(&found.doubts);
}

static void prove_width(struct exg_inference *inference)
{
	inference->bench.shared = false;
	if (!inference->dispatch.proven)
		exg_dispatch_measure(&inference->bench, inference->family, &inference->dispatch);
}

void exg_infer(struct exg_inference *inference, const struct exg_job *job,
               struct exg_result *result)
{
	struct exg_loop_request request = {.body = &job->body, .setup = &job->setup};
	struct exg_bench *bench = &inference->bench;
	struct exg_timing alone;

	result->inferred = true;
	prove_width(inference);
	if (!exg_bench_time(bench, request, &alone)) {
		result->outcome = EXG_OUTCOME_VOID;
		return;
	}
	exg_specimen_of_job(&inference->specimen, job, alone.cycles);
	exg_specimen_shorten(&inference->specimen, bench);
	bench->borderline = false;
	struct exg_slots slots = exg_slots_measure(bench, inference->family, &inference->dispatch,
	                                           &inference->specimen);

	result->value = slots.count;
	result->spread = slots.spread;
	result->upper = slots.upper || job->upper;
	result->outcome = inference->dispatch.proven ? EXG_OUTCOME_OK : EXG_OUTCOME_UNSETTLED;
	if (inference->dispatch.proven && !inference->bench.shared)
		infer_ports(inference, job, slots, result);
	if (inference->bench.shared)
		result->outcome = EXG_OUTCOME_SHARED;
	result->borderline = bench->borderline;
	/* Another thread may have taken half of every cycle's slots, the padding's too. */
	if (inference->bench.shared || !inference->dispatch.proven)
		result->spread = fmax(result->value, 1);
}

bool exg_inference_prepare(struct exg_inference *inference)
{
	bool ready = true;

	prove_width(inference);
	if (!inference->dispatch.proven)
		return false;
	for (size_t i = 0; i < EXG_MOST_UNITS && inference->family->units[i]; i++)
		if (inference->family->units[i]->kind != EXG_UNIT_SHARED_512)
			ready &= check_unit(inference, i);
	return ready;
}

void exg_inference_free(struct exg_inference *inference)
{
	exg_code_free(&inference->bench.mix);
	exg_specimen_free(&inference->specimen);
}
