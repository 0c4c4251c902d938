/* Runs the other threads ahead too, and looks for cache lines that they and the loop fight over. */

#include "capture/lab/study.h"

enum { MOST_THREADS = 8 };
static const struct exg_log_limits glance = {50000, 20000, 0.01};

/* Cycles, roughly, for a line to come from another core. */
#define TRANSFER_WEIGHT 100

/* A bit for each byte of a line. */
struct line_use {
	uint64_t touched, stored;
	pid_t thread;
	double contended; /* the loop's accesses that clash with this use */
	bool same_bytes;
};

struct uses {
	struct exg_map numbers;
	EXG_LIST(struct line_use) lines;
};

static uint64_t bytes_of(const struct exg_logged_access *access)
{
	return (access->size < EXG_LINE ? (UINT64_C(1) << access->size) - 1 : UINT64_MAX)
	       << access->address % EXG_LINE;
}

static void add_thread(struct exg_study *study, const struct exg_lab_thread *thread,
                       struct uses *uses)
{
	struct exg_log log = {0};

	study->state = thread->state;
	exg_watch_extend(study, &log, glance);
	for (size_t i = 0; i < log.accesses.count; i++) {
		const struct exg_logged_access *access = &log.accesses.items[i];
		const uint64_t line = access->address - access->address % EXG_LINE;
		const size_t number = exg_map_add(&uses->numbers, &line, sizeof line);

		if (number == uses->lines.count)
			*EXG_PUSH(&uses->lines) = (struct line_use){.thread = thread->id};
		uses->lines.items[number].touched |= bytes_of(access);
		uses->lines.items[number].stored |= access->stores ? bytes_of(access) : 0;
	}
	free(log.positions.items);
	free(log.accesses.items);
}

/* Returns the number of the line with the most clashes. */
static size_t count_clashes(const struct exg_study *study, struct uses *uses, double *by_site)
{
	size_t number, worst = 0;

	for (size_t i = 0; i < study->log.accesses.count; i++) {
		const struct exg_logged_access *access = &study->log.accesses.items[i];
		const uint64_t line = access->address - access->address % EXG_LINE;

		if (!access->inside || !exg_map_find(&uses->numbers, &line, sizeof line, &number))
			continue;

		struct line_use *use = &uses->lines.items[number];
		const uint64_t clashing = access->stores ? use->touched : use->stored;

		by_site[access->site] += clashing != 0;
		use->contended += clashing != 0;
		use->same_bytes |= (clashing & bytes_of(access)) != 0;
		if (use->contended > uses->lines.items[worst].contended)
			worst = number;
	}
	return worst;
}

static bool only_polls(const struct exg_log *log, uint64_t line)
{
	for (const struct exg_logged_access *access = log->accesses.items;
	     access < log->accesses.items + log->accesses.count; access++)
		if (access->inside && (access->stores || access->address - line >= EXG_LINE))
			return false;
	return true;
}

void exg_suspect_sharing(struct exg_study *study)
{
	const struct exg_lab_subject *subject = study->subject;
	struct uses uses = {0};
	struct exg_site_sum total = {0};

	for (size_t i = 0; i < subject->other_count && i < MOST_THREADS; i++)
		add_thread(study, &subject->others[i], &uses);
	if (!uses.lines.count)
		return;

	double *by_site = exg_alloc(study->sites.count, sizeof *by_site);
	const size_t worst = count_clashes(study, &uses, by_site);

	for (size_t i = 0; i < study->sites.count; i++)
		exg_site_sum_add(&total, i, by_site[i]);

	struct exg_suspect *suspect =
		exg_suspect(study, EXG_CAUSE_SHARING, &total, TRANSFER_WEIGHT);

	if (suspect) {
		suspect->with = *(const uint64_t *)uses.numbers.items[worst].bytes;
		suspect->thread = (uint64_t)subject->thread;
		suspect->other_thread = (uint64_t)uses.lines.items[worst].thread;
		suspect->same_bytes = uses.lines.items[worst].same_bytes;
		suspect->spins = suspect->same_bytes && only_polls(&study->log, suspect->with);
	}
	free(by_site);
	free(uses.lines.items);
	exg_map_free(&uses.numbers);
}
