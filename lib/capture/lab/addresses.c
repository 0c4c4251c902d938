/* Tells the stalls of memory apart. A bare loop loads from the addresses that miss, in their order,
 * and is timed again with the same lines placed in other ways. */
#include <sys/mman.h>
#include <sys/syscall.h>

#include "capture/lab/study.h"

/* The log's last accesses are timed, after those before them have filled the caches. */
enum { TIMED = 8000, FEWEST_ACCESSES = 2000, MOST_ACCESSES = 400000, MOST_PACKED = 32 << 20 };
enum { LINES_PER_PAGE = EXG_PAGE / EXG_LINE };

/* Each goes through the addresses from (%rsi) up to (%rdi), with rcx and rdx 0. */
enum walking { OVERLAPPED, DEPENDENT, FLUSHING };
static const struct {
	char code[8];
	size_t size;
} walks[] = {
	[OVERLAPPED] = {"\x0f\xb6\x00", 3}, /* movzbl (%rax), %eax */
	[DEPENDENT] = {"\x0f\xb6\x14\x10\x21\xca",
                       6},                /* movzbl (%rax,%rdx), %edx; and %ecx, %edx */
	[FLUSHING] = {"\x0f\xae\x38", 3}, /* clflush (%rax) */
};

struct replay {
	struct exg_study *study;
	const struct exg_logged_access **accesses; /* that miss the first cache or TLB */
	size_t count, timed;
	bool dependent, from_dram;
	struct exg_map page_numbers;
	EXG_LIST(struct packed_page) pages;
};

struct packed_page {
	uint64_t lines; /* a bit for each that is used */
	uint64_t first; /* where the first of them is packed, in lines */
};

/* The list is in the raw log, which has been read by now. */
static double walk(struct replay *replay, enum walking how, size_t first, size_t end)
{
	struct exg_emitter emitter = {.address = EXG_LAB_PACKED + MOST_PACKED};
	struct exg_thread_state state = replay->study->state;
	struct exg_halt halt;

	EXG_EMIT(&emitter, "\x48\x8b\x06"); /* mov (%rsi), %rax */
	exg_buffer_add(&emitter.bytes, walks[how].code, walks[how].size);
	EXG_EMIT(&emitter, "\x48\x83\xc6\x08" /* add $8, %rsi */
	                   "\x48\x39\xfe"     /* cmp %rdi, %rsi */
	                   "\x0f\x82");       /* jb */
	exg_emit_distance(&emitter, emitter.address);
	exg_emit_exit(&emitter);
	state.rip = emitter.address;
	state.general[EXG_RCX] = state.general[EXG_RDX] = 0;
	state.general[EXG_RSI] = EXG_ACCESS_LOG + first * sizeof(uint64_t);
	state.general[EXG_RDI] = EXG_ACCESS_LOG + end * sizeof(uint64_t);

	const bool ran =
		first < end &&
		exg_copy_write(emitter.address, emitter.bytes.data, emitter.bytes.length) &&
		exg_lab_run(replay->study, &state, 1, &halt);

	exg_buffer_free(&emitter.bytes);
	return ran ? (double)halt.ticks[0] : NAN;
}

static struct packed_page *page_of(struct replay *replay, uint64_t address)
{
	const uint64_t page = address / EXG_PAGE;
	const size_t number = exg_map_add(&replay->page_numbers, &page, sizeof page);

	if (number == replay->pages.count)
		*EXG_PUSH(&replay->pages) = (struct packed_page){0};
	return &replay->pages.items[number];
}

static uint64_t line_bit(uint64_t address)
{
	return UINT64_C(1) << address / EXG_LINE % LINES_PER_PAGE;
}

/* Packs the used lines side by side. The pages are taken in a scrambled order, since a prefetcher
 * would follow that of their first use. Returns false if they do not fit. */
static bool pack(struct replay *replay)
{
	uint64_t lines = 0;

	for (size_t i = 0; i < replay->count; i++)
		page_of(replay, replay->accesses[i]->address)->lines |=
			line_bit(replay->accesses[i]->address);

	size_t *order = exg_alloc(replay->pages.count, sizeof *order);

	for (size_t i = 0; i < replay->pages.count; i++) {
		const size_t other = exg_scramble(i) % (i + 1);

		order[i] = order[other];
		order[other] = i;
	}
	for (size_t i = 0; i < replay->pages.count; i++) {
		replay->pages.items[order[i]].first = lines;
		lines += (uint64_t)__builtin_popcountll(replay->pages.items[order[i]].lines);
	}
	free(order);
	if (lines * EXG_LINE + EXG_PAGE > MOST_PACKED)
		return false;
	/* A page that is only read would be the kernel's one page of zeros. */
	for (uint64_t at = 0; at < lines * EXG_LINE; at += EXG_PAGE)
		exg_copy_write(EXG_LAB_PACKED + at, "", 1);
	return true;
}

static uint64_t placed(struct replay *replay, uint64_t address, enum exg_experiment experiment)
{
	if (experiment == EXG_RUN_CACHED)
		return EXG_ACCESS_LOG;
	if (experiment == EXG_RUN_PACKED) {
		const struct packed_page *page = page_of(replay, address);

		address = EXG_LAB_PACKED +
		          EXG_LINE * (page->first + (uint64_t)__builtin_popcountll(
							    page->lines & (line_bit(address) - 1)));
	} else if (experiment != EXG_RUN_SPREAD) {
		return address;
	}
	/* Each page's lines are rotated by an amount of its own. */
	return address - address % EXG_PAGE +
	       (address + exg_scramble(address / EXG_PAGE) * EXG_LINE) % EXG_PAGE;
}

/* A line of a set in DRAM that is new to the log would not be in any cache. */
static double time_once(struct replay *replay)
{
	uint64_t *list = replay->study->raw_log;
	const size_t first = replay->count - replay->timed;
	size_t end = replay->count;

	for (size_t i = first; replay->from_dram && i < replay->count; i++)
		if (replay->accesses[i]->is_new)
			list[end++] = list[i];
	walk(replay, FLUSHING, replay->count, end);
	walk(replay, OVERLAPPED, 0, first);
	return walk(replay, replay->dependent ? DEPENDENT : OVERLAPPED, first, replay->count);
}

static void time_placement(struct replay *replay, enum exg_experiment experiment)
{
	const struct exg_log *log = &replay->study->log;

	for (size_t i = 0; i < replay->count; i++)
		replay->study->raw_log[i] =
			placed(replay, replay->accesses[i]->address, experiment);

	const double ticks = fmin(time_once(replay), fmin(time_once(replay), time_once(replay))) /
	                     (double)replay->timed;

	if (!isnan(ticks))
		replay->study->evidence.cycles[experiment] =
			exg_lab_cycles(replay->study, ticks) * (double)replay->count /
			(log->steps - replay->accesses[0]->step) * log->steps_inside /
			log->iterations;
}

static bool map_packing_space(void)
{
	if (exg_bare_call((uint64_t[7]){SYS_mmap, EXG_LAB_PACKED, MOST_PACKED + EXG_PAGE,
	                                PROT_READ | PROT_WRITE | PROT_EXEC,
	                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, UINT64_MAX}) < 0)
		return false;
	exg_bare_call((uint64_t[7]){SYS_madvise, EXG_LAB_PACKED, MOST_PACKED, MADV_HUGEPAGE});
	return true;
}

static void time_placements(struct replay *replay)
{
	const struct exg_study *study = replay->study;
	const struct exg_suspect *pages = &study->evidence.suspects[EXG_CAUSE_TLB_MISSES];

	if (pages->rate > 0 && exg_is_on_huge_pages(exg_bare_pid(), pages->with) &&
	    !exg_is_on_huge_pages(study->subject->thread, pages->with)) {
		time_placement(replay, EXG_RUN_HUGE_PAGES);
		exg_copy_split_pages(study);
	}
	time_placement(replay, EXG_RUN_ADDRESSES);
	time_placement(replay, EXG_RUN_CACHED);
	if (study->evidence.suspects[EXG_CAUSE_CACHE_CONFLICTS].rate > 0)
		time_placement(replay, EXG_RUN_SPREAD);
	/* Lines that the log has not seen would have to be packed too. */
	if (pages->rate > 0 && study->log.is_closed && pack(replay))
		time_placement(replay, EXG_RUN_PACKED);
}

void exg_time_addresses(struct exg_study *study)
{
	const struct exg_suspect *suspects = study->evidence.suspects;
	const struct exg_suspect *pages = &suspects[EXG_CAUSE_TLB_MISSES];
	const struct exg_suspect *conflicts = &suspects[EXG_CAUSE_CACHE_CONFLICTS];
	const struct exg_logged_access **room = exg_alloc(MOST_ACCESSES, sizeof *room);
	struct replay replay = {
		.study = study,
		.accesses = room + MOST_ACCESSES,
		.dependent = (pages->weight > conflicts->weight ? pages : conflicts)->dependent,
		.from_dram = suspects[EXG_CAUSE_CACHE_MISSES].level == EXG_LEVEL_DRAM};

	for (size_t i = study->log.accesses.count; i > 0 && replay.accesses > room; i--)
		if (study->log.accesses.items[i - 1].hazards & EXG_MISSED)
			*--replay.accesses = &study->log.accesses.items[i - 1];
	replay.count = (size_t)(room + MOST_ACCESSES - replay.accesses);
	replay.timed = replay.count / 2 < TIMED ? replay.count / 2 : TIMED;
	if (replay.count >= FEWEST_ACCESSES &&
	    2 * (pages->weight + conflicts->weight) > suspects[EXG_CAUSE_BANDWIDTH].weight &&
	    map_packing_space())
		time_placements(&replay);
	exg_map_free(&replay.page_numbers);
	free(replay.pages.items);
	free(room);
}
