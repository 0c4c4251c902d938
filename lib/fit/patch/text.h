/* text.h: TableGen as text: finding things in it, and editing it. For lib/fit/patch alone.
 *
 *     struct exg_td_file file = exg_td_file_of("def A : B<[C], 3>; // three\n");
 *     struct exg_extents arguments = exg_syntax_list(file.code, file.whole, '<');
 *
 *     exg_td_file_replace(&file, arguments.items[1], "4");
 *
 * What the text means is for LLVM's parser to say. */
#ifndef EXG_FIT_PATCH_TEXT_H
#define EXG_FIT_PATCH_TEXT_H

#include "base/base.h"

enum { EXG_TD_COLUMNS = 100 }; /* the longest line that a patch adds */

/* ---- Where things stand ---- */

/* Offsets into a text. An empty span at 0 stands for none. */
struct exg_extent {
	size_t start, end;
};

struct exg_extents {
	struct exg_extent *items;
	size_t count, capacity;
};

/* A copy with spaces for the comments and for what is inside strings, which the caller frees.
 * The other functions take such a copy as `code`. */
char *exg_syntax_code(const char *text);

bool exg_syntax_is_word(char c);
size_t exg_syntax_word_length(const char *text);
/* Finds the tokens, given with spaces between them, however the code spaces them. */
struct exg_extent exg_syntax_find(const char *code, struct exg_extent within, const char *tokens);
/* The def or defm around the offset; none when it is another statement, or a `let` leads it. */
struct exg_extent exg_syntax_statement(const char *code, size_t offset);
/* From the first such opening bracket through its partner. */
struct exg_extent exg_syntax_brackets(const char *code, struct exg_extent within, char opening);
/* What stands between the commas inside those brackets, less a dag's operator. The caller frees the
 * items. */
struct exg_extents exg_syntax_list(const char *code, struct exg_extent within, char opening);

static inline struct exg_extent exg_inside(struct exg_extent brackets)
{
	return (struct exg_extent){brackets.start + 1, brackets.end - 1};
}

/* ---- A file, and the edits that are to be made to it ---- */

struct exg_edit {
	struct exg_extent old;
	char *text;
	size_t order;
};

struct exg_td_file {
	char *text, *code; /* as it was read; code as exg_syntax_code gives it */
	struct exg_extent whole;
	EXG_LIST(struct exg_edit) edits;
};

struct exg_td_file exg_td_file_of(const char *text);
void exg_td_file_drop_edits(struct exg_td_file *file);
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

/* The parameters of the multiclass that a defm names, and its body; none for another statement. */
struct exg_extent exg_multiclass_of(const struct exg_td_file *file, struct exg_extent statement);

/* The text with all its edits, which the caller frees. */
char *exg_td_file_edited(struct exg_td_file *file);

/* One cost that an edit changes. */
struct exg_changed_value {
	const char *words; /* by which a comment may speak of it, with spaces between them */
	int old;           /* or -1 for a list */
};

/* Removes the comments that an edit at that place of the statement makes false. */
void exg_drop_stale_comments(struct exg_td_file *file, struct exg_extent statement, size_t place,
                             struct exg_changed_value value);
/* Removes each comment line that names the record and speaks of the value. */
void exg_drop_comparisons(struct exg_td_file *file, const char *record,
                          struct exg_changed_value value);

/* ---- Text for the patch ---- */

/* Breaks each line that is too long, unless `old` has it too. The caller frees the result. */
char *exg_wrap_new_lines(const char *old, const char *text);
/* Appends a list of quoted patterns such as "VPCMP(B|W)Z(256)?rmi(k)?$". Sorted names give the
 * fewest. Returns how many there are. */
size_t exg_instregex_write(const char *const *names, size_t count, struct exg_buffer *out);

#endif
