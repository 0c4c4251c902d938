/* Runs the other threads ahead too, and looks for cache lines that they and the loop fight over. */

#include "capture/lab/study.h"

enum { MOST_THREADS = 8 };
static const struct exg_log_limits glance = {50000, 20000, 0.01};

/* Cycles, roughly, for a line to come from another core. */
#define TRANSFER_WEIGHT 200

/* How a thread uses a line: a bit for each byte, and how often in each of its instructions. */
struct line_use {
	uint64_t touched, stored;
	double touches, stores;
};

struct shared_line {
	uint64_t address;
	pid_t thread; /* the first of the others that was seen to use it */
	struct line_use own, others;
};

struct lines {
	struct exg_map numbers;
	EXG_LIST(struct shared_line) shared;
};

static void add_use(struct line_use *use, const struct exg_logged_access *access, double steps)
{
	const uint64_t bytes =
		(access->size < EXG_LINE ? (UINT64_C(1) << access->size) - 1 : UINT64_MAX)
		<< access->address % EXG_LINE;

	use->touched |= bytes;
	use->touches += 1 / steps;
	use->stored |= access->stores ? bytes : 0;
	use->stores += access->stores / steps;
}

static void add_thread(struct exg_study *study, const struct exg_lab_thread *thread,
                       struct lines *lines)
{
	struct exg_log log = {0};

	study->state = thread->state;
	exg_watch_extend(study, &log, glance);
	EXG_EACH (access, &log.accesses) {
		const uint64_t line = access->address - access->address % EXG_LINE;
		const size_t number = exg_map_add(&lines->numbers, &line, sizeof line);

		if (number == lines->shared.count)
			*EXG_PUSH(&lines->shared) =
				(struct shared_line){line, .thread = thread->id};
		add_use(&lines->shared.items[number].others, access, log.steps);
	}
	free(log.positions.items);
	free(log.accesses.items);
}

/* NULL unless the loop made the access, and another thread uses its line. */
static struct shared_line *line_of(const struct lines *lines,
                                   const struct exg_logged_access *access)
{
	const uint64_t line = access->address - access->address % EXG_LINE;
	size_t number;

	return access->inside && exg_map_find(&lines->numbers, &line, sizeof line, &number)
	               ? &lines->shared.items[number]
	               : NULL;
}

/* A line changes hands only as often as the slower side asks for it, and one of them must store. */
static double transfers(const struct shared_line *line)
{
	return fmax(fmin(line->own.stores, line->others.touches),
	            fmin(line->own.touches, line->others.stores));
}

/* Returns the line that changes hands most. */
static const struct shared_line *count_transfers(const struct exg_log *log, struct lines *lines,
                                                 double *by_site)
{
	const struct exg_logged_access *first = log->accesses.items, *access;
	const struct shared_line *worst = lines->shared.items;
	struct shared_line *line;

	for (access = first; access < first + log->accesses.count; access++)
		if ((line = line_of(lines, access)))
			add_use(&line->own, access, log->steps_inside);
	for (access = first; access < first + log->accesses.count; access++) {
		if (!(line = line_of(lines, access)))
			continue;
		if (access->stores || !line->own.stored)
			by_site[access->site] +=
				transfers(line) /
				(line->own.stored ? line->own.stores : line->own.touches);
		worst = transfers(line) > transfers(worst) ? line : worst;
	}
	return worst;
}

static bool only_polls(const struct exg_log *log, uint64_t line)
{
	EXG_EACH (access, &log->accesses)
		if (access->inside && (access->stores || access->address - line >= EXG_LINE))
			return false;
	return true;
}

/* Names the first variable that each side touches in the line. */
static void name_data(pid_t thread, const struct shared_line *line, struct exg_row *row)
{
	const int own = __builtin_ctzll(line->own.touched),
		  other = __builtin_ctzll(line->others.touched);
	EXG_SCOPED(buffer) name = {0}, other_name = {0};

	exg_name_data(thread, line->address + (uint64_t)own, &name);
	if (other != own)
		exg_name_data(thread, line->address + (uint64_t)other, &other_name);
	if (other_name.length)
		exg_buffer_put_item(&name, " and ", other_name.data);
	exg_row_set(row, EXG_COL_SHARED, exg_buffer_text(&name));
}

void exg_suspect_sharing(struct exg_study *study, struct exg_row *row)
{
	const struct exg_lab_subject *subject = study->subject;
	struct lines lines = {0};
	struct exg_site_sum total = {0};

	for (size_t i = 0; i < subject->other_count && i < MOST_THREADS; i++)
		add_thread(study, &subject->others[i], &lines);
	if (!lines.shared.count)
		return;

	EXG_AUTOFREE double *by_site = exg_alloc(study->sites.count, sizeof *by_site);
	const struct shared_line *worst = count_transfers(&study->log, &lines, by_site);

	for (size_t i = 0; i < study->sites.count; i++)
		exg_site_sum_add(&total, i, by_site[i]);

	struct exg_suspect *suspect =
		exg_suspect(study, EXG_CAUSE_SHARING, &total, TRANSFER_WEIGHT);

	if (suspect) {
		name_data(subject->thread, worst, row);
		suspect->with = worst->address + (uint64_t)__builtin_ctzll(worst->own.touched);
		suspect->thread = (uint64_t)subject->thread;
		suspect->other_thread = (uint64_t)worst->thread;
		suspect->same_bytes = (worst->own.stored & worst->others.touched) ||
		                      (worst->own.touched & worst->others.stored);
		suspect->spins = suspect->same_bytes && only_polls(&study->log, worst->address);
	}
	free(lines.shared.items);
	exg_map_free(&lines.numbers);
}
