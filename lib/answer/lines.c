/* Gathers a hot spot's sampled instructions by line, and reads those lines from the source. */
#include "answer/private.h"

#include <sys/stat.h>

#include "input/input.h"

enum { LONGEST_SOURCE_LINE = 200 };

static struct exg_hot_line *line_at(struct exg_hot_lines *lines, struct exg_map *known,
                                    const struct exg_source_place *place, unsigned number)
{
	EXG_SCOPED(buffer) key = {0};

	exg_buffer_printf(&key, "%u %s", number, number ? place->file : place->function);

	const size_t at = exg_map_add(known, key.data, key.length);

	if (at == lines->count)
		*EXG_PUSH(lines) = (struct exg_hot_line){exg_strdup(place->function),
		                                         exg_strdup(number ? place->file : ""),
		                                         .number = number};
	return &lines->items[at];
}

static int by_place(const void *a, const void *b, void *hottest_file)
{
	const struct exg_hot_line *left = a, *right = b;
	const int hotter =
		exg_equal(right->file, hottest_file) - exg_equal(left->file, hottest_file);
	const int files = hotter ? hotter : strcmp(left->file, right->file);

	return files ? files : (left->number > right->number) - (left->number < right->number);
}

/* Fills in the lines of one file from `line` on, and returns the first of another. */
static struct exg_hot_line *read_source(struct exg_hot_line *line, const struct exg_hot_line *end,
                                        bool keeps_indentation)
{
	const char *path = line->file;
	struct exg_error ignored;
	struct stat file;
	struct exg_input *input = *path == '/' && stat(path, &file) == 0 && S_ISREG(file.st_mode)
	                                  ? exg_input_open(path, &ignored)
	                                  : NULL;
	struct exg_line read = {0};
	bool more = input;

	for (; line < end && exg_equal(line->file, path); line++) {
		while (more && (!read.text || read.at.line < line->number))
			more = exg_input_line(input, &read, &ignored) == EXG_READ_OK;

		const char *text = !more || !line->number ? ""
		                   : keeps_indentation    ? read.text
		                                          : exg_trim(read.text);

		line->source = exg_strndup(text, strnlen(text, LONGEST_SOURCE_LINE));
		for (char *tab = line->source; (tab = strchr(tab, '\t'));)
			*tab = ' ';
	}
	exg_input_close(input);
	return line;
}

struct exg_hot_lines exg_hot_lines_of(const struct exg_hot_spot *spot, unsigned context)
{
	const char *cell = exg_row_get(spot->row, EXG_COL_SAMPLES);
	struct exg_hot_lines lines = {0};
	EXG_SCOPED(map) known = {0};
	struct exg_sampled_instruction sampled;
	size_t hottest = 0;

	while (exg_next_sampled_instruction(&cell, &sampled)) {
		const unsigned number = sampled.place.line;
		struct exg_hot_line *line = line_at(&lines, &known, &sampled.place, number);

		line->share += sampled.share;
		*EXG_PUSH(line) = (struct exg_hot_instruction){
			sampled.share, exg_strdup(sampled.text),
			number ? 0 : strtoull(sampled.place.file, NULL, 16)};
		if (line->share > lines.items[hottest].share)
			hottest = (size_t)(line - lines.items);
		for (unsigned away = 1; number && away <= context; away++) {
			line_at(&lines, &known, &sampled.place, number + away);
			if (number > away)
				line_at(&lines, &known, &sampled.place, number - away);
		}
	}
	if (!lines.count)
		return lines;
	qsort_r(lines.items, lines.count, sizeof *lines.items, by_place, lines.items[hottest].file);
	for (struct exg_hot_line *line = lines.items; line < lines.items + lines.count;)
		line = read_source(line, lines.items + lines.count, context);
	return lines;
}

void exg_hot_lines_free(struct exg_hot_lines *lines)
{
	EXG_EACH (line, lines) {
		for (size_t i = 0; i < line->count; i++)
			free(line->items[i].text);
		free(line->items);
		free(line->function);
		free(line->file);
		free(line->source);
	}
	free(lines->items);
}
