#include "fit/patch/diff.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

enum { CONTEXT_LINES = 3 };

/* Whole lines of the file, and the lines that take their place. */
struct replacement {
	struct exg_extent old;
	struct exg_buffer lines;
};

struct replacements {
	struct replacement *items;
	size_t count, capacity;
};

/* An edit that ends where a line starts drags that line along, though it may stay as it is. */
static void drop_common_end(const struct exg_td_file *file, struct replacement *change)
{
	while (change->old.start < change->old.end) {
		size_t line = exg_td_file_line_start(file, change->old.end - 1);
		size_t length = change->old.end - line, rest = change->lines.length - length;

		if (length > change->lines.length ||
		    (rest && change->lines.data[rest - 1] != '\n') ||
		    memcmp(file->text + line, change->lines.data + rest, length) != 0)
			return;
		change->old.end = line;
		exg_buffer_truncate(&change->lines, rest);
	}
}

static struct replacements find_replacements(const struct exg_td_file *file)
{
	struct replacements all = {0};

	for (size_t i = 0; i < file->edits.count; i++) {
		struct exg_extent old = file->edits.items[i].old;

		if (!all.count || all.items[all.count - 1].old.end <= old.start)
			EXG_PUSH(&all)->old.start = exg_td_file_line_start(file, old.start);
		all.items[all.count - 1].old.end = exg_td_file_next_line(file, old.end);
	}
	for (size_t i = 0; i < all.count; i++) {
		exg_td_file_edited(file, all.items[i].old, &all.items[i].lines);
		drop_common_end(file, &all.items[i]);
	}
	return all;
}

/* Appends each line behind the mark, and returns their number. */
static size_t add_lines(char mark, const char *text, size_t length, struct exg_buffer *out)
{
	size_t count = 0;

	for (size_t at = 0; at < length; count++) {
		size_t line = strcspn(text + at, "\n");

		exg_buffer_putc(out, mark);
		exg_buffer_add(out, text + at, line);
		exg_buffer_puts(out, text[at + line] ? "\n" : "\n\\ No newline at end of file\n");
		at += line + 1;
	}
	return count;
}

static struct exg_extent with_context(const struct exg_td_file *file, struct exg_extent lines)
{
	for (int i = 0; i < CONTEXT_LINES; i++) {
		lines.start = lines.start ? exg_td_file_line_start(file, lines.start - 1) : 0;
		lines.end = exg_td_file_next_line(file, lines.end);
	}
	return lines;
}

/* How far the diff has come: an offset in the old text, and its line before and after. */
struct position {
	size_t offset, old_line, new_line;
};

static void write_hunk(const struct exg_td_file *file, const struct replacement *changes,
                       size_t count, struct position *at, FILE *out)
{
	struct exg_extent hunk = with_context(
		file, (struct exg_extent){changes[0].old.start, changes[count - 1].old.end});
	struct exg_buffer body = {0};
	size_t kept = 0, removed = 0, added = 0;

	for (; at->offset < hunk.start; at->offset = exg_td_file_next_line(file, at->offset)) {
		at->old_line++;
		at->new_line++;
	}
	for (size_t i = 0, unwritten = 0; i < count; i++) {
		struct exg_extent old = changes[i].old;

		kept += add_lines(' ', file->text + at->offset, old.start - at->offset, &body);
		removed += add_lines('-', file->text + old.start, old.end - old.start, &body);
		at->offset = old.end;
		if (i + 1 < count && changes[i + 1].old.start == old.end)
			continue;
		for (; unwritten <= i; unwritten++)
			added += add_lines('+', changes[unwritten].lines.data,
			                   changes[unwritten].lines.length, &body);
	}
	kept += add_lines(' ', file->text + at->offset, hunk.end - at->offset, &body);
	fprintf(out, "@@ -%zu,%zu +%zu,%zu @@\n%s", at->old_line, kept + removed, at->new_line,
	        kept + added, exg_buffer_text(&body));
	*at = (struct position){hunk.end, at->old_line + kept + removed,
	                        at->new_line + kept + added};
	exg_buffer_free(&body);
}

void exg_diff_write(const struct exg_td_file *file, const char *directory, const char *name,
                    FILE *out)
{
	struct replacements all = find_replacements(file);
	struct position at = {0, 1, 1};

	/* Under a "diff --git" line, git would read the path from the repository's top, and so skip
	 * the file in silence when it runs in llvm/. */
	fprintf(out, "--- a/%s/%s\n+++ b/%s/%s\n", directory, name, directory, name);
	for (size_t first = 0, next = 1; first < all.count; first = next++) {
		while (next < all.count && with_context(file, all.items[next].old).start <=
		                                   with_context(file, all.items[next - 1].old).end)
			next++;
		write_hunk(file, &all.items[first], next - first, &at, out);
	}
	for (size_t i = 0; i < all.count; i++)
		exg_buffer_free(&all.items[i].lines);
	free(all.items);
}
