/* lab.h: finds out what stalls a hot loop, by watching and timing a copy of its held program.
 *
 * The copy first runs ahead with every branch and address logged. That names the suspects. Then one
 * thing at a time is changed, and the copy is timed again. For a list of 128 MiB, the row gets:
 *
 *	suspects     cache-misses,rate=1,weight=350,at=401290,level=4,bytes=134217728
 *	experiments  straight:4.01 addresses:371 huge-pages:298 cached:6.02
 *
 * lib/cause makes the parts of the loop's time from those. The program itself is only read. */
#ifndef EXG_CAPTURE_LAB_LAB_H
#define EXG_CAPTURE_LAB_LAB_H

#include <sys/types.h>

#include "job/recording.h"
#include "table/row.h"
#include "llvm/mc.h"

struct exg_lab_thread {
	pid_t id;
	struct exg_thread_state state;
};

struct exg_lab_subject {
	struct exg_target *target;
	pid_t thread;
	const struct exg_thread_state *state; /* in the loop, or on the way to it */
	const struct exg_lab_thread *others;  /* the other threads that were running */
	size_t other_count;
	/* The first pages that it uses, as they were when it was stopped. A thread that slept may
	 * have changed them since: Go's asks a goroutine that seems to run for long to yield. */
	const struct exg_recorded_page *first_pages;
	size_t first_page_count;

	uint64_t head; /* each iteration passes here once */
	/* Whether an instruction is the loop's own, or an inner loop's. Calls are followed. */
	bool (*owns)(const void *loop, uint64_t address);
	const void *loop;
	const uint64_t *path; /* the addresses column, which others count places in */
	size_t path_count;
	unsigned system_calls; /* on that path */

	double cycle_seconds; /* on the core that the caller is bound to */
	double seconds; /* that the study may take; with 0 it watches briefly, and times nothing */
};

/* Returns a row of the columns that it has filled, for the caller to free; it is empty if the
 * loop did not come round and makes no system call. The bare process must have been started, and is
 * reset. */
struct exg_row *exg_lab_study(const struct exg_lab_subject *subject);

#endif
