/* batch.h: the input cut into runs of whole documents, which can be parsed side by side. */
#ifndef EXG_YAML_BATCH_H
#define EXG_YAML_BATCH_H

#include "input/input.h"
#include "yaml/benchmark.h"

/* libyaml reads only UTF-8, so any other byte passes through it as a private-use character: this,
 * and then two bytes that hold its bits. */
#define EXG_STRAY_BYTE "\xf4\x8f"

struct exg_batch {
	struct exg_buffer yaml;
	struct exg_origin at; /* of its first line */
	struct {
		struct exg_benchmark *items;
		size_t count, capacity;
	} benchmarks;
	bool failed; /* after the last of the benchmarks */
	struct exg_error error;
};

/* Start with {.input = input}. */
struct exg_batcher {
	struct exg_input *input;
	struct exg_buffer yaml;
	unsigned long lines_cut;
	size_t whole_bytes;        /* of yaml, up to the end of the last whole document */
	unsigned long whole_lines; /* of the file, up to the same place */
	unsigned long lines;       /* of the file, in all */
	unsigned title_lines;
	bool in_document, ends_documents, ended;
};

/* Makes the next batch, not yet parsed. False at the end, and when it would have to wait for
 * a writer and may not. */
bool exg_batch_cut(struct exg_batcher *batcher, struct exg_batch *batch, bool may_wait);
void exg_batch_free(struct exg_batch *batch);

#endif
