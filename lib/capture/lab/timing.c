#include <x86intrin.h>

#include "capture/lab/study.h"

/* EXG_LAB_UNDO holds a list of copies, and then the lines that they put back. */
enum { MOST_LINES = 8192, LIST_BYTES = MOST_LINES * sizeof(struct exg_page_copy) };

/* A run that takes this many times the median, and a step of a coarse clock, was interrupted. */
#define OUTLIER 1.2
enum { COARSE_STEP = 40 };

#define TIMEOUT 0.1

static bool has_undo_memory(struct exg_study *study)
{
	const size_t size = LIST_BYTES + (size_t)MOST_LINES * EXG_LINE;

	return study->undo || ((study->undo = exg_bare_allocate(size)) &&
	                       exg_bare_map(study->undo, size, EXG_LAB_UNDO));
}

void exg_undo_save(struct exg_study *study, uint64_t address, size_t size)
{
	for (uint64_t line = address - address % EXG_LINE;
	     line < address + size && study->undo_lines.count < MOST_LINES &&
	     has_undo_memory(study);
	     line += EXG_LINE) {
		const size_t number = study->undo_lines.count,
			     kept_at = LIST_BYTES + number * EXG_LINE;

		if (exg_map_add(&study->undo_lines, &line, sizeof line) != number)
			continue;
		((struct exg_page_copy *)study->undo)[number] =
			(struct exg_page_copy){line, EXG_LAB_UNDO + kept_at, EXG_LINE};
		exg_peek(exg_bare_pid(), line, study->undo + kept_at, EXG_LINE);
	}
}

void exg_undo_forget(struct exg_study *study)
{
	struct exg_thread_state idle = study->state;
	struct exg_halt halt;

	idle.rip = EXG_RECORDING_EXIT;
	exg_lab_run(study, &idle, 1, &halt);
	exg_map_free(&study->undo_lines);
}

bool exg_lab_run(struct exg_study *study, const struct exg_thread_state *state, unsigned times,
                 struct exg_halt *halt)
{
	exg_bare_enter(state,
	               (struct exg_bare_runs){.count = times,
	                                      .timeout = TIMEOUT,
	                                      .copies = EXG_LAB_UNDO,
	                                      .copy_count = study->undo_lines.count},
	               halt);
	return halt->signal == 0;
}

/* A mean, since the clock may move in steps of some tens of ticks. */
double exg_lab_ticks(struct exg_study *study, const struct exg_thread_state *state,
                     struct exg_halt *halt)
{
	enum { WARM_RUNS = EXG_BARE_MOST_RUNS * 3 / 4 }; /* the last, which are listed first */
	double sum = 0;
	size_t count = 0;

	if (!exg_lab_run(study, state, EXG_BARE_MOST_RUNS, halt))
		return NAN;
	qsort(halt->ticks, WARM_RUNS, sizeof *halt->ticks, exg_compare_uint64s);

	const uint64_t median = halt->ticks[WARM_RUNS / 2];

	while (count < WARM_RUNS &&
	       (double)halt->ticks[count] <= OUTLIER * (double)median + COARSE_STEP)
		sum += (double)halt->ticks[count++];
	return sum / (double)count;
}

double exg_lab_cycles(const struct exg_study *study, double ticks)
{
	return ticks * (exg_now() - study->started) / (double)(__rdtsc() - study->first_tick) /
	       study->subject->cycle_seconds;
}

void exg_emit_exit(struct exg_emitter *emitter)
{
	EXG_EMIT(emitter, "\xff\x25\0\0\0\0"); /* jmp *0(%rip) */
	exg_emit_number(emitter, EXG_RECORDING_EXIT, sizeof(uint64_t));
}
