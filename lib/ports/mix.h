/* mix.h, private to lib/ports: what a body costs a stream whose instructions are spread among its
 * own, and what follows from that. */
#ifndef EXG_PORTS_MIX_H
#define EXG_PORTS_MIX_H

#include "ports/blockers.h"
#include "ports/ports.h"
#include "ports/thresholds.h"

/* mix.c */

/* Where mixes are timed: the worker's timer, or a simulated core. */
struct exg_mixer {
	exg_time_code *time;
	void *context;
	bool small_uop_cache;
	bool shared;     /* set when some timing was not quiet; the caller clears it */
	bool borderline; /* likewise, when a cost lay between two answers */
	struct exg_code mix;
};

/* The code under test. Totals are for one pass. */
struct exg_tested_body {
	struct exg_code body;
	struct exg_setup setup;
	/* Where each piece ends. Stream instructions go only between pieces. */
	EXG_LIST(size_t) ends;
	unsigned count, instructions, breakers; /* as in exg_job */
	double cycles;                          /* alone */
	double slots;                           /* the breakers' too */
};

/* What the body costs, per instruction under test, in instructions of a stream. Anything
 * else that slows the mix adds to it, so the truth is at most value + error. */
struct exg_cost {
	double value, error;
};

/* Each starts from a zeroed body, or one that was used before. */
void exg_tested_body_of_job(struct exg_tested_body *tested, const struct exg_job *job,
                            double cycles);
void exg_tested_body_of_stream(struct exg_tested_body *tested, const struct exg_stream *stream,
                               double rate);
/* Cuts a slow body down to its first few instructions, if those alone are as fast. */
void exg_tested_body_shorten(struct exg_tested_body *tested, struct exg_mixer *mixer);
void exg_tested_body_free(struct exg_tested_body *tested);

/* Whether the two can run together without changing each other's work. */
bool exg_stream_fits(const struct exg_stream *stream, const struct exg_tested_body *tested);

/* Times any code, again if another thread disturbed it. */
bool exg_mixer_time(struct exg_mixer *mixer, struct exg_loop_request request,
                    struct exg_timing *timing);
/* The instructions a cycle of a stream alone; 0 when it cannot run. */
double exg_stream_rate(struct exg_mixer *mixer, const struct exg_stream *stream);
/* Times the body among at least `length` instructions of a stream that alone runs at `rate`.
 * False when the mix is too long, or cannot run. */
bool exg_mix_cost(struct exg_mixer *mixer, const struct exg_tested_body *tested,
                  const struct exg_stream *stream, double rate, double length,
                  struct exg_cost *cost);

/* Whether a cost's error is too small to reach another whole number. */
bool exg_cost_is_sharp(struct exg_cost cost);

/* A mix cannot outrun its own stream; a timing that says so is wrong. */
bool exg_cost_is_possible(struct exg_cost cost);

/* slots.c: padded with enough instructions that need a slot and nothing else, a body runs at the
 * dispatch width, and its time gives its slots. */

struct exg_dispatch {
	const struct exg_stream *filler;
	double width; /* 0 until measured */
	bool proven;  /* on a quiet core, known instructions took one slot each */
};

enum exg_slots_kind {
	EXG_SLOTS_COUNTED,
	EXG_SLOTS_LOOSE,    /* the body is too slow, or holds up dispatch too long, to count well */
	EXG_SLOTS_UNPADDED, /* the count is only all the slots of the body's time */
};

struct exg_slots {
	double count, spread; /* per instruction under test, breakers subtracted */
	bool upper;           /* the count may include slots that were lost, not used */
	enum exg_slots_kind kind;
};

/* Tries the fillers, that one first. */
struct exg_dispatch exg_dispatch_measure(struct exg_mixer *mixer, enum exg_filler first);
struct exg_slots exg_slots_measure(struct exg_mixer *mixer, const struct exg_family *family,
                                   const struct exg_dispatch *dispatch,
                                   const struct exg_tested_body *tested);

/* pressure.c: while a stream saturates a blocker's ports, each µop that can run nowhere else delays
 * it by one instruction, and every other µop finds room elsewhere. */

enum { EXG_UNKNOWN_PRESSURE = -1 };

/* The instructions a cycle of each of a blocker's streams on this host; 0 for one not to use. */
struct exg_rates {
	double of[EXG_STREAMS_PER_BLOCKER];
	bool sized; /* the set has as many ports as the table says, usable or not */
};

/* A stream as wide as dispatch is delayed by every instruction, whatever its ports. */
bool exg_can_block(double rate, double width);
/* Per instruction under test, which can have `most` µops there; or EXG_UNKNOWN_PRESSURE. */
int exg_pressure(struct exg_mixer *mixer, const struct exg_tested_body *tested, double width,
                 const struct exg_blocker *blocker, struct exg_rates rates, int most);
/* The same, for a body that is another stream. */
int exg_stream_pressure(struct exg_mixer *mixer, const struct exg_stream *stream, double rate,
                        double width, const struct exg_blocker *blocker, struct exg_rates rates);
/* The cycles by which each instruction under test delays the blocker's stream, at most; or NAN. */
double exg_hold_time(struct exg_mixer *mixer, const struct exg_tested_body *tested, double width,
                     const struct exg_blocker *blocker, struct exg_rates rates);

/* check.c: whether a unit's blockers behave on this host as their table says */

/* What has been seen so far. Start with a zeroed one. */
struct exg_unit_check {
	bool done;
	unsigned failed_rounds;
	struct exg_rates rates[EXG_MOST_BLOCKERS]; /* once done, 0 for what failed */
	bool paired[EXG_MOST_BLOCKERS];            /* its two streams hold each other up */
	bool holds[EXG_MOST_BLOCKERS][EXG_MOST_BLOCKERS];
};

/* Each stream must run at the rate of its ports, and must delay exactly the blockers whose ports
 * include its own. Returns check->done; until then, call it again later. What passed is not
 * run again, and what failed is dropped only after failing in several calls. */
bool exg_unit_check(struct exg_mixer *mixer, double width, const struct exg_unit *unit,
                    struct exg_unit_check *check);

/* discover.c */

struct exg_discovery {
	struct exg_family family; /* points at the units */
	struct exg_unit units[EXG_MOST_UNITS];
};

/* Finds the units of an unlisted core. False if another thread disturbed that. */
bool exg_discover(struct exg_mixer *mixer, double width, struct exg_discovery *found);

#endif
