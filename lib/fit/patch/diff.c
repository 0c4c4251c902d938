/* diff.c: a unified diff. Texts are aligned at lines that each has only once, as in patience diff,
 * so that a closing brace never pairs two unrelated records. */
#include "fit/patch/text.h"

enum { CONTEXT_LINES = 3 };
enum version { OLD, NEW, SIDES };

/* Lines from start up to end, of each text. */
struct line_ranges {
	size_t start[SIDES], end[SIDES];
};

struct differ {
	struct exg_map distinct; /* each line, with its newline */
	EXG_LIST(size_t) lines[SIDES];
	struct {
		struct occurrences {
			size_t count[SIDES], last[SIDES];
		} *items; /* by distinct line */
		size_t count, capacity;
	} seen;
	EXG_LIST(struct line_ranges) changes;
};

static void read_lines(struct differ *differ, enum version side, const char *text)
{
	for (size_t length, line; *text; text += length) {
		length = strcspn(text, "\n");
		length += text[length] == '\n';
		if ((line = exg_map_add(&differ->distinct, text, length)) == differ->seen.count)
			(void)EXG_PUSH(&differ->seen);
		differ->seen.items[line].count[side]++;
		differ->seen.items[line].last[side] = differ->lines[side].count;
		*EXG_PUSH(&differ->lines[side]) = line;
	}
}

/* From those lines up to the nearest one that each text has once, or to the ends. */
static struct line_ranges up_to_anchor(const struct differ *differ, size_t old, size_t new)
{
	struct line_ranges part = {{old, new},
	                           {differ->lines[OLD].count, differ->lines[NEW].count}};

	for (size_t i = old;
	     i < differ->lines[OLD].count && i + new < part.end[OLD] + part.end[NEW]; i++) {
		const struct occurrences *seen = &differ->seen.items[differ->lines[OLD].items[i]];

		if (seen->count[OLD] == 1 && seen->count[NEW] == 1 && seen->last[NEW] >= new &&
		    i + seen->last[NEW] < part.end[OLD] + part.end[NEW])
			memcpy(part.end, seen->last, sizeof part.end);
	}
	return part;
}

static bool has_both_sides(struct line_ranges part)
{
	return part.start[OLD] < part.end[OLD] && part.start[NEW] < part.end[NEW];
}

static void find_changes(struct differ *differ)
{
	const size_t *old = differ->lines[OLD].items, *new = differ->lines[NEW].items;

	for (size_t i = 0, k = 0; i <= differ->lines[OLD].count;) {
		struct line_ranges part = up_to_anchor(differ, i, k);

		i = part.end[OLD] + 1;
		k = part.end[NEW] + 1;
		for (; has_both_sides(part) && old[part.start[OLD]] == new[part.start[NEW]];
		     part.start[OLD]++)
			part.start[NEW]++;
		for (; has_both_sides(part) && old[part.end[OLD] - 1] == new[part.end[NEW] - 1];
		     part.end[OLD]--)
			part.end[NEW]--;
		if (part.start[OLD] < part.end[OLD] || part.start[NEW] < part.end[NEW])
			*EXG_PUSH(&differ->changes) = part;
	}
}

static void add_lines(const struct differ *differ, char mark, enum version side, size_t start,
                      size_t end, struct exg_buffer *out)
{
	for (size_t i = start; i < end; i++) {
		const char *line = differ->distinct.items[differ->lines[side].items[i]].bytes;

		exg_buffer_printf(out, "%c%s%s", mark, line,
		                  strchr(line, '\n') ? "" : "\n\\ No newline at end of file\n");
	}
}

static size_t context_of(size_t lines_there)
{
	return lines_there < CONTEXT_LINES ? lines_there : CONTEXT_LINES;
}

static void write_hunk(const struct differ *differ, const struct line_ranges *first,
                       const struct line_ranges *last, struct exg_buffer *out)
{
	const size_t before = context_of(first->start[OLD]);
	const size_t after = context_of(differ->lines[OLD].count - last->end[OLD]);
	size_t at = first->start[OLD] - before;

	exg_buffer_puts(out, "@@");
	for (enum version side = OLD; side < SIDES; side++) {
		const size_t start = first->start[side] - before,
			     count = last->end[side] + after - start;

		exg_buffer_printf(out, " %c%zu,%zu", "-+"[side], start + (count > 0), count);
	}
	exg_buffer_puts(out, " @@\n");
	for (const struct line_ranges *change = first; change <= last; at = change++->end[OLD]) {
		add_lines(differ, ' ', OLD, at, change->start[OLD], out);
		add_lines(differ, '-', OLD, change->start[OLD], change->end[OLD], out);
		add_lines(differ, '+', NEW, change->start[NEW], change->end[NEW], out);
	}
	add_lines(differ, ' ', OLD, at, at + after, out);
}

void exg_diff_write(const char *path, const char *old, const char *new, struct exg_buffer *out)
{
	struct differ differ = {0};
	const struct line_ranges *changes;

	read_lines(&differ, OLD, old ? old : "");
	read_lines(&differ, NEW, new);
	find_changes(&differ);
	changes = differ.changes.items;
	/* Under a "diff --git" line, git would read the path from the repository's top, and so skip
	 * the file in silence when it runs in llvm/. */
	if (differ.changes.count)
		exg_buffer_printf(out, "--- %s%s\n+++ b/%s\n", old ? "a/" : "",
		                  old ? path : "/dev/null", path);
	for (size_t first = 0, next = 1; first < differ.changes.count; first = next++) {
		while (next < differ.changes.count &&
		       changes[next].start[OLD] <= changes[next - 1].end[OLD] + 2 * CONTEXT_LINES)
			next++;
		write_hunk(&differ, &changes[first], &changes[next - 1], out);
	}
	free(differ.lines[OLD].items);
	free(differ.lines[NEW].items);
	free(differ.seen.items);
	free(differ.changes.items);
	exg_map_free(&differ.distinct);
}
