/* evidence.h: what exg-capture found out about a loop's stalls. This is the one writer and the one
 * reader of the experiments and suspects columns:
 *
 *	experiments  straight:19.1 forwarded:1.52
 *	suspects     store-forwarding,at=401290,rate=1,weight=15,with=401288 */
#ifndef EXG_CAUSE_EVIDENCE_H
#define EXG_CAUSE_EVIDENCE_H

#include "cause/cause.h"
#include "job/columns.h"

enum exg_experiment {
	/* Some iterations as straight code, which has no jumps or calls, with all data in the
	 * first-level cache. The next four each take one kind of stall out of that. */
	EXG_RUN_STRAIGHT,
	EXG_RUN_FLUSHED,
	EXG_RUN_FORWARDED,
	EXG_RUN_ALIGNED,
	EXG_RUN_UNALIASED,
	/* The program's own code with its data fetched beforehand: for the first time, and when
	 * the branch predictor has learnt that stretch by heart. */
	EXG_RUN_FRESH,
	EXG_RUN_LEARNT,
	/* Only loads, from the loop's addresses. The next four place the same lines otherwise: on
	 * huge pages, evenly over the sets, evenly in few pages, and all in the first cache. */
	EXG_RUN_ADDRESSES,
	EXG_RUN_HUGE_PAGES,
	EXG_RUN_SPREAD,
	EXG_RUN_PACKED,
	EXG_RUN_CACHED,
	/* No time, but the instructions that an iteration had at that moment. */
	EXG_RUN_INSTRUCTIONS,
	EXG_EXPERIMENT_COUNT
};

/* For the causes from denormals to aliasing, which stand in the same order as their experiments. */
static inline enum exg_experiment exg_run_without(enum exg_cause hazard)
{
	return (enum exg_experiment)(EXG_RUN_FLUSHED + (hazard - EXG_CAUSE_DENORMALS));
}

enum { EXG_LEVEL_DRAM = 4 };

/* The share by which a busy machine commonly makes a program slower than its copy. */
#define EXG_MACHINE_NOISE 0.3

/* Something that was seen to happen. A member that does not apply is 0. */
struct exg_suspect {
	double rate;        /* times in an iteration; 0 for a cause that is not suspected */
	double weight;      /* the cycles that those would roughly take, if nothing hid them */
	uint64_t at;        /* the instruction that it happens to most */
	uint64_t with;      /* the store that a load meets; or an address in the data */
	uint64_t stores;    /* 1 if that instruction only stores */
	uint64_t level;     /* where a line or page entry comes from: 2, 3 or EXG_LEVEL_DRAM */
	uint64_t bytes;     /* of the working set */
	uint64_t stride;    /* the steady step of its address */
	uint64_t dependent; /* 1 if each access needs the data of the last */
	uint64_t percent;   /* of a branch's runs, in which it is mispredicted */
	uint64_t indirect;  /* 1 if that branch takes its target from data */
	uint64_t exits;     /* 1 if it is mostly mispredicted as it ends the loop */
	uint64_t thread, other_thread;
	uint64_t same_bytes; /* 1 if the threads share data, and not only a line */
	uint64_t spins;      /* 1 if the loop only waits for that data to change */
};

struct exg_evidence {
	double cycles[EXG_EXPERIMENT_COUNT]; /* of an iteration; 0 where it was not run */
	struct exg_suspect suspects[EXG_CAUSE_COUNT];

	/* These are only read, from other columns of the row. */
	double fault_share, call_share, top_call_share;
	struct exg_span top_call;
	double block_misses;
	double crowded; /* the share of the run in which a sibling thread used the core */
	/* The first phase's cycles; the share of the time in phases of quite another speed; and the
	 * share that the slower of those take beyond the first's speed. */
	double first_phase, other_phases, slower_phases_excess;
};

/* Adds up the amounts of a range of causes. */
static inline double exg_sum_of(const double *amounts, enum exg_cause first, enum exg_cause last)
{
	double sum = 0;

	for (enum exg_cause cause = first; cause <= last; cause++)
		sum += amounts[cause];
	return sum;
}

void exg_evidence_write(const struct exg_evidence *evidence, struct exg_row *row);
/* Words that a later release may add are passed over. */
bool exg_evidence_read(struct exg_evidence *evidence, const struct exg_row *row,
                       struct exg_error *error);

/* Fills in the part's place, words and gain. `cycles` has every cause's part. */
void exg_part_word(struct exg_cause_part *part, const struct exg_row *row,
                   const struct exg_evidence *evidence, const struct exg_core_time *core,
                   const double cycles[EXG_CAUSE_COUNT]);

#endif
