/* Simulates the first two caches and the TLB on the log, and finds the pattern of the misses. */
#include <unistd.h>

#include "capture/lab/study.h"

/* Cycles, roughly, on any current core: for a line from each level, when it is waited for and when
 * it streams; and for a page that each TLB lacks. They only apportion a stall that was measured. */
static const double latency[] = {[2] = 10, [3] = 50, [EXG_LEVEL_DRAM] = 350};
static const double streaming[] = {[2] = 3, [3] = 8, [EXG_LEVEL_DRAM] = 30};
enum { SECOND_TLB_WEIGHT = 7, PAGE_WALK_WEIGHT = 50 };
static const struct exg_cache_shape first_tlb = {1, 64}, second_tlb = {256, 8};

enum { LINES_PER_PAGE = EXG_PAGE / EXG_LINE, STREAMS = 16, LONGEST_ACCESS = 1 << 20 };

/* The share of a log's lines that only its second half touches, if it has seen them all. */
#define FEW_NEW_LINES 0.15

/* Each set holds its tags by their last use. */
struct cache {
	struct exg_cache_shape shape;
	uint64_t *tags;
};

struct site_misses {
	/* Misses that are no conflicts: to the second cache, beyond it, and to new lines. */
	double from[3];
	double conflicts[2], streamed, first_tlb, second_tlb;
	uint64_t lowest, highest;
	bool loads;
};

struct memory {
	/* An `even` one spreads the lines over its sets by a hash, so no stride conflicts. */
	struct cache real[2], even[2], tlbs[2];
	uint64_t stream_ends[STREAMS];
	size_t stream_count;
	struct site_misses *sites;
};

struct exg_cache_shape exg_cache_shape(int level)
{
	const long size = sysconf(level == 1 ? _SC_LEVEL1_DCACHE_SIZE : _SC_LEVEL2_CACHE_SIZE);
	const long ways = sysconf(level == 1 ? _SC_LEVEL1_DCACHE_ASSOC : _SC_LEVEL2_CACHE_ASSOC);

	if (ways <= 0 || size < ways * EXG_PAGE) /* a hypervisor may hide them */
		return (struct exg_cache_shape){level == 1 ? 64 : 1024, 8};
	return (struct exg_cache_shape){(size_t)(size / ways / EXG_LINE), (size_t)ways};
}

static struct cache cache_of(struct exg_cache_shape shape)
{
	return (struct cache){shape, exg_alloc(shape.sets * shape.ways, sizeof(uint64_t))};
}

static bool misses(struct cache *cache, uint64_t index, uint64_t tag)
{
	uint64_t *set = cache->tags + index % cache->shape.sets * cache->shape.ways, carried = tag;

	for (size_t way = 0; way < cache->shape.ways; way++) {
		const uint64_t here = set[way];

		set[way] = carried;
		if (here == tag)
			return false;
		carried = here;
	}
	return true;
}

/* A prefetcher follows misses to neighbouring lines. */
static bool continues_stream(struct memory *memory, uint64_t line)
{
	for (size_t i = 0; i < STREAMS; i++) {
		if (line != memory->stream_ends[i] && line + 2 - memory->stream_ends[i] <= 4) {
			memory->stream_ends[i] = line;
			return true;
		}
	}
	memory->stream_ends[memory->stream_count++ % STREAMS] = line;
	return false;
}

/* Returns whether the first cache or the first TLB lacked it. */
static bool touch(struct memory *memory, uint64_t line, bool is_new, struct site_misses *site)
{
	const uint64_t page = line / LINES_PER_PAGE, hash = exg_scramble(page);
	/* A page lies anywhere in physical memory, but keeps its lines in order. */
	const uint64_t indexes[] = {hash * LINES_PER_PAGE + line % LINES_PER_PAGE, hash + line};
	const bool real = misses(&memory->real[0], indexes[0], line);
	const bool even = misses(&memory->even[0], indexes[1], line);
	const bool real_far = real && misses(&memory->real[1], indexes[0], line);
	const bool even_far = even && misses(&memory->even[1], indexes[1], line);
	const bool streams = real && continues_stream(memory, line);
	const bool unmapped = misses(&memory->tlbs[0], 0, page);

	if (unmapped && !streams)
		++*(misses(&memory->tlbs[1], hash, page) ? &site->second_tlb : &site->first_tlb);
	if (real && even)
		site->from[is_new ? 2 : real_far && even_far]++;
	site->conflicts[0] += real && !even;
	site->conflicts[1] += real_far && !even_far;
	site->streamed += streams && even;
	return real || unmapped;
}

/* The first half of the loop's accesses only fills the caches, so the others count twice. */
static void simulate(struct memory *memory, struct exg_log *log)
{
	struct site_misses uncounted = {0};
	size_t filling = 0, seen = 0;

	for (size_t i = 0; i < log->accesses.count; i++)
		filling += log->accesses.items[i].inside;
	for (size_t i = 0; i < log->accesses.count; i++) {
		struct exg_logged_access *access = &log->accesses.items[i];
		struct site_misses *site = &memory->sites[access->site];
		const uint64_t size = access->size < LONGEST_ACCESS ? access->size : LONGEST_ACCESS;

		seen += access->inside;
		site->loads |= access->loads;
		if (!site->lowest || access->address < site->lowest)
			site->lowest = access->address;
		if (access->address + access->size > site->highest)
			site->highest = access->address + access->size;
		for (uint64_t line = access->address / EXG_LINE;
		     line * EXG_LINE < access->address + size; line++)
			if (touch(memory, line, access->is_new || size == LONGEST_ACCESS,
			          access->inside && 2 * seen > filling ? site : &uncounted))
				access->hazards |= EXG_MISSED;
	}
}

void exg_mark_new_lines(struct exg_log *log)
{
	struct exg_map pages = {0};
	/* A bit for each line of each page. */
	uint64_t *touched = exg_alloc(log->accesses.count, sizeof *touched);
	size_t late = 0;

	for (size_t i = log->lines = 0; i < log->accesses.count; i++) {
		struct exg_logged_access *access = &log->accesses.items[i];
		/* A string instruction is judged by its middle. */
		const uint64_t line = (access->address + access->size / 2) / EXG_LINE;
		const uint64_t page = line / LINES_PER_PAGE, bit = UINT64_C(1)
		                                                   << line % LINES_PER_PAGE;
		const size_t lines = access->size > EXG_LINE ? access->size / EXG_LINE : 1;
		const size_t number = exg_map_add(&pages, &page, sizeof page);

		access->is_new = !(touched[number] & bit);
		touched[number] |= bit;
		log->lines += access->is_new ? lines : 0;
		late += access->is_new && 2 * i >= log->accesses.count ? lines : 0;
	}
	log->pages = pages.count;
	exg_map_free(&pages);
	free(touched);
	log->is_closed = (double)late <= FEW_NEW_LINES * (double)log->lines;
}

/* Whether the site's address often lies at the end of a longer chain of loads than the last time.
 */
static bool is_dependent(const struct exg_study *study, const struct exg_site *wanted)
{
	enum { ENOUGH_TIMES = 100, MOST_STEPS = 8000 };
	const struct exg_log *log = &study->log;
	unsigned depths[EXG_PLACE_COUNT] = {0}, last = 0, deeper = 0, times = 0;
	unsigned restart = 0; /* what follows a mispredicted branch waits for its condition */

	for (size_t at = 0; at < log->positions.count && times < ENOUGH_TIMES &&
	                    log->positions.items[at].step < MOST_STEPS;
	     at++) {
		for (size_t i = 0; i < exg_block_at(study, at)->count; i++) {
			const struct exg_site *site =
				exg_site_in(study, exg_block_at(study, at), i);
			struct exg_dependencies reads, writes;
			unsigned address = restart, depth = 0;

			exg_accesses_of(&site->instruction, &reads, &writes);
			for (unsigned k = 0; k < reads.count && !exg_is_idiom(&site->instruction);
			     k++) {
				const struct exg_dependency *read = &reads.items[k];
				unsigned *most =
					read->use == EXG_USE_BASE || read->use == EXG_USE_INDEX
						? &address
						: &depth;

				if (read->place != EXG_NO_PLACE &&
				    read->place != EXG_PLACE_MEMORY && depths[read->place] > *most)
					*most = depths[read->place];
			}
			if (site == wanted) {
				deeper += times++ && address > last;
				last = address;
			}
			if (log->positions.items[at].mispredicted &&
			    site->instruction.opcode->flow != EXG_STRAIGHT && depth > restart)
				restart = depth;
			address += site->instruction.opcode->loads;
			for (unsigned k = 0; k < writes.count; k++)
				if (writes.items[k].place != EXG_NO_PLACE)
					depths[writes.items[k].place] =
						address > depth ? address : depth;
		}
	}
	return 3 * deeper > times;
}

/* A log that stopped finding new lines has seen the whole set. Otherwise a stream is taken to run
 * through its mapping, and other accesses to fill their range. */
static uint64_t working_set(const struct exg_study *study, const struct site_misses *site)
{
	const struct exg_vma *mapping = exg_mapping_at(&study->mappings, site->highest - 1);

	if (study->log.is_closed)
		return study->log.lines * EXG_LINE;
	if (!mapping)
		return 0;
	if (2 * site->streamed > site->from[0] + site->from[1] + site->from[2] ||
	    site->lowest < mapping->address)
		return mapping->end - mapping->address;
	return site->highest - site->lowest;
}

/* sysconf gives AMD's for the whole socket, and not the part that one core can use. */
static uint64_t third_cache_bytes(void)
{
	static uint64_t bytes = UINT64_MAX;
	char text[32] = "";

	if (bytes == UINT64_MAX) {
		FILE *size = fopen("/sys/devices/system/cpu/cpu0/cache/index3/size", "re");

		bytes = size && fgets(text, sizeof text, size) ? strtoull(text, NULL, 10) << 10 : 0;
		if (size)
			fclose(size);
	}
	return bytes;
}

static uint64_t level_of(uint64_t bytes)
{
	const struct exg_cache_shape second = exg_cache_shape(2);

	return bytes <= second.sets * second.ways * EXG_LINE ? 2
	       : bytes <= third_cache_bytes()                ? 3
	                                                     : EXG_LEVEL_DRAM;
}

enum { MISSES, STREAMS_IN, CONFLICTS, TLB, KINDS };
static const enum exg_cause causes[KINDS] = {EXG_CAUSE_CACHE_MISSES, EXG_CAUSE_BANDWIDTH,
                                             EXG_CAUSE_CACHE_CONFLICTS, EXG_CAUSE_TLB_MISSES};

struct findings {
	struct exg_site_sum cycles[KINDS];
	double times[KINDS];
};

static uint64_t level_of_site(const struct exg_study *study, const struct site_misses *site)
{
	return level_of(site->from[2] > 0 ? working_set(study, site) : study->log.lines * EXG_LINE);
}

static void weigh(const struct exg_study *study, struct findings *findings, size_t site,
                  const struct site_misses *counts)
{
	const uint64_t level = level_of_site(study, counts);
	const double all = counts->from[0] + counts->from[1] + counts->from[2];
	const size_t kind =
		2 * counts->streamed > all && !is_dependent(study, &study->sites.items[site])
			? STREAMS_IN
			: MISSES;
	const double *each = kind == MISSES ? latency : streaming;

	exg_site_sum_add(&findings->cycles[kind], site,
	                 2 * (counts->from[0] * each[2] +
	                      counts->from[1] * each[level > 3 ? level : 3] +
	                      counts->from[2] * each[level]));
	exg_site_sum_add(&findings->cycles[CONFLICTS], site,
	                 2 * (counts->conflicts[0] * latency[2] +
	                      counts->conflicts[1] * (latency[3] - latency[2])));
	exg_site_sum_add(&findings->cycles[TLB], site,
	                 2 * (counts->first_tlb * SECOND_TLB_WEIGHT +
	                      counts->second_tlb * PAGE_WALK_WEIGHT));
	findings->times[kind] += 2 * all;
	findings->times[CONFLICTS] += 2 * fmax(counts->conflicts[0], counts->conflicts[1]);
	findings->times[TLB] += 2 * (counts->first_tlb + counts->second_tlb);
}

static void describe(struct exg_study *study, size_t kind, struct exg_suspect *suspect, size_t site,
                     const struct site_misses *counts)
{
	suspect->stores = !counts->loads;
	suspect->stride = exg_site_stride(&study->log, (uint32_t)site);
	suspect->dependent = is_dependent(study, &study->sites.items[site]);
	suspect->bytes = working_set(study, counts);
	suspect->with = counts->highest - 1;
	if (kind == CONFLICTS)
		suspect->level =
			counts->conflicts[1] * latency[3] > counts->conflicts[0] * latency[2] ? 3
											      : 2;
	else if (kind != TLB)
		suspect->level = counts->from[0] * latency[2] >
		                                 (counts->from[1] + counts->from[2]) * latency[3]
		                         ? 2
		                         : level_of_site(study, counts);
	else if (study->log.is_closed)
		suspect->bytes = study->log.pages * EXG_PAGE;
}

void exg_suspect_misses(struct exg_study *study)
{
	struct memory memory = {.tlbs = {cache_of(first_tlb), cache_of(second_tlb)},
	                        .sites = exg_alloc(study->sites.count, sizeof *memory.sites)};
	struct exg_suspect *pages = &study->evidence.suspects[EXG_CAUSE_TLB_MISSES];
	struct findings findings = {0};

	for (int level = 0; level < 2; level++) {
		memory.real[level] = cache_of(exg_cache_shape(level + 1));
		memory.even[level] = cache_of(exg_cache_shape(level + 1));
	}
	exg_mark_new_lines(&study->log);
	simulate(&memory, &study->log);
	for (size_t i = 0; i < study->sites.count; i++)
		weigh(study, &findings, i, &memory.sites[i]);
	for (size_t kind = 0; kind < KINDS; kind++) {
		const size_t site = findings.cycles[kind].site;
		struct exg_suspect *suspect =
			exg_suspect(study, causes[kind], &findings.cycles[kind], 1);

		if (!suspect)
			continue;
		suspect->rate = findings.times[kind] / study->log.iterations;
		describe(study, kind, suspect, site, &memory.sites[site]);
	}
	/* For a dense set, huge pages are the only cure, and the program may have them. */
	if (pages->rate > 0 && !study->log.is_closed &&
	    exg_is_on_huge_pages(study->subject->thread, pages->with))
		*pages = (struct exg_suspect){0};
	for (int level = 0; level < 2; level++) {
		free(memory.real[level].tags);
		free(memory.even[level].tags);
		free(memory.tlbs[level].tags);
	}
	free(memory.sites);
}
