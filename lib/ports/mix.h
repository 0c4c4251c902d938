/* mix.h: timing a body with a stream's instructions spread among its own. */
#ifndef EXG_PORTS_MIX_H
#define EXG_PORTS_MIX_H

#include "job/job.h"
#include "measure/timer.h"
#include "ports/family.h"
#include "ports/thresholds.h"

/* Where mixes are timed: the worker's timer, or a simulated core. */
struct exg_bench {
	bool (*time)(void *context, struct exg_loop_request request, struct exg_timing *timing);
	void *context;
	bool small_uop_cache;
	bool shared;     /* set when some timing was not quiet; the caller clears it */
	bool borderline; /* likewise, when a cost lay between two answers */
	struct exg_code mix;
};

/* The code under test. Totals are for one pass. */
struct exg_specimen {
	struct exg_code body;
	struct exg_setup setup;
	/* Where each piece ends. Stream instructions go only between pieces. */
	struct {
		size_t *items;
		size_t count, capacity;
	} ends;
	unsigned count, instructions, breakers; /* as in exg_job */
	double cycles;                          /* alone */
	double slots;                           /* the breakers' too */
};

/* What the specimen costs, per instruction under test, in instructions of a stream. Anything
 * else that slows the mix adds to it, so the truth is at most value + error. */
struct exg_cost {
	double value, error;
};

/* Each starts from a zeroed specimen, or one that was used before. */
void exg_specimen_of_job(struct exg_specimen *specimen, const struct exg_job *job, double cycles);
void exg_specimen_of_stream(struct exg_specimen *specimen, const struct exg_stream *stream,
                            double rate);
/* Cuts a slow specimen down to its first few instructions, if those alone are as fast. */
void exg_specimen_shorten(struct exg_specimen *specimen, struct exg_bench *bench);
void exg_specimen_free(struct exg_specimen *specimen);

/* Whether the two can run together without changing each other's work. */
bool exg_stream_fits(const struct exg_stream *stream, const struct exg_specimen *specimen);

/* Times any code, again if another thread disturbed it. */
bool exg_bench_time(struct exg_bench *bench, struct exg_loop_request request,
                    struct exg_timing *timing);
/* The instructions a cycle of a stream alone; 0 when it cannot run. */
double exg_stream_rate(struct exg_bench *bench, const struct exg_stream *stream);
/* Times the specimen among at least `length` instructions of a stream that alone runs at `rate`.
 * False when the mix is too long, or cannot run. */
bool exg_mix_cost(struct exg_bench *bench, const struct exg_specimen *specimen,
                  const struct exg_stream *stream, double rate, double length,
                  struct exg_cost *cost);

/* Whether a cost's error is too small to reach another whole number. */
bool exg_cost_is_sharp(struct exg_cost cost);

/* A mix cannot outrun its own stream; a timing that says so is wrong. */
bool exg_cost_is_possible(struct exg_cost cost);

#endif
