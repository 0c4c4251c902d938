#include "measure/row.h"

static const char *const data_names[EXG_DATA_KINDS] = {
	[EXG_DATA_RANDOM] = "random bytes",
	[EXG_DATA_SMALL] = "small integers",
	[EXG_DATA_LARGE] = "large integers",
};

static bool differs(double cycles, double value)
{
	return fabs(cycles - value) > EXG_RANGE_EFFECT * value;
}

static bool is_worth_trying(const struct exg_job *job, enum exg_data data)
{
	/* Integers read as x87 numbers are denormals or NaNs, which no real program has. */
	if (job->ignores_data || job->setup.uses & EXG_USES_X87)
		return false;
	return data != EXG_DATA_RANDOM || job->touches_memory;
}

/* The data's effect must show in every attempt, since code may also have several speeds. */
void exg_other_data_try(struct exg_other_data *other, struct exg_timer *timer,
                        const struct exg_job *job, double value)
{
	struct exg_loop_request request = exg_request_of(job);

	for (request.data = EXG_DATA_RANDOM; request.data < EXG_DATA_KINDS; request.data++) {
		struct exg_data_trial *kind = &other->kinds[request.data];
		struct exg_timing timing;

		if (kind->ruled_out || !is_worth_trying(job, request.data))
			continue;
		kind->ruled_out = !exg_timer_time(timer, request, &timing);
		if (kind->ruled_out || !timing.quiet)
			continue;
		double cycles = timing.cycles / job->count;

		if (kind->timings++ == 0 || fabs(cycles - value) < fabs(kind->nearest - value))
			kind->nearest = cycles;
		kind->ruled_out = !differs(cycles, value);
		other->agreeing += fabs(cycles - value) <= EXG_AGREEMENT * value;
	}
}

void exg_other_data_conclude(const struct exg_other_data *other, struct exg_result *result)
{
	EXG_SCOPED(buffer) text = {0};

	for (enum exg_data data = EXG_DATA_RANDOM; data < EXG_DATA_KINDS; data++) {
		double cycles = other->kinds[data].nearest;

		if (other->kinds[data].ruled_out || other->kinds[data].timings == 0 ||
		    !differs(cycles, result->value))
			continue;
		exg_result_add_speed(result, cycles);
		exg_buffer_join(&text, ", ", "%.2f on %s", cycles, data_names[data]);
	}
	if (text.length)
		exg_result_note(result, "depends on the data: %s", text.data);
}
