/* private.h: what the text and the page of an answer share. */
#ifndef EXG_ANSWER_PRIVATE_H
#define EXG_ANSWER_PRIVATE_H

#include "answer/answer.h"
#include "job/columns.h"

/* Share of a run. If another thread had its core for so much of it, the answer says so. */
#define EXG_NOTABLE_CROWDING 0.25

/* NAN for an empty cell. */
double exg_spot_number(const struct exg_hot_spot *spot, exg_column column);
bool exg_spot_is_loop(const struct exg_hot_spot *spot);
/* Whether hot loops hold less than half of the run, as in a compiler. */
bool exg_is_flat(const struct exg_hot_spots *run);
/* How many hot spots have that share of the run: at least one, and at most `most`. */
size_t exg_spots_above(const struct exg_hot_spots *run, double share, size_t most);

struct exg_figure exg_cycles_text(double cycles);

/* wording.c. Each appends to `out`. */
void exg_say_totals(const struct exg_hot_spots *run, struct exg_buffer *out);
/* What the first `shown` hot spots leave out, and whether the profile is flat; or nothing. */
void exg_say_coverage(const struct exg_hot_spots *run, size_t shown, struct exg_buffer *out);
/* A long name is said without its template arguments, and then its outer scopes. */
void exg_say_name(const char *name, struct exg_buffer *out);
void exg_say_where(const struct exg_hot_spot *spot, struct exg_buffer *out);
void exg_say_time(const struct exg_hot_spot *spot, struct exg_buffer *out);
/* Its phases, inner loop, callees and caller; or nothing. */
void exg_say_context(const struct exg_hot_spots *run, const struct exg_hot_spot *spot,
                     struct exg_buffer *out);
void exg_say_advice(const struct exg_cause_part *part, struct exg_buffer *out);
/* Fills an empty view with a line for each of the first hot spots. */
void exg_view_hot_spots(const struct exg_hot_spots *run, size_t shown, struct exg_view *view);

/* compare.c. Fills an empty view with a line for each loop of the source, and says the whole. */
void exg_view_comparison(const struct exg_hot_spots *run, const struct exg_hot_spots *earlier,
                         bool full, struct exg_view *view, struct exg_buffer *headline);

/* lines.c: a hot spot's time by line of source. */
struct exg_hot_instruction {
	double share;
	char *text;
	uint64_t address; /* in its file, if its line is not known; else 0 */
};

struct exg_hot_line {
	char *function, *file;
	unsigned number; /* 0 for the instructions whose line is not known */
	char *source;    /* without its indentation; "" if the file cannot be read */
	double share;
	struct exg_hot_instruction *items; /* by address */
	size_t count, capacity;
};

struct exg_hot_lines {
	struct exg_hot_line *items; /* by file and number; the hottest file first */
	size_t count, capacity;
};

/* `context` adds that many lines without samples around each, and keeps the indentation. */
struct exg_hot_lines exg_hot_lines_of(const struct exg_hot_spot *spot, unsigned context);
void exg_hot_lines_free(struct exg_hot_lines *lines);

/* page.c */
void exg_answer_write_page(const struct exg_sink *sink, const struct exg_hot_spots *run,
                           const struct exg_hot_spots *earlier, bool full);

#endif
