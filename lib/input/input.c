#include "input/input.h"

#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { READ_BYTES = 1 << 16 };

struct exg_input {
	struct exg_origin at; /* of the last line read */
	int fd;               /* -1 for bytes from memory */
	const char *failure;  /* why the text ends early, or NULL */
	bool begun, ended, after_cr, resaved;
	iconv_t from_utf16;     /* NULL for any other file */
	struct exg_buffer raw;  /* bytes that are not yet text */
	struct exg_buffer text; /* the next line begins at `start` */
	size_t start, scanned;  /* `scanned` bytes from there hold no line end */
};

/* UTF-16 begins with its mark, or else with an ASCII character and so with one zero byte. */
static iconv_t converter_for(const char *first)
{
	if (exg_starts_with(first, "\xff\xfe") || (first[0] && !first[1]))
		return iconv_open("UTF-8", "UTF-16LE");
	if (exg_starts_with(first, "\xfe\xff") || (!first[0] && first[1]))
		return iconv_open("UTF-8", "UTF-16BE");
	return NULL;
}

static void fail(struct exg_input *input, const char *why)
{
	input->failure = why;
	input->ended = true;
}

/* Moves the raw bytes to the text, but for a character that is not yet whole. */
static void decode(struct exg_input *input)
{
	struct exg_buffer *raw = &input->raw, *text = &input->text;
	char *from = raw->data;
	size_t left = raw->length, room = 2 * left;

	if (!input->begun && left >= 2 &&
	    (intptr_t)(input->from_utf16 = converter_for(from)) == -1) {
		input->from_utf16 = NULL;
		fail(input, "this is UTF-16, which the C library cannot convert; save it as UTF-8");
		return;
	}
	if (!(input->begun |= left >= 2 || input->ended))
		return;
	if (!input->from_utf16) {
		exg_buffer_add(text, from, left);
		exg_buffer_clear(raw);
		return;
	}
	text->data = exg_grow(text->data, &text->capacity, text->length + room + 1, 1);

	char *to = text->data + text->length;

	if (iconv(input->from_utf16, &from, &left, &to, &room) == (size_t)-1 &&
	    (errno == EILSEQ || input->ended))
		fail(input, "the file begins as UTF-16, but this line is not; save it as UTF-8");
	*to = '\0';
	text->length = (size_t)(to - text->data);
	exg_buffer_drop_front(raw, raw->length - left);
}

static struct exg_input *new_input(const char *name, int fd, const void *bytes, size_t length)
{
	static struct exg_map names; /* origins outlive their input */
	struct exg_input *input = exg_alloc(1, sizeof *input);
	size_t number = exg_map_add(&names, name, strlen(name));

	*input = (struct exg_input){.at = {names.items[number].bytes}, .fd = fd, .ended = fd < 0};
	exg_buffer_puts(&input->text, "");
	exg_buffer_add(&input->raw, bytes, length);
	decode(input);
	return input;
}

struct exg_input *exg_input_open(const char *path, struct exg_error *error)
{
	bool is_stdin = exg_equal(path, "-");
	int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		return new_input(is_stdin ? "stdin" : path, fd, "", 0);
	if (errno == EACCES && access(path, X_OK) == 0)
		exg_fail(error, "%s: this program may be run but not read; ask for a readable copy",
		         path);
	else
		exg_fail(error, "%s: %s", path, strerror(errno));
	return NULL;
}

struct exg_input *exg_input_from_memory(const char *name, const void *bytes, size_t length)
{
	return new_input(name, -1, bytes, length);
}

void exg_input_close(struct exg_input *input)
{
	if (!input)
		return;
	if (input->fd > STDIN_FILENO)
		close(input->fd);
	if (input->from_utf16)
		iconv_close(input->from_utf16);
	exg_buffer_free(&input->raw);
	exg_buffer_free(&input->text);
	free(input);
}

const char *exg_input_name(const struct exg_input *input)
{
	return input->at.file;
}

bool exg_input_is_utf16(const struct exg_input *input)
{
	return input->from_utf16 != NULL;
}

bool exg_input_was_resaved(const struct exg_input *input)
{
	return input->resaved || input->from_utf16;
}

static bool has_bytes(const struct exg_input *input, int milliseconds)
{
	return poll(&(struct pollfd){.fd = input->fd, .events = POLLIN}, 1, milliseconds) > 0;
}

static void read_more(struct exg_input *input)
{
	char chunk[READ_BYTES];

	exg_buffer_drop_front(&input->text, input->start);
	input->start = 0;
	if (!has_bytes(input, 0)) {
		fflush(stdout);
		has_bytes(input, -1);
	}

	ssize_t got = read(input->fd, chunk, sizeof chunk);

	input->ended = got == 0;
	if (got > 0)
		exg_buffer_add(&input->raw, chunk, (size_t)got);
	else if (got < 0 && errno != EINTR && errno != EAGAIN)
		fail(input, strerror(errno));
	decode(input);
}

const char *exg_input_peek(struct exg_input *input, size_t wanted, size_t *length)
{
	while ((*length = input->text.length - input->start) < wanted && !input->ended)
		read_more(input);
	return input->text.data + input->start;
}

const char *exg_input_whole(struct exg_input *input, size_t limit, size_t *length)
{
	struct stat status;

	if (fstat(input->fd, &status) == 0 && (size_t)status.st_size > limit)
		return NULL;
	exg_input_peek(input, limit + 1, length);
	return *length > limit ? NULL : input->text.data + input->start;
}

/* Scans to a line end or a NUL. False if it takes more bytes to know what the next read gives. */
static bool holds_next_line(struct exg_input *input)
{
	if (input->after_cr && input->start < input->text.length) {
		input->start += input->text.data[input->start] == '\n';
		input->after_cr = false;
	}

	char *line = input->text.data + input->start;

	input->scanned += strcspn(line + input->scanned, "\r\n");
	/* In its comments on debug data, clang writes bytes as they are, NUL too. */
	while (input->start + input->scanned < input->text.length && input->scanned > 1 &&
	       exg_equal(line + input->scanned - 2, "# ")) {
		line[input->scanned] = ' ';
		input->scanned += strcspn(line + input->scanned, "\r\n");
	}
	return input->start + input->scanned < input->text.length || input->ended ||
	       input->scanned > EXG_MAX_LINE_BYTES;
}

bool exg_input_ready(struct exg_input *input)
{
	while (!holds_next_line(input)) {
		if (!has_bytes(input, 0))
			return false;
		read_more(input);
	}
	return true;
}

static bool check_line(const struct exg_input *input, const struct exg_line *line,
                       struct exg_error *error)
{
	if (input->failure && !line->terminated)
		return input->from_utf16 ? exg_fail_at(error, line->at, "%s", input->failure)
		                         : exg_fail(error, "%s: %s", line->at.file, input->failure);
	if (line->length > EXG_MAX_LINE_BYTES)
		return exg_fail_at(error, line->at, "this line is longer than the limit of %u MiB",
		                   EXG_MAX_LINE_BYTES >> 20);
	if (line->terminated && !line->text[line->length])
		return exg_fail_at(error, line->at,
		                   "this is binary data (it holds a NUL), not text");
	return true;
}

enum exg_read exg_input_line(struct exg_input *input, struct exg_line *line,
                             struct exg_error *error)
{
	while (!holds_next_line(input))
		read_more(input);

	char *end = input->text.data + input->start + input->scanned;
	struct exg_line next = {end - input->scanned,
	                        input->scanned,
	                        {input->at.file, input->at.line + 1},
	                        end < input->text.data + input->text.length};

	if (!check_line(input, &next, error))
		return EXG_READ_FAILED;
	input->resaved |= input->after_cr = *end == '\r';
	input->start += next.length + next.terminated;
	input->scanned = 0;
	*end = '\0';
	/* cat leaves a mark at the start of any line. */
	for (; exg_starts_with(next.text, BYTE_ORDER_MARK); input->resaved = true) {
		next.text += strlen(BYTE_ORDER_MARK);
		next.length -= strlen(BYTE_ORDER_MARK);
	}
	if (!next.length && !next.terminated)
		return EXG_READ_END;
	input->at = next.at;
	*line = next;
	return EXG_READ_OK;
}
