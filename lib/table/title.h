/* title.h: lines that fit no header so far. They are a title if a header follows and none of them
 * could be a row, and a mistake if not. A zeroed struct holds none. */
#ifndef EXG_TABLE_TITLE_H
#define EXG_TABLE_TITLE_H

#include "table/header.h"

#define EXG_MAX_TITLE_LINES 32u

struct exg_title {
	struct exg_line lines[EXG_MAX_TITLE_LINES];
	size_t count;
	struct exg_error mistake; /* what to say of the first line if no header follows */
};

/* False if there is no room. */
bool exg_title_add(struct exg_title *title, const struct exg_line *line);
/* Forgets the lines above this header, and fails if one of them is a row. */
bool exg_title_drop(struct exg_title *title, const struct exg_header *header,
                    struct exg_error *error);
void exg_title_free(struct exg_title *title);

/* Says why an input of that kind, which begins with the line, is not a table. */
void exg_explain_missing_header(const struct exg_header *header, enum exg_input_kind kind,
                                const struct exg_line *line, struct exg_error *error);

#endif
