
#include "snippet/dump_lines.h"

const char *exg_source_code(const struct exg_source *source, size_t line)
{
	return source->text.data + source->items[line].code;
}

const char *exg_source_comment(const struct exg_source *source, size_t line)
{
	return source->text.data + source->items[line].comment;
}

const char *exg_source_arguments(const struct exg_source *source, size_t line)
{
	return source->text.data + source->items[line].arguments;
}

struct exg_origin exg_source_origin(const struct exg_source *source, size_t line)
{
	return (struct exg_origin){source->at.file, source->at.line + line};
}

static void clear(struct exg_source *source)
{
	source->count = source->annotated.count = 0;
	source->has_header = source->has_code = false;
	exg_buffer_clear(&source->text);
	exg_buffer_putc(&source->text, '\0');
}

void exg_source_make_empty(struct exg_source *source, const char *file)
{
	clear(source);
	source->at = (struct exg_origin){file, 0};
	*EXG_PUSH(source) = (struct exg_split_line){0};
}

void exg_source_free(struct exg_source *source)
{
	free(source->items);
	free(source->annotated.items);
	exg_buffer_free(&source->text);
}

/* Code that was copied from a web page has no-break spaces, and from a terminal, colours. */
static void clean_pasted(char *text)
{
	const char *start = text;
	char *to = text += strcspn(text, "\xc2\xa0\x1b");

	while (*text) {
		size_t colour =
			exg_starts_with(text, "\x1b[") ? 2 + strspn(text + 2, "0123456789;") : 0;

		if (colour && text[colour] == 'm') {
			text += colour + 1;
		} else if (exg_starts_with(text, "\xc2\xa0")) {
			*to++ = ' ';
			text += 2;
		} else if (*text == '\xa0' && (to == start || isascii(to[-1]))) {
			*to++ = ' '; /* as Windows-1252 has it */
			text++;
		} else {
			*to++ = *text++;
		}
	}
	*to = '\0';
}

/* A screen of perf's browser has a scroll bar at the end of each line. */
static void cut_scroll_bar(char *text)
{
	text = exg_trim(text);
	if (exg_ends_with(text, " ▒") || exg_ends_with(text, " ◆"))
		text[strlen(text) - strlen(" ▒")] = '\0';
}

/* Moves a block comment, or as much of it as this line has, and returns what follows. */
static const char *take_block_comment(struct exg_source_reader *reader, const char *text)
{
	const char *end = strstr(reader->in_comment ? text : text + 2, "*/");
	size_t length = end ? (size_t)(end + 2 - text) : strlen(text);

	exg_buffer_separate(&reader->comment, " ");
	exg_buffer_add(&reader->comment, text, length);
	exg_buffer_putc(&reader->code, ' ');
	reader->in_comment = !end && !reader->in_dump;
	return text + length;
}

/* A semicolon counts here only before an annotation; asm/semicolons.c judges the others. */
static bool begins_comment(const char *text)
{
	const char *arguments;

	if (*text == ';')
		return text[1] != ';' && exg_annotation_of(text, &arguments) > EXG_MISTYPED;
	/* gcc's lambdas demangle as {lambda(int)#1}. */
	if (*text == '#')
		return !isdigit((unsigned char)text[1]) ||
		       text[1 + strspn(text + 1, "0123456789")] != '}';
	return exg_starts_with(text, "//");
}

static void split_line(struct exg_source_reader *reader, const char *text)
{
	exg_buffer_clear(&reader->code);
	exg_buffer_clear(&reader->comment);
	while (*text) {
		if (reader->in_comment || (text[0] == '/' && text[1] == '*')) {
			text = take_block_comment(reader, text);
		} else if (begins_comment(text)) {
			exg_buffer_put_item(&reader->comment, " ", text);
			return;
		} else {
			size_t length = exg_literal_length(text);

			length += strcspn(text + length, "#/;\"'");
			exg_buffer_add(&reader->code, text, length);
			text += length;
		}
	}
}

static char *trimmed(struct exg_buffer *buffer)
{
	exg_buffer_add(buffer, "", 0);
	return exg_trim(buffer->data);
}

static uint32_t store(struct exg_source *source, const char *text)
{
	return *text ? (uint32_t)exg_buffer_store(&source->text, text) : 0;
}

static bool check_size(const struct exg_source *source, struct exg_error *error)
{
	if (source->text.length > EXG_MAX_SOURCE_BYTES)
		return exg_fail(error, "%d MiB of assembly", EXG_MAX_SOURCE_BYTES >> 20);
	if (source->count > EXG_MAX_SOURCE_LINES)
		return exg_fail(error, "%d lines of assembly", EXG_MAX_SOURCE_LINES);
	return source->annotated.count <= EXG_MAX_ANNOTATIONS ||
	       exg_fail(error, "%d annotations", EXG_MAX_ANNOTATIONS);
}

static void add_line(struct exg_source *source, const char *code, const char *comment,
                     enum exg_annotation annotation, const char *arguments)
{
	struct exg_split_line line = {.annotation = annotation};

	line.code = store(source, code);
	line.comment = store(source, comment);
	if (annotation != EXG_PLAIN_COMMENT && *arguments) {
		size_t length = strlen(arguments) - (exg_ends_with(arguments, "*/") ? 2 : 0);

		while (length && isblank((unsigned char)arguments[length - 1]))
			length--;
		line.arguments = store(source, arguments);
		exg_buffer_truncate(&source->text, line.arguments + length);
	}
	if (annotation != EXG_PLAIN_COMMENT && annotation != EXG_EXACT)
		*EXG_PUSH(&source->annotated) = source->count;
	source->has_header |= annotation == EXG_HEADER;
	source->has_code |= *code || annotation == EXG_EXACT;
	*EXG_PUSH(source) = line;
}

static bool is_from_perf_or_gdb(const char *text)
{
	struct exg_perf_margin margin = exg_perf_margin_of(exg_skip_blanks(text), 0, true);

	return margin.has_percent || margin.has_arrow || exg_starts_with(text, "Percent") ||
	       exg_starts_with(exg_skip_blanks(text), "│") ||
	       exg_starts_with(text, "Dump of assembler");
}

static enum exg_read next_line(struct exg_source_reader *reader, struct exg_error *error)
{
	struct exg_line line;

	if (reader->line_waits) {
		reader->line_waits = false;
		return EXG_READ_OK;
	}

	enum exg_read result = exg_input_line(reader->input, &line, error);

	if (result == EXG_READ_END && reader->in_comment) {
		exg_fail_at(error, reader->at, "the file ends inside a comment; close it with */");
		return EXG_READ_FAILED;
	}
	if (result == EXG_READ_OK) {
		reader->at = line.at;
		clean_pasted(line.text);
		if (!reader->has_headers) {
			cut_scroll_bar(line.text);
			reader->in_dump |= !reader->in_comment && is_from_perf_or_gdb(line.text);
		}
		split_line(reader, line.text);
	}
	return result;
}

enum exg_read exg_source_read(struct exg_source_reader *reader, struct exg_source *source,
                              struct exg_error *error)
{
	/* Directives and annotations above the first header belong to its snippet. */
	bool is_snippet = false;
	enum exg_read result;

	clear(source);
	while ((result = next_line(reader, error)) == EXG_READ_OK) {
		const char *code = trimmed(&reader->code), *comment = trimmed(&reader->comment);
		const char *arguments;
		enum exg_annotation annotation = exg_annotation_of(comment, &arguments);

		reader->in_dump |= exg_ends_with(code, ">:");
		if (reader->line_by_line && exg_hex_is_blank(code))
			code = "";
		reader->has_headers |= annotation == EXG_HEADER;
		reader->line_waits = is_snippet && annotation == EXG_HEADER;
		if (reader->line_waits)
			break;
		if (source->count == 0)
			source->at = reader->at;
		add_line(source, code, comment, annotation, arguments);
		source->items[source->count - 1].indent = (uint32_t)strspn(reader->code.data, " ");
		if (!check_size(source, error)) {
			exg_fail_at(error, reader->at, "past the limit of %s; split the file",
			            error->text);
			return EXG_READ_FAILED;
		}
		if (reader->line_by_line && *code)
			break;
		is_snippet |= source->has_header || (*code && *code != '.') ||
		              exg_starts_with(code, ".byte");
	}
	if (result == EXG_READ_END && (source->has_code || source->annotated.count))
		return EXG_READ_OK;
	return result;
}

void exg_source_reader_close(struct exg_source_reader *reader)
{
	exg_input_close(reader->input);
	exg_buffer_free(&reader->code);
	exg_buffer_free(&reader->comment);
	*reader = (struct exg_source_reader){0};
}
