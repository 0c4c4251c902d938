#include "input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/text.h"
#include "input/encoding.h"
#include "input/kind.h"

enum {
	READ_BYTES = 1 << 16,
	CONVINCING_LINES = 3,
	GUESS_BYTES = 2,     /* the fewest that show UTF-16 */
	PEEK_BYTES = 1 << 16 /* how far exg_input_kind looks for a telling line */
};

/* All that reading a line changes, so that it can be undone. */
struct position {
	size_t start;   /* of the next line, in raw */
	size_t scanned; /* bytes from there that are known to hold no line end */
	unsigned long line;
	enum exg_encoding encoding;
	bool begun, after_cr, resaved;
};

struct exg_input {
	const char *name;
	int fd; /* -1 when raw holds everything */
	bool may_wait, ended, peeking;
	int read_errno;
	struct exg_buffer raw, text;
	struct position at;
};

/* Origins outlive their input. */
static const char *lasting_name(const char *name)
{
	static struct exg_map names;
	size_t number = exg_map_add(&names, name, strlen(name));

	return names.items[number].bytes;
}

static struct exg_input *new_input(const char *name, int fd, const void *bytes, size_t length)
{
	struct exg_input *input = exg_alloc(1, sizeof *input);

	input->name = lasting_name(name);
	input->fd = fd;
	input->ended = fd < 0;
	exg_buffer_add(&input->raw, bytes, length);
	return input;
}

struct exg_input *exg_input_open(const char *path, struct exg_error *error)
{
	bool is_stdin = exg_equal(path, "-");
	int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	struct stat file;

	if (fd < 0) {
		exg_fail(error, "%s: %s", path, strerror(errno));
		return NULL;
	}

	struct exg_input *input = new_input(is_stdin ? "stdin" : path, fd, NULL, 0);

	input->may_wait = fstat(fd, &file) != 0 || !S_ISREG(file.st_mode);
	return input;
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
	exg_buffer_free(&input->raw);
	exg_buffer_free(&input->text);
	free(input);
}

const char *exg_input_name(const struct exg_input *input)
{
	return input->name;
}

bool exg_input_was_resaved(const struct exg_input *input)
{
	return input->at.resaved;
}

static const unsigned char *unread(const struct exg_input *input)
{
	return (const unsigned char *)input->raw.data + input->at.start;
}

static size_t unread_length(const struct exg_input *input)
{
	return input->raw.length - input->at.start;
}

static bool has_bytes(const struct exg_input *input, int milliseconds)
{
	struct pollfd file = {.fd = input->fd, .events = POLLIN};

	return !input->may_wait || poll(&file, 1, milliseconds) > 0;
}

static void read_more(struct exg_input *input)
{
	char chunk[READ_BYTES];

	if (!input->peeking && input->at.start > 0) {
		memmove(input->raw.data, unread(input), unread_length(input));
		exg_buffer_truncate(&input->raw, unread_length(input));
		input->at.start = 0;
	}
	if (!has_bytes(input, 0)) {
		fflush(stdout);
		has_bytes(input, -1);
	}

	ssize_t got = read(input->fd, chunk, sizeof chunk);

	if (got > 0) {
		exg_buffer_add(&input->raw, chunk, (size_t)got);
	} else if (got == 0 || (errno != EINTR && errno != EAGAIN)) {
		input->ended = true;
		input->read_errno = got ? errno : 0;
	}
}

/* Passes the LF of a CRLF, and byte order marks, which cat leaves at the start of any line.
 * False when it takes more bytes to tell. */
static bool reach_line_start(struct exg_input *input)
{
	struct position *at = &input->at;

	for (;;) {
		const unsigned char *bytes = unread(input);
		size_t length = unread_length(input), unit = exg_encoding_unit_size(at->encoding);
		bool may_be_mark = length > 0 && bytes[0] >= 0xef;
		size_t needed = may_be_mark ? 3 : at->begun ? unit : GUESS_BYTES, skipped = 0;

		if (length < needed && !input->ended)
			return false;
		if (may_be_mark)
			skipped = exg_encoding_mark(bytes, length, &at->encoding);
		else if (at->after_cr && length >= unit &&
		         exg_encoding_unit(at->encoding, bytes) == '\n')
			skipped = unit;
		if (!at->begun && !skipped)
			at->encoding = exg_encoding_guess(bytes, length);
		at->resaved |= skipped || at->encoding != EXG_UTF8;
		at->begun = true;
		at->after_cr = false;
		at->start += skipped;
		if (!skipped)
			return true;
	}
}

/* Advances at.scanned to a line end or a NUL, and says whether there is one. */
static bool scan_to_line_end(struct exg_input *input)
{
	struct position *at = &input->at;
	const unsigned char *bytes = unread(input);
	size_t length = unread_length(input);

	if (at->encoding == EXG_UTF8) {
		at->scanned += strcspn((const char *)bytes + at->scanned, "\r\n");
		return at->scanned < length;
	}
	for (; at->scanned + 2 <= length; at->scanned += 2) {
		unsigned code = exg_encoding_unit(at->encoding, bytes + at->scanned);

		if (code == '\n' || code == '\r' || code == '\0')
			return true;
	}
	return false;
}

static bool is_too_long(const struct exg_input *input)
{
	return input->at.scanned / exg_encoding_unit_size(input->at.encoding) > EXG_MAX_LINE_BYTES;
}

/* Whether the bytes at hand decide what the next read gives. */
static bool holds_next_line(struct exg_input *input)
{
	if (input->at.scanned == 0 && !reach_line_start(input))
		return false;
	return scan_to_line_end(input) || input->ended || is_too_long(input);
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

static bool line_is_terminated(const struct exg_input *input)
{
	return input->at.scanned + exg_encoding_unit_size(input->at.encoding) <=
	       unread_length(input);
}

static bool line_ends_with(const struct exg_input *input, unsigned code)
{
	return line_is_terminated(input) &&
	       exg_encoding_unit(input->at.encoding, unread(input) + input->at.scanned) == code;
}

static bool check_line(const struct exg_input *input, struct exg_error *error)
{
	struct exg_origin at = {input->name, input->at.line + 1};

	if (input->read_errno && !line_is_terminated(input))
		return exg_fail(error, "%s: %s", input->name, strerror(input->read_errno));
	if (is_too_long(input))
		return exg_fail_at(error, at, "this line is longer than the limit of %u MiB",
		                   EXG_MAX_LINE_BYTES >> 20);
	if (line_ends_with(input, '\0'))
		return exg_fail_at(error, at, "this is binary data (it holds a NUL), not text");
	return true;
}

enum exg_read exg_input_line(struct exg_input *input, struct exg_line *line,
                             struct exg_error *error)
{
	struct position *at = &input->at;

	while (!holds_next_line(input))
		read_more(input);
	if (!check_line(input, error))
		return EXG_READ_FAILED;
	if (at->scanned == 0 && !line_is_terminated(input))
		return EXG_READ_END;

	exg_buffer_clear(&input->text);
	exg_buffer_puts(&input->text, "");
	exg_encoding_decode(at->encoding, unread(input), at->scanned, &input->text);
	*line = (struct exg_line){
		.text = input->text.data,
		.length = input->text.length,
		.at = {input->name, ++at->line},
		.terminated = line_is_terminated(input),
	};
	at->after_cr = line_ends_with(input, '\r');
	at->resaved |= at->after_cr;
	at->start += at->scanned + (line->terminated ? exg_encoding_unit_size(at->encoding) : 0);
	at->scanned = 0;
	return EXG_READ_OK;
}

/* A title may mention a register, so a table or YAML that follows closely overrules assembly. */
static enum exg_input_kind read_until_kind_shows(struct exg_input *input, bool patient)
{
	enum exg_input_kind kind = EXG_INPUT_EMPTY;
	unsigned assembly_lines = 0;
	struct exg_error ignored;
	struct exg_line line;

	while (input->at.start < PEEK_BYTES && assembly_lines < CONVINCING_LINES &&
	       (kind == EXG_INPUT_EMPTY || patient || exg_input_ready(input))) {
		enum exg_read result = exg_input_line(input, &line, &ignored);

		if (result == EXG_READ_END)
			return kind;
		if (result == EXG_READ_FAILED && kind != EXG_INPUT_ASSEMBLY &&
		    line_ends_with(input, '\0'))
			return EXG_INPUT_BINARY;
		if (result == EXG_READ_FAILED)
			break;
		if (line.length > PEEK_BYTES)
			line.text[PEEK_BYTES] = '\0';

		enum exg_input_kind shown = exg_kind_of_line(line.text);

		if (shown == EXG_INPUT_TABLE || shown == EXG_INPUT_YAML)
			return shown;
		assembly_lines += shown == EXG_INPUT_ASSEMBLY;
		if (shown != EXG_INPUT_EMPTY && kind != EXG_INPUT_ASSEMBLY)
			kind = shown;
	}
	return kind == EXG_INPUT_EMPTY ? EXG_INPUT_UNKNOWN : kind;
}

static enum exg_input_kind peek_at_kind(struct exg_input *input, bool patient)
{
	struct position before = input->at;

	input->peeking = true;

	enum exg_input_kind kind = read_until_kind_shows(input, patient);

	input->peeking = false;
	input->at = before;
	return kind;
}

enum exg_input_kind exg_input_kind(struct exg_input *input)
{
	return peek_at_kind(input, false);
}

enum exg_input_kind exg_input_await_kind(struct exg_input *input)
{
	return peek_at_kind(input, true);
}
