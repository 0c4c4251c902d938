/* slots.h: counting dispatch slots. Padded with enough instructions that need a slot and nothing
 * else, a body runs at the dispatch width, and its time gives its slots. */
#ifndef EXG_PORTS_SLOTS_H
#define EXG_PORTS_SLOTS_H

#include "ports/mix.h"

struct exg_dispatch {
	const struct exg_stream *filler;
	double width; /* 0 until measured */
	bool proven;  /* on a quiet core, known instructions took one slot each */
};

enum exg_slots_kind {
	EXG_SLOTS_COUNTED,
	EXG_SLOTS_LOOSE, /* the body is too slow, or holds up dispatch too long, for a close count
	                  */
	EXG_SLOTS_UNPADDED, /* the count is only all the slots of the body's time */
};

struct exg_slots {
	double count, spread; /* per instruction under test, breakers subtracted */
	bool upper;           /* the count may include slots that were lost, not used */
	enum exg_slots_kind kind;
};

void exg_dispatch_measure(struct exg_bench *bench, const struct exg_family *family,
                          struct exg_dispatch *dispatch);
struct exg_slots exg_slots_measure(struct exg_bench *bench, const struct exg_family *family,
                                   const struct exg_dispatch *dispatch,
                                   const struct exg_specimen *specimen);

#endif
