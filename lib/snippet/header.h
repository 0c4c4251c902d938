/* header.h: the key=value pairs of an EXG-SNIPPET line. */
#ifndef EXG_SNIPPET_HEADER_H
#define EXG_SNIPPET_HEADER_H

#include "base/buffer.h"
#include "table/columns.h"

/* Each value stands under the column that its key names, and a line of hex may add a weight.
 * A zeroed header is empty. */
struct exg_snippet_header {
	struct exg_buffer values[EXG_KNOWN_COLUMN_COUNT];
};

/* Replaces every value. After a failure, the pairs before the bad one remain. */
bool exg_snippet_header_parse(struct exg_snippet_header *header, const char *text,
                              struct exg_origin at, struct exg_error *error);
const char *exg_snippet_header_get(const struct exg_snippet_header *header,
                                   exg_column column); /* or "" */
void exg_snippet_header_clear(struct exg_snippet_header *header);
void exg_snippet_header_free(struct exg_snippet_header *header);

#endif
