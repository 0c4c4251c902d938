/* batches.c: the input cut into runs of whole documents, which are parsed side by side. */
#include <pthread.h>

#include "yaml/private.h"

enum { BATCH_BYTES = 128 << 10, MAX_TITLE_LINES = 32 };
/* libyaml takes two thirds of the time, so more threads than this would only wait. */
enum { MOST_JOBS = 4 };

static const char *const first_fields[] = {"mode:",
                                           "key:",
                                           "cpu_name:",
                                           "llvm_triple:",
                                           "measurements:",
                                           "min_instructions:",
                                           "num_repetitions:",
                                           "error:",
                                           "info:",
                                           "assembled_snippet:"};

struct parse_job {
	struct exg_batch batch;
	pthread_t thread;
	bool running;
};

struct exg_batches {
	struct exg_input *input;
	struct exg_buffer yaml; /* not yet in a batch */
	size_t whole_bytes;     /* of that, up to the end of the last whole document */
	unsigned long lines, whole_lines,
		lines_cut; /* of the file: in all, up to there, in batches */
	unsigned title_lines;
	bool in_document, ends_documents, ended;
	struct parse_job jobs[MOST_JOBS]; /* a ring */
	size_t started, handed_out;
};

/* YAML allows --- and ... at the start of a line for nothing else, even inside a scalar. */
static bool is_marker(const char *line, char mark)
{
	return line[0] == mark && line[1] == mark && line[2] == mark && strchr(" \t", line[3]);
}

static bool opens_document(const char *line)
{
	const char *text = line + strspn(line, " ");

	if (is_marker(line, '-') || *text == '{')
		return true;
	EXG_EACH_OF (field, first_fields)
		if (exg_starts_nocase(text, *field))
			return true;
	return false;
}

static void end_document(struct exg_batches *batches)
{
	batches->whole_bytes = batches->yaml.length;
	batches->whole_lines = batches->lines;
}

static void add_line(struct exg_batches *batches, const char *text)
{
	size_t span;

	for (; text[span = exg_utf8_span(text)]; text += span + 1)
		exg_buffer_printf(&batches->yaml, "%.*s" EXG_STRAY_BYTE "%c%c", (int)span, text,
		                  0xbc | (unsigned char)text[span] >> 6,
		                  0x80 | (text[span] & 0x3f));
	exg_buffer_add(&batches->yaml, text, span);
	exg_buffer_putc(&batches->yaml, '\n');
	batches->lines++;
}

/* Between documents stand titles, and what llvm-exegesis prints on the same stream. They become
 * empty lines, so that libyaml counts lines as the file does. */
static bool pass_title(struct exg_batches *batches, const struct exg_line *line,
                       struct exg_error *error)
{
	bool is_blank = strchr("#", line->text[strspn(line->text, " \t")]);

	add_line(batches, "");
	end_document(batches);
	return is_blank || ++batches->title_lines <= MAX_TITLE_LINES ||
	       exg_fail_at(error, line->at,
	                   "this is not llvm-exegesis's YAML, whose documents begin with ---");
}

static bool take_line(struct exg_batches *batches, const struct exg_line *line,
                      struct exg_error *error)
{
	if (!batches->in_document && !opens_document(line->text))
		return pass_title(batches, line, error);
	if (is_marker(line->text, '-'))
		end_document(batches);
	if (batches->yaml.length - batches->whole_bytes + line->length > EXG_MAX_DOCUMENT_BYTES)
		return exg_fail_at(error, line->at,
		                   "this document is larger than the limit of %u MiB",
		                   EXG_MAX_DOCUMENT_BYTES >> 20);
	add_line(batches, line->text);
	batches->title_lines = 0;
	batches->in_document = !is_marker(line->text, '.');
	if (!batches->in_document) {
		batches->ends_documents = true;
		end_document(batches);
	} else if (!line->terminated && batches->ends_documents) {
		return exg_fail_at(error, line->at,
		                   "the last document is cut short; remove it, or end it with ...");
	}
	return true;
}

static void read_line(struct exg_batches *batches, struct exg_batch *batch)
{
	struct exg_line line;
	enum exg_read result = exg_input_line(batches->input, &line, &batch->error);

	if (result == EXG_READ_END)
		end_document(batches);
	else
		batch->failed =
			result == EXG_READ_FAILED || !take_line(batches, &line, &batch->error);
	batches->ended = result == EXG_READ_END || batch->failed;
}

/* False at the end, and when it would have to wait for a writer and may not. */
static bool cut(struct exg_batches *batches, struct exg_batch *batch, bool may_wait)
{
	if (batches->ended)
		return false;
	while (!batches->ended && batches->whole_bytes < BATCH_BYTES &&
	       ((may_wait && !batches->whole_bytes) || exg_input_ready(batches->input)))
		read_line(batches, batch);
	if (!batches->ended && batches->whole_bytes == 0)
		return false;
	batch->at = (struct exg_origin){exg_input_name(batches->input), batches->lines_cut + 1};
	exg_buffer_clear(&batch->yaml);
	exg_buffer_add(&batch->yaml, batches->yaml.data, batches->whole_bytes);
	exg_buffer_drop_front(&batches->yaml, batches->whole_bytes);
	batches->whole_bytes = 0;
	batches->lines_cut = batches->whole_lines;
	return true;
}

static void *parse(void *batch)
{
	exg_batch_parse(batch);
	return NULL;
}

static struct exg_batch *await(struct parse_job *job)
{
	if (job->running)
		pthread_join(job->thread, NULL);
	job->running = false;
	return &job->batch;
}

const struct exg_batch *exg_batches_next(struct exg_batches *batches)
{
	for (; batches->started < batches->handed_out + MOST_JOBS; batches->started++) {
		struct parse_job *job = &batches->jobs[batches->started % MOST_JOBS];

		if (!cut(batches, &job->batch, batches->started == batches->handed_out))
			break;
		job->running = !batches->ended &&
		               pthread_create(&job->thread, NULL, parse, &job->batch) == 0;
		if (!job->running)
			parse(&job->batch);
	}
	if (batches->handed_out == batches->started)
		return NULL;
	return await(&batches->jobs[batches->handed_out++ % MOST_JOBS]);
}

struct exg_batches *exg_batches_open(struct exg_input *input)
{
	struct exg_batches *batches = exg_alloc(1, sizeof *batches);

	batches->input = input;
	return batches;
}

void exg_batches_close(struct exg_batches *batches)
{
	EXG_EACH_OF (job, batches->jobs) {
		exg_buffer_free(&await(job)->yaml);
		exg_buffer_free(&job->batch.texts);
		free(job->batch.scalars.items);
	}
	exg_input_close(batches->input);
	exg_buffer_free(&batches->yaml);
	free(batches);
}
