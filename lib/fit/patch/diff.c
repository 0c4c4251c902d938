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
	struct occurrences {
		size_t count[SIDES], in_new;
	} *seen; /* by distinct line; zero between uses */
	EXG_LIST(struct line_ranges) changes;
};

static void read_lines(struct differ *differ, enum version side, const char *text)
{
	for (size_t length; *text; text += length) {
		length = strcspn(text, "\n");
		length += text[length] == '\n';
		*EXG_PUSH(&differ->lines[side]) = exg_map_add(&differ->distinct, text, length);
	}
}

/* The start of the longest common run that begins with a line that each side has once. */
static bool find_anchor(struct differ *differ, struct line_ranges part, size_t anchor[SIDES])
{
	const size_t *old = differ->lines[OLD].items, *new = differ->lines[NEW].items;
	size_t longest = 0;

	for (size_t i = part.start[OLD]; i < part.end[OLD]; i++)
		differ->seen[old[i]].count[OLD]++;
	for (size_t i = part.start[NEW]; i < part.end[NEW]; i++) {
		differ->seen[new[i]].count[NEW]++;
		differ->seen[new[i]].in_new = i;
	}
	for (size_t i = part.start[OLD], run; i < part.end[OLD]; i += run ? run : 1) {
		const struct occurrences *seen = &differ->seen[old[i]];
		size_t bytes = 0;

		for (run = 0;
		     seen->count[OLD] == 1 && seen->count[NEW] == 1 && i + run < part.end[OLD] &&
		     seen->in_new + run < part.end[NEW] && old[i + run] == new[seen->in_new + run];
		     run++)
			bytes += differ->distinct.items[old[i + run]].length;
		if (bytes > longest) {
			longest = bytes;
			anchor[OLD] = i;
			anchor[NEW] = seen->in_new;
		}
	}
	for (enum version side = OLD; side < SIDES; side++)
		for (size_t i = part.start[side]; i < part.end[side]; i++)
			differ->seen[differ->lines[side].items[i]] = (struct occurrences){0};
	return longest;
}

static bool has_both_sides(struct line_ranges part)
{
	return part.start[OLD] < part.end[OLD] && part.start[NEW] < part.end[NEW];
}

static void find_changes(struct differ *differ, struct line_ranges part)
{
	const size_t *old = differ->lines[OLD].items, *new = differ->lines[NEW].items;
	size_t anchor[SIDES];

	for (; has_both_sides(part) && old[part.start[OLD]] == new[part.start[NEW]];
	     part.start[OLD]++)
		part.start[NEW]++;
	for (; has_both_sides(part) && old[part.end[OLD] - 1] == new[part.end[NEW] - 1];
	     part.end[OLD]--)
		part.end[NEW]--;
	if (find_anchor(differ, part, anchor)) {
		find_changes(differ, (struct line_ranges){{part.start[OLD], part.start[NEW]},
		                                          {anchor[OLD], anchor[NEW]}});
		find_changes(differ, (struct line_ranges){{anchor[OLD], anchor[NEW]},
		                                          {part.end[OLD], part.end[NEW]}});
	} else if (part.start[OLD] < part.end[OLD] || part.start[NEW] < part.end[NEW]) {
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
	differ.seen = exg_alloc(differ.distinct.count + 1, sizeof *differ.seen);
	find_changes(&differ, (struct line_ranges){
				      {0, 0}, {differ.lines[OLD].count, differ.lines[NEW].count}});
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
	free(differ.seen);
	free(differ.changes.items);
	exg_map_free(&differ.distinct);
}
