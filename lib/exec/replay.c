#include "exec/replay.h"

#include <signal.h>

#include "exec/bare_process.h"
#include "exec/trap.h"

/* Switching to the bare process cools the first-level caches for some thousand ticks. A recording
 * shorter than this is run several times in a row, and the first run only warms them. */
enum { WARM_TICKS = 400000, FEWEST_SHORT_RUNS = 2, EMPTY_RUNS = 8 };

static struct {
	const struct exg_recording *recording;
	uint8_t *pages; /* in the recording's order */
	struct exg_bare_runs runs;
	uint64_t final_registers[16];
} replay;

uint64_t exg_checksum_add(uint64_t checksum, const void *words, size_t bytes)
{
	for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, (const uint8_t *)words + at, sizeof word);
		checksum = (checksum ^ word) * 0x9e3779b97f4a7c15u;
		checksum ^= checksum >> 29;
	}
	return checksum;
}

static uint8_t *page_at(size_t number)
{
	return replay.pages + number * EXG_RECORDED_PAGE;
}

/* Some pairs of physical pages slow each other down, so each opening gets other pages. */
static void pass_over_used_pages(size_t count)
{
	enum { ROTATED_PAGES = 8192 };
	static size_t used;

	exg_bare_allocate(used * EXG_RECORDED_PAGE);
	used = (used + count) % ROTATED_PAGES;
}

static bool map_pages(struct exg_replay_failure *failure)
{
	const struct exg_recorded_page *pages = replay.recording->pages.items;
	size_t count = replay.recording->pages.count;

	pass_over_used_pages(count);
	replay.pages = exg_bare_allocate(count * EXG_RECORDED_PAGE);
	for (size_t i = 0, first = 0; i < count; i++) {
		memcpy(page_at(i), pages[i].bytes, EXG_RECORDED_PAGE);
		if (i + 1 < count && pages[i + 1].address == pages[i].address + EXG_RECORDED_PAGE)
			continue;
		if (!exg_bare_map(page_at(first), (i + 1 - first) * EXG_RECORDED_PAGE,
		                  pages[first].address))
			return exg_fail(&failure->reason,
			                "address: cannot map the loop's page at 0x%" PRIx64,
			                pages[first].address);
		first = i + 1;
	}
	return true;
}

static bool explain(const struct exg_halt *halt, struct exg_replay_failure *failure)
{
	struct exg_error *reason = &failure->reason;

	failure->unsupported = halt->signal == SIGILL;
	switch (halt->signal) {
	case SIGILL:
		return exg_fail(reason, "unsupported: this CPU lacks the instruction at 0x%" PRIx64,
		                halt->rip);
	case SIGVTALRM:
		return exg_fail(reason, "timeout: still running after %g s", replay.runs.timeout);
	case SIGSYS:
		return exg_fail(reason, "fault: system call %s refused (SIGSYS)",
		                exg_system_call_name(halt->address));
	case SIGKILL:
		return exg_fail(reason, "fault: the process that runs captured loops has died");
	default:
		if (halt->unmapped)
			return exg_fail(reason,
			                "fault: the row lacks the loop's memory at 0x%" PRIx64,
			                halt->address);
		return exg_fail(reason, "fault: %s at 0x%" PRIx64, sigdescr_np(halt->signal),
		                halt->rip);
	}
}

static bool refuse_other_ending(struct exg_replay_failure *failure)
{
	return exg_fail(&failure->reason,
	                "fault: the loop's results differ from those in the program; the row was "
	                "edited, or this CPU computes otherwise: capture the program here");
}

/* Gives the stub a copy of each page that the first run changed, to put back before every run. */
static bool plan_restoring(struct exg_replay_failure *failure)
{
	const struct exg_recorded_page *pages = replay.recording->pages.items;
	const size_t list_bytes = (size_t)16 * EXG_RECORDED_PAGE; /* ample for the most pages */
	uint8_t *list = exg_bare_allocate(list_bytes);
	size_t count = 0;

	for (size_t i = 0; i < replay.recording->pages.count; i++) {
		if (memcmp(page_at(i), pages[i].bytes, EXG_RECORDED_PAGE) == 0)
			continue;
		struct exg_page_copy copy = {
			pages[i].address, EXG_BARE_SPARE + list_bytes + count * EXG_RECORDED_PAGE,
			EXG_RECORDED_PAGE};

		memcpy(list + count++ * sizeof copy, &copy, sizeof copy);
		memcpy(exg_bare_allocate(EXG_RECORDED_PAGE), pages[i].bytes, EXG_RECORDED_PAGE);
	}
	replay.runs.copies = EXG_BARE_SPARE;
	replay.runs.copy_count = count;
	return exg_bare_map(list, list_bytes + count * EXG_RECORDED_PAGE, EXG_BARE_SPARE) ||
	       exg_fail(&failure->reason, "memory: cannot map a copy of the loop's pages");
}

bool exg_replay_open(const struct exg_recording *recording, double timeout,
                     struct exg_replay_failure *failure)
{
	struct exg_halt halt;
	uint64_t ticks = 0;

	failure->unsupported = false;
	replay.recording = recording;
	replay.runs = (struct exg_bare_runs){.count = 1, .timeout = timeout};
	exg_bare_reset();
	if (!map_pages(failure))
		return false;
	exg_bare_enter(&recording->state, replay.runs, &halt);
	if (halt.signal)
		return explain(&halt, failure);
	if (exg_checksum_add(exg_checksum_add(0, halt.general, sizeof halt.general), replay.pages,
	                     recording->pages.count * EXG_RECORDED_PAGE) != recording->checksum)
		return refuse_other_ending(failure);
	memcpy(replay.final_registers, halt.general, sizeof halt.general);
	if (!plan_restoring(failure) || !exg_replay_run(true, &ticks, failure))
		return false;

	uint64_t runs = ticks < WARM_TICKS ? FEWEST_SHORT_RUNS + WARM_TICKS / 4 / (ticks + 1) : 1;

	replay.runs.forget = recording->forget;
	if (!recording->forget)
		replay.runs.count = runs < EXG_BARE_MOST_RUNS ? (unsigned)runs : EXG_BARE_MOST_RUNS;
	return true;
}

static int compare_ticks(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

bool exg_replay_run(bool whole, uint64_t *ticks, struct exg_replay_failure *failure)
{
	struct exg_thread_state state = replay.recording->state;
	struct exg_bare_runs runs = replay.runs;
	struct exg_halt halt;

	if (!whole) {
		state.rip = EXG_RECORDING_EXIT;
		runs = (struct exg_bare_runs){.count = EMPTY_RUNS, .timeout = runs.timeout};
	}
	exg_bare_enter(&state, runs, &halt);
	if (halt.signal)
		return explain(&halt, failure);
	if (whole && memcmp(halt.general, replay.final_registers, sizeof halt.general) != 0)
		return refuse_other_ending(failure);

	size_t warm = runs.count > 1 ? runs.count - 1 : 1;

	qsort(halt.ticks, warm, sizeof halt.ticks[0], compare_ticks);
	*ticks = halt.ticks[(warm - 1) / 2];
	return true;
}
