#include "fit/patch/text.h"

struct exg_td_file exg_td_file_of(const char *text)
{
	return (struct exg_td_file){.text = exg_strdup(text),
	                            .code = exg_syntax_code(text),
	                            .whole = {0, strlen(text)}};
}

void exg_td_file_drop_edits(struct exg_td_file *file)
{
	while (file->edits.count)
		free(file->edits.items[--file->edits.count].text);
}

void exg_td_file_free(struct exg_td_file *file)
{
	exg_td_file_drop_edits(file);
	free(file->edits.items);
	free(file->text);
	free(file->code);
}

#define SPACE " \t\r\n"

static bool differs_beyond_space(const char *old, size_t old_length, const char *text)
{
	size_t at = strspn(old, SPACE);

	for (; *text; text++) {
		if (strchr(SPACE, *text))
			continue;
		if (at >= old_length || old[at] != *text)
			return true;
		at += 1 + strspn(old + at + 1, SPACE);
	}
	return at < old_length;
}

void exg_td_file_replace(struct exg_td_file *file, struct exg_extent old, const char *text)
{
	struct exg_edit edit = {old, NULL, file->edits.count};

	if (!differs_beyond_space(file->text + old.start, old.end - old.start, text))
		return;
	edit.text = exg_strdup(text);
	*EXG_PUSH(&file->edits) = edit;
}

void exg_td_file_insert(struct exg_td_file *file, size_t offset, const char *text)
{
	exg_td_file_replace(file, (struct exg_extent){offset, offset}, text);
}

size_t exg_td_file_line_start(const struct exg_td_file *file, size_t offset)
{
	while (offset && file->text[offset - 1] != '\n')
		offset--;
	return offset;
}

size_t exg_td_file_next_line(const struct exg_td_file *file, size_t offset)
{
	offset += strcspn(file->text + offset, "\n");
	return offset + (file->text[offset] == '\n');
}

struct exg_extent exg_multiclass_of(const struct exg_td_file *file, struct exg_extent statement)
{
	const size_t name = exg_syntax_find(file->code, statement, "defm : ").end;
	struct exg_extent rest = file->whole;
	char header[160];

	snprintf(header, sizeof header, "multiclass %.*s <",
	         (int)exg_syntax_word_length(file->code + name), file->code + name);
	if (!name || !(rest.start = exg_syntax_find(file->code, rest, header).start))
		return (struct exg_extent){0};
	return (struct exg_extent){rest.start, exg_syntax_brackets(file->code, rest, '{').end};
}

static bool is_blank(const char *text, size_t start, size_t end)
{
	return start + strspn(text + start, SPACE) >= end;
}

void exg_td_file_remove(struct exg_td_file *file, struct exg_extent statement)
{
	struct exg_extent lines = {exg_td_file_line_start(file, statement.start),
	                           exg_td_file_next_line(file, statement.end)};
	bool alone = is_blank(file->text, lines.start, statement.start) &&
	             is_blank(file->code, statement.end, lines.end);

	exg_td_file_replace(file, alone ? lines : statement, "");
}

/* At one offset, insertions come first, and then the edit that reaches furthest. */
static int by_position(const void *left, const void *right)
{
	const struct exg_edit *a = left, *b = right;
	bool a_inserts = a->old.start == a->old.end, b_inserts = b->old.start == b->old.end;

	if (a->old.start != b->old.start)
		return a->old.start < b->old.start ? -1 : 1;
	if (a->old.end != b->old.end)
		return a_inserts || (!b_inserts && a->old.end > b->old.end) ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

/* A paragraph that is removed whole takes its leading comment, and the blank line after it. */
static void close_gap(const struct exg_td_file *file, struct exg_edit *edit)
{
	size_t start = edit->old.start, end = edit->old.end, above;

	if (*edit->text || exg_td_file_line_start(file, start) != start ||
	    file->text[end - 1] != '\n' ||
	    !is_blank(file->text, end, exg_td_file_next_line(file, end)))
		return;
	for (; start; start = above) {
		above = exg_td_file_line_start(file, start - 1);
		if (is_blank(file->text, above, start))
			edit->old = (struct exg_extent){start, exg_td_file_next_line(file, end)};
		if (!exg_starts_with(file->text + above, "// "))
			return;
	}
}

/* Puts the edits in the file's order, and leaves them without overlaps. */
static void sort_edits(struct exg_td_file *file)
{
	struct exg_edit *edits = file->edits.items, *last = NULL;
	size_t kept = 0;

	if (file->edits.count)
		qsort(edits, file->edits.count, sizeof *edits, by_position);
	for (size_t i = 0; i < file->edits.count; i++) {
		if (last && edits[i].old.start == last->old.end && !*last->text && !*edits[i].text)
			last->old.end = edits[i].old.end;
		if (last && edits[i].old.start < last->old.end)
			free(edits[i].text);
		else
			*(last = &edits[kept++]) = edits[i];
		close_gap(file, last);
	}
	file->edits.count = kept;
}

char *exg_td_file_edited(struct exg_td_file *file)
{
	struct exg_buffer out = {0};
	size_t at = 0;

	sort_edits(file);
	EXG_EACH (edit, &file->edits) {
		if (edit->old.start > at)
			exg_buffer_add(&out, file->text + at, edit->old.start - at);
		exg_buffer_puts(&out, edit->text);
		at = edit->old.end;
	}
	exg_buffer_printf(&out, "%s", file->text + at);
	return out.data;
}
