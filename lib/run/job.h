/* job.h: what a row asks to have measured. */
#ifndef EXG_RUN_JOB_H
#define EXG_RUN_JOB_H

#include "base/mode.h"
#include "run/code.h"
#include "run/setup.h"
#include "table/row.h"

#define EXG_MAX_BODY_BYTES (1u << 20)

/* A loop body that forms one chain of `links` links; the row's body holds `times` of them. */
struct exg_helper {
	bool unit; /* each link is taken to cost one cycle */
	unsigned links, times;
	struct exg_code code;
};

/* Start with a zeroed job; it may be parsed into again and again. */
struct exg_job {
	enum exg_mode mode;
	struct exg_code body, cut;
	struct exg_setup setup;
	unsigned count;        /* instructions under test in one pass */
	unsigned instructions; /* all those of one pass */
	unsigned breakers;
	bool upper, touches_memory;
	const char *sizes; /* the cell */
	struct {
		struct exg_helper *items;
		size_t count, capacity;
	} helpers;
};

/* Adds the cells that a job is made from, each followed by a NUL. */
void exg_job_pack(const struct exg_row *row, struct exg_buffer *packed);
/* The job points into `packed`. The error names the column at fault. */
bool exg_job_parse(struct exg_job *job, const char *packed, struct exg_error *error);
void exg_job_free(struct exg_job *job);

#endif
