/* replay.h: times a captured loop in the bare process, which must have been started. */
#ifndef EXG_EXEC_REPLAY_H
#define EXG_EXEC_REPLAY_H

#include "job/recording.h"

/* A reason in the words of exg(5), as in "fault: ...". */
struct exg_replay_failure {
	struct exg_error reason;
	bool unsupported; /* this CPU lacks one of the instructions */
};

/* Maps the recording in place of the last one, runs it, and checks that it ends as it did in the
 * program. The recording must outlive the runs. timeout is in seconds of processor time. */
bool exg_replay_open(const struct exg_recording *recording, double timeout,
                     struct exg_replay_failure *failure);
/* Time-stamp ticks for all the recording's iterations, from its registers and memory, with warm
 * caches; or, unless `whole`, for none of them. The difference is the loop's. The caller sleeps
 * while the bare process has its core, so the caller's counters see nothing of it. */
bool exg_replay_run(bool whole, uint64_t *ticks, struct exg_replay_failure *failure);

/* A recording's checksum starts as that of the general registers, and takes in each page. */
uint64_t exg_checksum_add(uint64_t checksum, const void *words, size_t bytes);

#endif
