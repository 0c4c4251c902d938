/* batch.c: the input cut into runs of whole documents, which can be parsed side by side. */

#include "yaml/private.h"

enum { BATCH_BYTES = 128 << 10, MAX_TITLE_LINES = 32 };

static const char *const first_fields[] = {
	"mode:",
	"key:",
	"cpu_name:",
	"llvm_triple:",
	"measurements:",
	"min_instructions:",
	"num_repetitions:",
	"error:",
	"info:",
	"assembled_snippet:",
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
	for (size_t i = 0; i < EXG_COUNT(first_fields); i++)
		if (strncasecmp(text, first_fields[i], strlen(first_fields[i])) == 0)
			return true;
	return false;
}

static void end_document(struct exg_batcher *batcher)
{
	batcher->whole_bytes = batcher->yaml.length;
	batcher->whole_lines = batcher->lines;
}

static void add_line(struct exg_batcher *batcher, const char *text)
{
	size_t span;

	for (; text[span = exg_utf8_span(text)]; text += span + 1)
		exg_buffer_printf(&batcher->yaml, "%.*s" EXG_STRAY_BYTE "%c%c", (int)span, text,
		                  0xbc | (unsigned char)text[span] >> 6,
		                  0x80 | (text[span] & 0x3f));
	exg_buffer_add(&batcher->yaml, text, span);
	exg_buffer_putc(&batcher->yaml, '\n');
	batcher->lines++;
}

/* Between documents stand titles, and what llvm-exegesis prints on the same stream. They become
 * empty lines, so that libyaml counts lines as the file does. */
static bool pass_title(struct exg_batcher *batcher, const struct exg_line *line,
                       struct exg_error *error)
{
	bool is_blank = strchr("#", line->text[strspn(line->text, " \t")]);

	add_line(batcher, "");
	end_document(batcher);
	return is_blank || ++batcher->title_lines <= MAX_TITLE_LINES ||
	       exg_fail_at(error, line->at,
	                   "this is not llvm-exegesis's YAML, whose documents begin with ---");
}

static bool take_line(struct exg_batcher *batcher, const struct exg_line *line,
                      struct exg_error *error)
{
	if (!batcher->in_document && !opens_document(line->text))
		return pass_title(batcher, line, error);
	if (is_marker(line->text, '-'))
		end_document(batcher);
	if (batcher->yaml.length - batcher->whole_bytes + line->length > EXG_MAX_DOCUMENT_BYTES)
		return exg_fail_at(error, line->at,
		                   "this document is larger than the limit of %u MiB",
		                   EXG_MAX_DOCUMENT_BYTES >> 20);
	add_line(batcher, line->text);
	batcher->title_lines = 0;
	batcher->in_document = !is_marker(line->text, '.');
	if (!batcher->in_document) {
		batcher->ends_documents = true;
		end_document(batcher);
	} else if (!line->terminated && batcher->ends_documents) {
		return exg_fail_at(error, line->at,
		                   "the last document is cut short; remove it, or end it with ...");
	}
	return true;
}

static void read_line(struct exg_batcher *batcher, struct exg_batch *batch)
{
	struct exg_line line;
	enum exg_read result = exg_input_line(batcher->input, &line, &batch->error);

	if (result == EXG_READ_END)
		end_document(batcher);
	else
		batch->failed =
			result == EXG_READ_FAILED || !take_line(batcher, &line, &batch->error);
	batcher->ended = result == EXG_READ_END || batch->failed;
}

bool exg_batch_cut(struct exg_batcher *batcher, struct exg_batch *batch, bool may_wait)
{
	if (batcher->ended)
		return false;
	*batch = (struct exg_batch){.at = {exg_input_name(batcher->input), batcher->lines_cut + 1}};
	while (!batcher->ended && batcher->whole_bytes < BATCH_BYTES) {
		if ((batcher->whole_bytes || !may_wait) && !exg_input_ready(batcher->input))
			break;
		read_line(batcher, batch);
	}
	if (!batcher->ended && batcher->whole_bytes == 0)
		return false;

	batch->yaml = batcher->yaml;
	batcher->yaml = (struct exg_buffer){0};
	exg_buffer_add(&batcher->yaml, exg_buffer_text(&batch->yaml) + batcher->whole_bytes,
	               batch->yaml.length - batcher->whole_bytes);
	exg_buffer_truncate(&batch->yaml, batcher->whole_bytes);
	batcher->whole_bytes = 0;
	batcher->lines_cut = batcher->whole_lines;
	return true;
}

void exg_benchmark_free(struct exg_benchmark *benchmark)
{
	exg_buffer_free(&benchmark->text);
	free(benchmark->instructions.items);
	free(benchmark->register_initial_values.items);
	free(benchmark->counters.items);
	free(benchmark->measurements.items);
}

void exg_batch_free(struct exg_batch *batch)
{
	for (size_t i = 0; i < batch->benchmarks.count; i++)
		exg_benchmark_free(&batch->benchmarks.items[i]);
	free(batch->benchmarks.items);
	exg_buffer_free(&batch->yaml);
}
