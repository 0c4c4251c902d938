/* snapshot.h: captures the loop that a stopped thread is in. */
#ifndef EXG_CAPTURE_SNAPSHOT_H
#define EXG_CAPTURE_SNAPSHOT_H

#include "capture/accesses.h"

/* From worst to best. */
enum exg_snapshot_quality {
	EXG_SNAPSHOT_MISSED,  /* no loop, or an unlucky moment; another may do better */
	EXG_SNAPSHOT_REFUSED, /* the loop cannot be recorded */
	EXG_SNAPSHOT_UPPER,
	EXG_SNAPSHOT_EXACT,
};

/* What a piece of code is to a loop; a sample there goes to the loop that it is closest to. */
enum exg_closeness { EXG_UNRELATED, EXG_NEARBY, EXG_IN_GAP, EXG_CALLED, EXG_OWN };

struct exg_code_range {
	uint64_t address, end;
	enum exg_closeness closeness;
};

struct exg_snapshot {
	enum exg_snapshot_quality quality;
	struct exg_error reason; /* in the words of exg(5), unless it has a recording */
	struct exg_buffer note, needs, needed_by; /* as in those columns */
	uint64_t head;            /* without a loop, a place in the outermost function seen */
	uint64_t closing;         /* the last of an iteration's own instructions, or the head */
	uint64_t own_bytes, work; /* of the loop's code, and instructions in the recording */
	struct {
		struct exg_code_range *items; /* by rising address */
		size_t count, capacity;
	} ranges;
	struct exg_recording recording;
	struct exg_iteration iteration;
	struct exg_access_pattern accesses;
	struct exg_buffer blocks; /* as in that column */
};

/* The bare process must have been started. The thread is only read. */
void exg_snapshot_take(struct exg_snapshot *snapshot, struct exg_target *target, pid_t thread,
                       const struct exg_thread_state *state);
void exg_snapshot_free(struct exg_snapshot *snapshot);
enum exg_closeness exg_snapshot_closeness(const struct exg_snapshot *snapshot, uint64_t address);

#endif
