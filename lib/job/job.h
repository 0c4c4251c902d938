/* job.h: what a row asks to have measured.
 *
 *	mode     hex       count  regs        exg_job_read gives a body of 4 bytes with one
 *	latency  480fafc1  1      rcx=1       instruction under test, and a setup with rcx given
 */
#ifndef EXG_JOB_JOB_H
#define EXG_JOB_JOB_H

#include "job/columns.h"
#include "job/recording.h"
#include "table/row.h"

/* Start with a zeroed job; it may be read into again and again. */
struct exg_job {
	enum exg_mode mode;
	struct exg_code body; /* without its closing branch, if there is a counter */
	struct exg_own_counter counter;
	struct exg_code cut;  /* added to the body, it breaks the chain under test */
	struct exg_code rest; /* the body without the instructions under test */
	struct exg_helper_loops helpers;
	struct exg_setup setup;
	struct exg_recording recording; /* if it has iterations, this runs and the body does not */
	unsigned count;                 /* instructions under test in one pass */
	unsigned instructions; /* all those of one pass; `count` when the sizes are unknown */
	unsigned breakers;
	bool upper, touches_memory;
	bool ignores_data; /* no value can change its speed */
	/* Where each instruction ends; none when the row does not say. */
	EXG_LIST(size_t) ends;
	/* A column that a generated row has lost, or NULL. Code of one instruction can do without
	 * the second kind. */
	const char *lost_column, *lost_unless_single;
};

/* The job keeps nothing of the row. The error names the column at fault. */
bool exg_job_read(struct exg_job *job, const struct exg_row *row, struct exg_error *error);
/* Copies just the cells that a job is read from, as bytes for another process of this program. */
void exg_job_pack(const struct exg_row *row, struct exg_buffer *packed);
void exg_job_unpack(struct exg_row *row, const char *packed, size_t length);
void exg_job_free(struct exg_job *job);

#endif
