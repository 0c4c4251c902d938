/* Tells the stalls of memory apart. A bare loop loads from the addresses that miss, in their order,
 * and is timed again with the same lines placed in other ways. */
#include "capture/lab/study.h"

extern const uint8_t exg_walk[], exg_walk_end[];

/* The log's last accesses are timed, after those before them have filled the caches. */
enum { TIMED = 8000, FEWEST_ACCESSES = 2000, MOST_ACCESSES = 150000, ROUNDS = 4 };
enum { MOST_PACKED = MOST_ACCESSES * EXG_LINE / EXG_CHUNK * EXG_CHUNK + EXG_CHUNK };
#define WALK (EXG_LAB_PACKED + MOST_PACKED)

/* The registers that walk.S uses beside rsi and rdi. */
enum { DEPENDS = EXG_RBX, FIRST_TIMED = 10, TICKS = 11 };

struct replay {
	struct exg_study *study;
	const struct exg_logged_access **accesses; /* that miss the first cache or TLB */
	uint64_t *packed;                          /* where each would lie if there were no gaps */
	size_t count;
	bool dependent, from_dram;
};

/* Pages are taken in a scrambled order, since a prefetcher would follow that of their first use. */
struct packed_line {
	uint64_t rank;
	size_t access;
};

static int by_rank(const void *a, const void *b)
{
	return EXG_COMPARE(((const struct packed_line *)a)->rank,
	                   ((const struct packed_line *)b)->rank);
}

static void pack(struct replay *replay)
{
	EXG_AUTOFREE struct packed_line *lines = exg_alloc(replay->count, sizeof *lines);
	uint64_t end = 0;

	replay->packed = exg_alloc(replay->count, sizeof *replay->packed);
	for (size_t i = 0; i < replay->count; i++) {
		const uint64_t address = replay->accesses[i]->address;

		lines[i] = (struct packed_line){exg_scramble(address / EXG_PAGE) * EXG_PAGE +
		                                        address % EXG_PAGE / EXG_LINE,
		                                i};
	}
	qsort(lines, replay->count, sizeof *lines, by_rank);
	for (size_t i = 0; i < replay->count; i++) {
		end += !i || lines[i].rank != lines[i - 1].rank ? EXG_LINE : 0;
		replay->packed[lines[i].access] = EXG_LAB_PACKED + end - EXG_LINE;
	}
	/* A page that is only read would be the kernel's one page of zeros. */
	for (uint64_t at = 0; at < end; at += EXG_PAGE)
		exg_copy_write(EXG_LAB_PACKED + at, "", 1);
}

static uint64_t placed(const struct replay *replay, size_t access, enum exg_experiment experiment)
{
	uint64_t address = experiment == EXG_RUN_PACKED ? replay->packed[access]
	                                                : replay->accesses[access]->address;

	if (experiment == EXG_RUN_CACHED)
		return EXG_ACCESS_LOG;
	/* Each page's lines are rotated by an amount of its own. */
	if (experiment == EXG_RUN_SPREAD || experiment == EXG_RUN_PACKED)
		address = address - address % EXG_PAGE +
		          (address + exg_scramble(address / EXG_PAGE) * EXG_LINE) % EXG_PAGE;
	/* A line of a set in DRAM that is new to the log would not be in any cache. */
	return address - address % EXG_LINE +
	       (replay->from_dram && replay->accesses[access]->is_new);
}

/* Keeps the best time. The list goes in the raw log, which has been read by now. */
static void time_placement(const struct replay *replay, enum exg_experiment experiment)
{
	struct exg_study *study = replay->study;
	const size_t timed = replay->count / 2 < TIMED ? replay->count / 2 : TIMED;
	const double iterations = exg_log_iterations(
		&study->log, (double)(study->log.steps - replay->accesses[0]->step));
	double *best = &study->evidence.cycles[experiment];
	struct exg_thread_state state = study->state;
	struct exg_halt halt;

	for (size_t i = 0; i < replay->count; i++)
		study->raw_log[i] = placed(replay, i, experiment);
	state.rip = WALK;
	state.general[DEPENDS] = replay->dependent;
	state.general[EXG_RSI] = EXG_ACCESS_LOG;
	state.general[FIRST_TIMED] = EXG_ACCESS_LOG + (replay->count - timed) * sizeof(uint64_t);
	state.general[EXG_RDI] = EXG_ACCESS_LOG + replay->count * sizeof(uint64_t);
	if (!exg_lab_run(study, &state, 1, &halt))
		return;

	const double cycles = exg_lab_cycles(study, (double)halt.general[TICKS]) / (double)timed *
	                      (double)replay->count / iterations;

	*best = *best > 0 ? fmin(*best, cycles) : cycles;
}

static bool install_walk(void)
{
	struct exg_emitter emitter = {.address = WALK};

	if (!exg_copy_map(EXG_LAB_PACKED, MOST_PACKED + EXG_PAGE))
		return false;
	exg_buffer_add(&emitter.bytes, exg_walk, (uintptr_t)exg_walk_end - (uintptr_t)exg_walk);
	exg_emit_exit(&emitter);
	return exg_copy_install(&emitter);
}

/* The placements take turns, so that a busy spell of the machine spoils no one of them alone. */
static void time_placements(struct replay *replay)
{
	const struct exg_study *study = replay->study;
	const struct exg_suspect *pages = &study->evidence.suspects[EXG_CAUSE_TLB_MISSES];

	if (pages->rate > 0 && exg_is_on_huge_pages(exg_bare_pid(), pages->with) &&
	    !exg_is_on_huge_pages(study->subject->thread, pages->with)) {
		for (int round = 0; round < ROUNDS; round++)
			time_placement(replay, EXG_RUN_HUGE_PAGES);
		exg_copy_split_pages(study);
	}
	/* Lines that the log has not seen would have to be packed too. */
	if (pages->rate > 0 && study->log.is_closed)
		pack(replay);
	for (int round = 0; round < ROUNDS; round++) {
		time_placement(replay, EXG_RUN_ADDRESSES);
		time_placement(replay, EXG_RUN_CACHED);
		if (study->evidence.suspects[EXG_CAUSE_CACHE_CONFLICTS].rate > 0)
			time_placement(replay, EXG_RUN_SPREAD);
		if (replay->packed)
			time_placement(replay, EXG_RUN_PACKED);
	}
}

void exg_time_addresses(struct exg_study *study)
{
	const struct exg_suspect *suspects = study->evidence.suspects;
	const struct exg_suspect *pages = &suspects[EXG_CAUSE_TLB_MISSES];
	const struct exg_suspect *conflicts = &suspects[EXG_CAUSE_CACHE_CONFLICTS];
	const struct exg_suspect *misses = &suspects[EXG_CAUSE_CACHE_MISSES];

	/* The bare loop tells nothing of streams, which the program's own code paces. */
	if (misses->weight + pages->weight + conflicts->weight <=
	    suspects[EXG_CAUSE_BANDWIDTH].weight)
		return;

	EXG_AUTOFREE const struct exg_logged_access **room = exg_alloc(MOST_ACCESSES, sizeof *room);
	struct replay replay = {.study = study,
	                        .accesses = room + MOST_ACCESSES,
	                        .dependent = misses->dependent || pages->dependent ||
	                                     conflicts->dependent,
	                        .from_dram = misses->level == EXG_LEVEL_DRAM};

	for (size_t i = study->log.accesses.count; i > 0 && replay.accesses > room; i--)
		if (study->log.accesses.items[i - 1].hazards & EXG_MISSED)
			*--replay.accesses = &study->log.accesses.items[i - 1];
	replay.count = (size_t)(room + MOST_ACCESSES - replay.accesses);
	if (replay.count >= FEWEST_ACCESSES && install_walk())
		time_placements(&replay);
	free(replay.packed);
}
