/* source.h: the text of a TableGen file, and the edits that are to be made to it. */
#ifndef EXG_FIT_PATCH_SOURCE_H
#define EXG_FIT_PATCH_SOURCE_H

#include "base/buffer.h"
#include "fit/patch/syntax.h"

struct exg_edit {
	struct exg_extent old;
	char *text;
	size_t order;
};

struct exg_td_file {
	char *text, *code; /* as it was read; code as exg_syntax_code gives it */
	struct exg_extent whole;
	struct {
		struct exg_edit *items;
		size_t count, capacity;
	} edits;
};

struct exg_td_file exg_td_file_of(const char *text);
void exg_td_file_free(struct exg_td_file *file);

/* Offsets are always those of the text as it was read. An edit inside another is dropped, and so
 * is one that changes only white space. */
void exg_td_file_replace(struct exg_td_file *file, struct exg_extent old, const char *text);
void exg_td_file_insert(struct exg_td_file *file, size_t offset, const char *text);
/* Takes its lines with it, and a comment on the last, when it has them to itself. */
void exg_td_file_remove(struct exg_td_file *file, struct exg_extent statement);

/* The start of the line that holds the offset, and of the line after it. */
size_t exg_td_file_line_start(const struct exg_td_file *file, size_t offset);
size_t exg_td_file_next_line(const struct exg_td_file *file, size_t offset);

/* Puts the edits in the file's order, and leaves them without overlaps. */
void exg_td_file_sort_edits(struct exg_td_file *file);
/* Appends that part of the text with the edits that lie in it. They must be sorted. */
void exg_td_file_edited(const struct exg_td_file *file, struct exg_extent part,
                        struct exg_buffer *out);

#endif
