/* resume.h: which rows an earlier, interrupted run already wrote. */
#ifndef EXG_RUN_RESUME_H
#define EXG_RUN_RESUME_H

#include "base/buffer.h"
#include "base/map.h"
#include "table/row.h"

/* A zeroed one has no rows. */
struct exg_resume {
	struct exg_map keys;
	size_t *items; /* for each key, the rows not yet claimed */
	size_t count, capacity;
	struct exg_buffer key;
	struct exg_row *last; /* of the file, or NULL */
	bool cut_short;       /* its last line is no whole row, and was left out */
	size_t cut_bytes;
	const char *foreign_format; /* if it is not the TSV that exg-run writes */
};

/* Noisy rows, and those measured on another CPU, do not count. A file that is neither empty nor
 * a table of measured rows is refused. */
bool exg_resume_load(struct exg_resume *resume, const char *path, const char *cpu,
                     struct exg_error *error);
/* Whether the file has this row. Each row of the file answers once. */
bool exg_resume_claim(struct exg_resume *resume, const struct exg_row *row);

bool exg_is_same_file(const char *path, int descriptor);
/* Makes this run the only one that appends to the file. Call it before loading. */
bool exg_resume_lock(const char *path, struct exg_error *error);
/* Prepares a descriptor of that file for more rows: removes a last line that was cut short, and
 * seeks to the end. */
bool exg_resume_append(const struct exg_resume *resume, const char *path, int descriptor,
                       struct exg_error *error);

#endif
