/* comments.c: removing the comments that an edit makes false. A comment is taken to be false if it
 * speaks of the value that changes, and either quotes the old one or doubts it with a FIXME. */
#include "fit/patch/text.h"

/* The words by which a FIXME says which one value it is about. */
static const char any_value[] = "latenc uop micro throughput port pipe resource";
/* Those by which it doubts all the values on its line. */
static const char on_evidence[] = "exegesis measur guess verif check unknown";

static bool mentions(const char *comment, const char *words)
{
	bool found = false;

	for (size_t length; !found && (length = strcspn(words += strspn(words, " "), " "));
	     words += length) {
		EXG_AUTOFREE char *word = exg_strndup(words, length);

		found = strcasestr(comment, word);
	}
	return found;
}

/* A number inside a name, or in the number of a manual's section, does not count. */
static bool quotes(const char *comment, int number)
{
	for (char *at = (char *)comment; *at; at += *at != '\0')
		if (isdigit((unsigned char)*at) && !exg_syntax_is_word(at[-1]) && at[-1] != '.' &&
		    strtol(at, &at, 10) == number && !(*at == '.' && isdigit((unsigned char)at[1])))
			return true;
	return false;
}

static bool is_doubt(const char *comment)
{
	return strstr(comment, "FIXME") || strstr(comment, "TODO");
}

static bool is_comment_line(const struct exg_td_file *file, size_t line)
{
	const char *text = file->text + line + strspn(file->text + line, " \t");

	return exg_starts_with(text, "// ");
}

static char *text_at(const struct exg_td_file *file, struct exg_extent part)
{
	return exg_strndup(file->text + part.start, part.end - part.start);
}

/* A line may end in several comments: "// FIXME: not measured // X87 conditional move." */
static void check_line_end(struct exg_td_file *file, size_t place, struct exg_changed_value value)
{
	const size_t end = place + strcspn(file->text + place, "\n");
	size_t start = end;

	while (start > place && file->code[start - 1] == ' ')
		start--;
	while (start < end) {
		const size_t body = start + strspn(file->text + start, " /");
		const char *next = memmem(file->text + body, end - body, " //", 3);
		const struct exg_extent part = {start, next ? (size_t)(next - file->text) : end};
		char *comment = text_at(file, part);

		if (mentions(comment, value.words)
		            ? is_doubt(comment) || quotes(comment, value.old)
		            : is_doubt(comment) && mentions(comment, on_evidence) &&
		                      !mentions(comment, any_value))
			exg_td_file_replace(file, part, "");
		free(comment);
		start = part.end;
	}
}

/* A block that quotes the old value goes whole. Of any other, a FIXME goes with the lines that
 * continue it. */
static void check_block_above(struct exg_td_file *file, size_t line, bool is_adjacent,
                              struct exg_changed_value value)
{
	struct exg_extent block = {line, line}, note = block;
	char *comment;

	while (block.start &&
	       is_comment_line(file, exg_td_file_line_start(file, block.start - 1))) {
		note.start = block.start = exg_td_file_line_start(file, block.start - 1);
		comment = text_at(file, note);
		if (is_doubt(comment) && mentions(comment, value.words))
			exg_td_file_replace(file, note, "");
		if (is_doubt(comment))
			note.end = note.start;
		free(comment);
	}
	comment = text_at(file, note);
	if (is_adjacent && mentions(comment, value.words) && quotes(comment, value.old))
		exg_td_file_replace(file, note, "");
	free(comment);
}

void exg_drop_stale_comments(struct exg_td_file *file, struct exg_extent statement, size_t place,
                             struct exg_changed_value value)
{
	size_t line = exg_td_file_line_start(file, statement.start), above;

	check_line_end(file, place, value);
	check_block_above(file, exg_td_file_line_start(file, place), true, value);
	check_block_above(file, line, true, value);
	/* A FIXME may stand above a whole run of statements. */
	for (;
	     line && exg_starts_with(file->text + (above = exg_td_file_line_start(file, line - 1)),
	                             "defm");)
		line = above;
	check_block_above(file, line, false, value);
}

void exg_drop_comparisons(struct exg_td_file *file, const char *record,
                          struct exg_changed_value value)
{
	for (const char *at = file->text; (at = strstr(at, record)); at++) {
		const size_t offset = (size_t)(at - file->text);
		const struct exg_extent line = {exg_td_file_line_start(file, offset),
		                                exg_td_file_next_line(file, offset)};
		char *comment = text_at(file, line);

		if (is_comment_line(file, line.start) && !exg_syntax_is_word(at[-1]) &&
		    !exg_syntax_is_word(at[strlen(record)]) && mentions(comment, value.words))
			exg_td_file_replace(file, line, "");
		free(comment);
	}
}
