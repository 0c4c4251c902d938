/* study.h: what the files of the lab share. */
#ifndef EXG_CAPTURE_LAB_STUDY_H
#define EXG_CAPTURE_LAB_STUDY_H

#include "capture/lab/access_log.h"
#include "capture/lab/lab.h"
#include "capture/process.h"
#include "capture/translator.h"
#include "cause/evidence.h"

enum { EXG_LINE = 64, EXG_PAGE = 4096, EXG_CHUNK = 2 << 20 };

/* The lab's own memory in the bare process, beyond the translator's. */
#define EXG_LAB_UNDO (EXG_BARE_SPARE + (96 << 20))
#define EXG_LAB_PACKED (EXG_RECORDING_EXIT + (128 << 20))

/* An instruction of the program. Its counts are of the times that the loop ran it. */
struct exg_site {
	struct exg_instruction instruction;
	unsigned ways; /* from exg_access_ways */
	bool is_own, begins_block;
	double runs, taken, denormals;
	double mispredictions, wrong_exits; /* the second are those at which it left the loop */
};

enum exg_hazard { EXG_NO_FORWARDING = 1, EXG_SPLIT = 2, EXG_ALIASED = 4, EXG_MISSED = 8 };

struct exg_logged_access {
	uint64_t address;
	uint32_t size, site;
	uint32_t step, iteration; /* instructions and passes through the head, since the start */
	bool loads, stores;
	bool inside;              /* the loop made it, or a function that the loop called */
	bool is_new, is_new_page; /* nothing in the log touched its line, or its page, before */
	uint8_t hazards;          /* of enum exg_hazard */
};

/* One run of a basic block. */
struct exg_position {
	uint32_t block;
	uint32_t access, step; /* the numbers of its first */
	bool inside, mispredicted;
	/* It needs the kernel, or is a string instruction with more data than can be kept near. */
	bool defies_timing;
};

struct exg_log {
	EXG_LIST(struct exg_position) positions;
	EXG_LIST(struct exg_logged_access) accesses;
	uint32_t steps, steps_inside;
	uint32_t passes, steps_of_whole; /* through the head; the steps inside before the last */
	double iterations;               /* with the unfinished one as a fraction */
	size_t lines, pages;             /* that it touches, once they have been marked */
	bool is_closed; /* it has stopped finding new lines, so it has seen the working set */
	unsigned depth; /* of the calls under way that the loop made */
	bool ended;     /* the copy can go no further */
};

/* A part of the address space of 2 MiB, which is copied whole or else page by page. */
struct exg_chunk {
	uint64_t address;
	bool whole;
};

struct exg_study {
	const struct exg_lab_subject *subject;
	double started, seconds; /* the second is what it may take */
	uint64_t first_tick;
	struct exg_evidence evidence;

	struct exg_mappings mappings;
	struct exg_map chunk_numbers;
	EXG_LIST(struct exg_chunk) chunks;
	EXG_LIST(uint64_t) rooms;
	uint8_t *undo; /* our view of EXG_LAB_UNDO */
	struct exg_map undo_lines;

	struct exg_mirror mirror;
	struct exg_translator translator;
	uint64_t *raw_log; /* our view of EXG_ACCESS_LOG */
	const uint64_t *first_entry;
	struct exg_map site_numbers;
	EXG_LIST(struct exg_site) sites;
	EXG_LIST(uint32_t) site_of; /* for each of the translator's instructions */
	struct exg_log log;
	struct exg_thread_state state; /* the copy's registers before the position `at` */
	size_t at;
};

static inline double exg_share_spent(const struct exg_study *study)
{
	return (exg_now() - study->started) / study->seconds;
}

/* The loop's iterations that so many steps of it make. */
static inline double exg_log_iterations(const struct exg_log *log, double steps)
{
	return steps * log->iterations / log->steps_inside;
}

static inline const struct exg_basic_block *exg_block_at(const struct exg_study *study, size_t at)
{
	return &study->translator.blocks.items[study->log.positions.items[at].block];
}

static inline struct exg_site *exg_site_in(const struct exg_study *study,
                                           const struct exg_basic_block *block, size_t place)
{
	return &study->sites.items[study->site_of.items[block->first + place]];
}

enum { EXG_EXCEPTION_FLAGS = 0x3f, EXG_DENORMALS_ARE_ZERO = 0x40, EXG_FLUSH_TO_ZERO = 0x8000 };

/* It lies among the x87 registers, as in XSAVE's area. */
static inline uint32_t *exg_mxcsr(struct exg_thread_state *state)
{
	return (uint32_t *)(state->groups + 24);
}

/* copy.c: the copy's memory. */
bool exg_copy_supply(void *study, uint64_t address);
bool exg_copy_map(uint64_t address, size_t size); /* zeros, on huge pages if they fit */
bool exg_copy_write(uint64_t address, const void *bytes, size_t size);
bool exg_copy_install(struct exg_emitter *emitter); /* writes its code, and frees that */
/* Makes the pages that the first `accesses` of the log stored to equal to the program's again. */
void exg_copy_restore(struct exg_study *study, size_t accesses);
/* A chunk of zeros for the lab's own use, within 1 GiB of the address; or 0. */
uint64_t exg_copy_room(struct exg_study *study, uint64_t near);
void exg_copy_drop_rooms(struct exg_study *study);
/* Whether most of what the process has in memory of that mapping lies on huge pages. */
bool exg_is_on_huge_pages(pid_t process, uint64_t address);
/* Maps the same memory by small pages. The program's code may not be run afterwards. */
void exg_copy_split_pages(const struct exg_study *study);

/* timing.c: runs of code in the copy. Before each, the lines that were saved are put back. */
void exg_undo_save(struct exg_study *study, uint64_t address, size_t size);
void exg_undo_forget(struct exg_study *study); /* puts them back for the last time */
/* Runs from the state until the code jumps to the exit. False if it does not get there. */
bool exg_lab_run(struct exg_study *study, const struct exg_thread_state *state, unsigned times,
                 struct exg_halt *halt);
/* The time-stamp ticks that such a run usually takes, when it is repeated; NAN if it fails. */
double exg_lab_ticks(struct exg_study *study, const struct exg_thread_state *state,
                     struct exg_halt *halt);
double exg_lab_cycles(const struct exg_study *study, double ticks);
void exg_emit_exit(struct exg_emitter *emitter);

/* watch.c: the log. */
struct exg_log_limits {
	size_t steps, accesses;
	double share; /* of the study's time */
};

bool exg_watch_open(struct exg_study *study);
void exg_watch_close(struct exg_study *study);
/* Runs on from study->state, which must be at the log's end, until the log is that long. */
void exg_watch_extend(struct exg_study *study, struct exg_log *log, struct exg_log_limits limits);
/* Brings the copy and study->state to that position of study->log. */
bool exg_watch_seek(struct exg_study *study, size_t position);
/* Counts the denormals that each site meets in the first iterations. */
void exg_watch_denormals(struct exg_study *study);

/* Sums something over the sites, and remembers the one that has most of it. */
struct exg_site_sum {
	double sum, most;
	size_t site;
};

void exg_site_sum_add(struct exg_site_sum *total, size_t site, double times);
/* Makes the cause a suspect, at `weight` cycles for each time. NULL if it is too rare. */
struct exg_suspect *exg_suspect(struct exg_study *study, enum exg_cause cause,
                                const struct exg_site_sum *total, double weight);

/* What the log shows: each fills in its suspects, and some columns. */
void exg_suspect_branches(struct exg_study *study, struct exg_row *row);
void exg_suspect_hazards(struct exg_study *study, struct exg_row *row);
void exg_suspect_misses(struct exg_study *study);
void exg_suspect_sharing(struct exg_study *study,
                         struct exg_row *row); /* afterwards the copy cannot seek */
/* The step that the site's address mostly takes in an iteration, or 0. */
uint64_t exg_site_stride(const struct exg_log *log, uint32_t site);
/* Marks the accesses that are new, and counts the log's lines and pages. */
void exg_mark_new_lines(struct exg_log *log);

struct exg_cache_shape {
	size_t sets, ways;
};

struct exg_cache_shape exg_cache_shape(int level); /* of the data caches 1 to 3 */

/* The experiments. */
void exg_time_branches(struct exg_study *study);
void exg_time_straight_code(struct exg_study *study);
void exg_time_addresses(struct exg_study *study);

#endif
