/* Simulates the first two caches and the TLB on the log, and finds the pattern of the misses. */
#include <sched.h>
#include <sys/param.h>

#include "capture/lab/study.h"

/* Cycles, roughly, on any current core: for a line from each level, when it is waited for and when
 * it streams; and for a page that each TLB lacks. They only apportion a stall that was measured. */
static const double latency[] = {[2] = 10, [3] = 50, [EXG_LEVEL_DRAM] = 350};
static const double streaming[] = {[2] = 3, [3] = 8, [EXG_LEVEL_DRAM] = 30};
enum { SECOND_TLB_WEIGHT = 7, PAGE_WALK_WEIGHT = 40, FAR_WALK_WEIGHT = 100 };
/* Over a larger range, a walk misses the caches itself. */
enum { NEAR_WALK_RANGE = 64 << 20 };
enum { CODE_LINE_WEIGHT = 8 };
static const struct exg_cache_shape code_cache = {64, 8};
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
	double new_lines, new_pages; /* in the whole log */
	uint64_t lowest, highest, stride;
	bool loads, stalls;
	bool is_large; /* it spans several lines at a time */
};

struct memory {
	/* An `even` one spreads the lines over its sets by a hash, so no stride conflicts. */
	struct cache real[2], even[2], tlbs[2];
	struct stream {
		uint64_t end, length;
	} streams[STREAMS];
	size_t stream_count;
	struct site_misses *sites;
};

static size_t listed(int level, const char *name)
{
	char text[96];

	/* The first level has two caches, and so two entries. */
	snprintf(text, sizeof text, "/sys/devices/system/cpu/cpu%d/cache/index%d/%s",
	         sched_getcpu(), level == 1 ? 0 : level, name);

	FILE *file = fopen(text, "re");
	const size_t number = file && fgets(text, sizeof text, file) ? strtoul(text, NULL, 10) : 0;

	if (file)
		fclose(file);
	return number;
}

struct exg_cache_shape exg_cache_shape(int level)
{
	/* A hypervisor may hide them. */
	static const struct exg_cache_shape usual[] = {[1] = {64, 8}, {1024, 8}, {16384, 16}};
	static struct exg_cache_shape shapes[EXG_COUNT(usual)];

	if (!shapes[level].ways)
		shapes[level] = (struct exg_cache_shape){listed(level, "number_of_sets"),
		                                         listed(level, "ways_of_associativity")};
	if (shapes[level].sets < LINES_PER_PAGE || !shapes[level].ways)
		shapes[level] = usual[level];
	return shapes[level];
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

/* A prefetcher follows misses to neighbouring lines. Two alone may be one object. */
static bool continues_stream(struct memory *memory, uint64_t line)
{
	for (struct stream *stream = memory->streams; stream < memory->streams + STREAMS;
	     stream++) {
		if (line != stream->end && line + 2 - stream->end <= 4) {
			stream->end = line;
			return ++stream->length > 2;
		}
	}
	memory->streams[memory->stream_count++ % STREAMS] = (struct stream){line, 1};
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
	if (even)
		site->from[is_new ? 2 : even_far]++;
	/* Two placements differ by chance too, but in both directions. */
	site->conflicts[0] += (int)real - (int)even;
	site->conflicts[1] += (int)real_far - (int)even_far;
	site->streamed += streams && even;
	site->stalls |= real || unmapped;
	return real || unmapped;
}

/* The first half of the loop's accesses only fills the caches, so the others count twice. */
static void simulate(struct memory *memory, struct exg_log *log)
{
	struct site_misses uncounted = {0};
	size_t filling = 0, seen = 0;

	for (size_t i = 0; i < log->accesses.count; i++)
		filling += log->accesses.items[i].inside;
	EXG_EACH (access, &log->accesses) {
		struct site_misses *site = &memory->sites[access->site];
		const uint64_t size = access->size < LONGEST_ACCESS ? access->size : LONGEST_ACCESS;

		seen += access->inside;
		site->loads |= access->loads;
		site->is_large |= access->size > EXG_LINE;
		site->new_lines += access->is_new;
		site->new_pages += access->is_new_page;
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
	EXG_SCOPED(map) pages = {0};
	/* A bit for each line of each page. */
	EXG_AUTOFREE uint64_t *touched = exg_alloc(log->accesses.count, sizeof *touched);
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
		access->is_new_page = !touched[number];
		touched[number] |= bit;
		log->lines += access->is_new ? lines : 0;
		late += access->is_new && 2 * i >= log->accesses.count ? lines : 0;
	}
	log->pages = pages.count;
	log->is_closed = (double)late <= FEW_NEW_LINES * (double)log->lines;
}

/* How many loads in a row lead to each register, and to each word that was stored. */
struct depths {
	unsigned places[EXG_PLACE_COUNT], words[EXG_PAGE / sizeof(uint64_t)];
	unsigned restart; /* what follows a mispredicted branch waits for its condition */
};

/* Returns the depth of the instruction's address. `word` is where it loads or stores, or NULL. */
static unsigned follow(struct depths *depths, const struct exg_instruction *instruction,
                       unsigned *word, bool mispredicted)
{
	struct exg_dependencies reads, writes;
	unsigned address = depths->restart, depth = 0;

	exg_accesses_of(instruction, &reads, &writes);
	for (unsigned i = 0; i < reads.count && !exg_is_idiom(instruction); i++) {
		const struct exg_dependency *read = &reads.items[i];
		unsigned *most =
			read->use == EXG_USE_BASE || read->use == EXG_USE_INDEX ? &address : &depth;

		if (read->place != EXG_NO_PLACE && read->place != EXG_PLACE_MEMORY)
			*most = MAX(*most, depths->places[read->place]);
	}
	depth = MAX(depth, address + instruction->opcode->loads);
	if (word && instruction->opcode->loads)
		depth = MAX(depth, *word);
	if (word && instruction->opcode->stores)
		*word = depth;
	if (mispredicted)
		depths->restart = depth;
	EXG_EACH (write, &writes)
		if (write->place != EXG_NO_PLACE)
			depths->places[write->place] = depth;
	return address;
}

/* Whether the site's address often lies at the end of a longer chain of loads than the last time.
 * Only words that the log has met before can carry a chain. Steady steps need not wait for a
 * branch, since the wrong path takes them too. */
static bool is_dependent(const struct exg_study *study, size_t wanted, bool is_steady)
{
	enum { ENOUGH_TIMES = 100, MOST_STEPS = 20000 };
	const struct exg_log *log = &study->log;
	const struct exg_logged_access *access = log->accesses.items,
				       *end = access + log->accesses.count;
	struct depths depths = {0};
	unsigned last = 0, deeper = 0, times = 0, step = 0;

	for (size_t at = 0; at < log->positions.count && times < ENOUGH_TIMES && step < MOST_STEPS;
	     at++) {
		const struct exg_basic_block *block = exg_block_at(study, at);

		for (size_t i = 0; i < block->count; i++, step++) {
			const struct exg_site *site = exg_site_in(study, block, i);
			unsigned *word = NULL;

			for (; access < end && access->step == step; access++)
				if (!(access->hazards & EXG_MISSED))
					word = &depths.words[access->address % EXG_PAGE /
					                     sizeof(uint64_t)];

			const unsigned depth =
				follow(&depths, &site->instruction, word,
			               !is_steady && i + 1 == block->count &&
			                       log->positions.items[at].mispredicted);

			if (site == &study->sites.items[wanted]) {
				deeper += times++ && depth > last;
				last = depth;
			}
		}
	}
	return 3 * deeper > times;
}

static bool is_stream(const struct site_misses *site)
{
	return 2 * site->streamed > site->from[0] + site->from[1] + site->from[2];
}

/* The bytes that the site's pages span. A log that stopped finding new lines has seen them all.
 * Otherwise steady steps to new lines are taken to run through their mapping, and others to fill
 * their range. */
static uint64_t range_of(const struct exg_study *study, const struct site_misses *site)
{
	const struct exg_vma *mapping = exg_mapping_at(&study->mappings, site->highest - 1);

	if (study->log.is_closed || !mapping)
		return study->log.pages * EXG_PAGE;
	if (site->lowest < mapping->address ||
	    ((is_stream(site) || site->stride) && site->from[2] > site->from[0] + site->from[1]))
		return mapping->end - mapping->address;
	return MAX(site->highest - site->lowest, study->log.pages * EXG_PAGE);
}

/* If the site used whole pages, many of the lines that were seen would share one by chance. Where
 * they clearly do not, it uses one line in each. */
static uint64_t working_set(const struct exg_study *study, const struct site_misses *site)
{
	enum { MANY = 8, CLEARLY_FEWER = 4 };
	const uint64_t pages = range_of(study, site) / EXG_PAGE;
	const double by_chance = site->new_lines * site->new_lines / (2.0 * (double)pages);

	if (study->log.is_closed || site->from[2] == 0)
		return study->log.lines * EXG_LINE;
	if (by_chance > MANY &&
	    CLEARLY_FEWER * (site->new_lines - site->new_pages) <
	            fmin(by_chance, site->new_lines) &&
	    !site->is_large)
		return pages * EXG_LINE;
	return pages * EXG_PAGE;
}

static uint64_t level_of(uint64_t bytes)
{
	/* A larger cache is shared by so many cores that one program cannot count on more. */
	enum { MOST_CACHED = 32 << 20 };

	for (int level = 2; level < EXG_LEVEL_DRAM && bytes <= MOST_CACHED; level++)
		if (bytes <= exg_cache_shape(level).sets * exg_cache_shape(level).ways * EXG_LINE)
			return (uint64_t)level;
	return EXG_LEVEL_DRAM;
}

enum { MISSES, STREAMS_IN, CONFLICTS, TLB, KINDS };
static const enum exg_cause causes[KINDS] = {EXG_CAUSE_CACHE_MISSES, EXG_CAUSE_BANDWIDTH,
                                             EXG_CAUSE_CACHE_CONFLICTS, EXG_CAUSE_TLB_MISSES};

struct findings {
	struct exg_site_sum cycles[KINDS];
	double times[KINDS];
};

static void weigh(const struct exg_study *study, struct findings *findings, size_t site,
                  const struct site_misses *counts)
{
	const uint64_t level = level_of(working_set(study, counts));
	const double all = counts->from[0] + counts->from[1] + counts->from[2];
	const size_t kind = is_stream(counts) ? STREAMS_IN : MISSES;
	const int walk =
		range_of(study, counts) > NEAR_WALK_RANGE ? FAR_WALK_WEIGHT : PAGE_WALK_WEIGHT;
	const double *each = kind == MISSES ? latency : streaming;

	exg_site_sum_add(&findings->cycles[kind], site,
	                 2 * (counts->from[0] * (counts->stride ? streaming : each)[2] +
	                      counts->from[1] * each[level > 3 ? level : 3] +
	                      counts->from[2] * each[level]));
	exg_site_sum_add(&findings->cycles[CONFLICTS], site,
	                 2 * (counts->conflicts[0] * latency[2] +
	                      counts->conflicts[1] * (latency[3] - latency[2])));
	exg_site_sum_add(&findings->cycles[TLB], site,
	                 2 * (counts->first_tlb * SECOND_TLB_WEIGHT + counts->second_tlb * walk));
	findings->times[kind] += 2 * all;
	findings->times[CONFLICTS] += 2 * fmax(counts->conflicts[0], counts->conflicts[1]);
	findings->times[TLB] += 2 * (counts->first_tlb + counts->second_tlb);
}

static void describe(struct exg_study *study, size_t kind, struct exg_suspect *suspect, size_t site,
                     const struct site_misses *counts)
{
	suspect->stores = !counts->loads;
	suspect->stride = counts->stride;
	suspect->dependent = kind != STREAMS_IN && is_dependent(study, site, suspect->stride);
	suspect->bytes = kind == TLB ? range_of(study, counts) : working_set(study, counts);
	suspect->with = counts->highest - 1;
	if (kind == CONFLICTS)
		suspect->level =
			counts->conflicts[1] * latency[3] > counts->conflicts[0] * latency[2] ? 3
											      : 2;
	else if (kind == TLB)
		suspect->level = counts->second_tlb > counts->first_tlb ? 3 : 2;
	else
		suspect->level = counts->from[0] * latency[2] >
		                                 (counts->from[1] + counts->from[2]) * latency[3]
		                         ? 2
		                         : level_of(suspect->bytes);
}

/* Code that the first cache cannot hold adds to what its jumps cost the front end. */
static void suspect_large_code(struct exg_study *study)
{
	const struct exg_log *log = &study->log;
	struct exg_suspect *fetch = &study->evidence.suspects[EXG_CAUSE_FETCH];
	struct cache cache = cache_of(code_cache);
	double missed = 0, bytes = 0;

	EXG_EACH (site, &study->sites)
		bytes += site->runs > 0 ? site->instruction.size : 0;
	for (size_t at = 0; at < log->positions.count; at++) {
		const struct exg_basic_block *block = exg_block_at(study, at);

		for (uint64_t line = block->address / EXG_LINE; line * EXG_LINE < block->end;
		     line++)
			missed += misses(&cache, line, line) && log->positions.items[at].inside &&
			          2 * at > log->positions.count;
	}
	missed *= 2 / log->iterations;
	if (CODE_LINE_WEIGHT * missed > fetch->weight) {
		fetch->bytes = (uint64_t)bytes;
		fetch->rate += missed;
	}
	fetch->weight += CODE_LINE_WEIGHT * missed;
	free(cache.tags);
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
	suspect_large_code(study);
	simulate(&memory, &study->log);
	for (uint32_t i = 0; i < study->sites.count; i++) {
		if (!memory.sites[i].stalls)
			continue;
		for (size_t level = 0; level < 2; level++)
			memory.sites[i].conflicts[level] =
				fmax(0, memory.sites[i].conflicts[level]);
		memory.sites[i].stride = exg_site_stride(&study->log, i);
		weigh(study, &findings, i, &memory.sites[i]);
	}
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
