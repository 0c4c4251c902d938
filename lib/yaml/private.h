/* private.h: what the files of this module share. */
#ifndef EXG_YAML_PRIVATE_H
#define EXG_YAML_PRIVATE_H

#include "model/model.h"
#include "yaml/yaml.h"

/* One document of llvm-exegesis's YAML. */

#define EXG_MAX_DOCUMENT_BYTES (4u << 20)
#define EXG_MAX_MEASUREMENTS 256u

/* A scalar, as an offset into its benchmark's text. One that is absent is empty, at line 0. */
struct exg_scalar {
	size_t offset;
	unsigned long line;
};

struct exg_scalars {
	struct exg_scalar *items;
	size_t count, capacity;
};

struct exg_yaml_measurement {
	struct exg_scalar key, debug_string, value, per_snippet_value;
	size_t counters_end; /* its own begin where those of the measurement before end */
};

struct exg_benchmark {
	struct exg_buffer text;
	struct exg_origin at;
	struct exg_scalar mode, config, cpu_name, llvm_triple, min_instructions, num_repetitions;
	struct exg_scalar error, info, assembled_snippet;
	struct exg_scalars instructions, register_initial_values;
	struct exg_scalars counters; /* a name, then its count */
	EXG_LIST(struct exg_yaml_measurement) measurements;
};

static inline const char *exg_scalar_text(const struct exg_benchmark *benchmark,
                                          struct exg_scalar scalar)
{
	return scalar.line ? benchmark->text.data + scalar.offset : "";
}

void exg_benchmark_free(struct exg_benchmark *benchmark);

/* batch.c: the input cut into runs of whole documents, which can be parsed side by side. */

/* libyaml reads only UTF-8, so any other byte passes through it as a private-use character: this,
 * and then two bytes that hold its bits. */
#define EXG_STRAY_BYTE "\xf4\x8f"

struct exg_batch {
	struct exg_buffer yaml;
	struct exg_origin at; /* of its first line */
	EXG_LIST(struct exg_benchmark) benchmarks;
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

/* parse.c: a batch's YAML to benchmarks, by libyaml. */

/* Touches nothing but the batch, so any thread may call it. */
void exg_batch_parse(struct exg_batch *batch);

/* carried.c: what one format has no place for, and where it travels in the other. */

#define EXG_IMPORTED_REASON "imported: "     /* goes on with the error field */
#define EXG_UNMEASURED_REASON "unmeasured: " /* no error, yet no value */
#define EXG_UNKNOWN_NAME_REASON "unsupported: "

bool exg_is_machine_code(const char *hex);

/* An info field that says how far a value can be trusted: "exg: bound=upper status=noisy". */
void exg_info_from_row(struct exg_buffer *info, const struct exg_row *row);
/* Gives the row each column that such a field can hold, and what this one says of it. Only an ok
 * status is changed. */
void exg_info_to_row(const char *info, struct exg_row *row);

/* measurements.c: a row's value and ports as llvm-exegesis's list of measurements. */

#define EXG_UOPS_KEY "NumMicroOps"

/* The keys of all the rows of a file, which lists every one of them for every row.
 * A zeroed struct is empty. */
struct exg_measurement_keys {
	struct exg_map keys; /* escaped, as in a cell */
	bool has_uops;       /* the count of uops follows all the keys above */
};

/* Fails past the limit on measurements. */
bool exg_measurement_keys_add(struct exg_measurement_keys *keys, const struct exg_row *row,
                              struct exg_error *error);
size_t exg_measurement_key_count(const struct exg_measurement_keys *keys);
const char *exg_measurement_key(const struct exg_measurement_keys *keys, size_t position);
void exg_measurement_keys_free(struct exg_measurement_keys *keys);

/* The text of the row's measurement with that key; false when it has none. */
bool exg_measurement_find(const struct exg_row *row, const char *key, struct exg_pair_text *found);

/* scalar.c: text as a YAML scalar on one line, quoted as llvm-exegesis quotes it. Scripts that
 * read its files by line depend on that layout, which libyaml's emitter cannot give. */

void exg_put_scalar(struct exg_buffer *out, const char *text);
void exg_put_flow_scalar(struct exg_buffer *out, const char *text); /* between braces */
void exg_put_quoted_scalar(struct exg_buffer *out, const char *text);

/* document.c: an imported or translated row as one document, laid out as llvm-exegesis's. */

/* Fails on a cell that llvm-exegesis would refuse the file for. */
bool exg_document_check(const struct exg_row *row, struct exg_error *error);
/* The reason column is the error field. Lists the given keys, with 0 for those that the row
 * lacks; or, if keys is NULL, the row's own. */
void exg_document_write(struct exg_buffer *out, const struct exg_row *row,
                        const struct exg_measurement_keys *keys);

/* translate.c: makes a row that exg measured look like one that came from YAML. */

/* Rewrites insts with the instruction under test first, and numbers as llvm-exegesis reads
 * them. False, with insts as it was, when this LLVM cannot name the instructions. */
bool exg_translate_insts(struct exg_model *model, struct exg_row *row);
/* For a row without the YAML's own columns: adds them, and restates value and ports for each
 * instruction. Call exg_translate_insts first. Fails on a malformed regs or uses cell. */
bool exg_translate_measured(const struct exg_model *model, struct exg_row *row,
                            struct exg_error *error);

/* listing.c: machine code as the one line of text by which llvm-exegesis names a benchmark. */

struct exg_lister;

struct exg_lister *exg_lister_new(struct exg_error *error); /* NULL on failure */
void exg_lister_free(struct exg_lister *lister);            /* accepts NULL */
/* Appends the instructions, joined by "; ". False if it stopped at bytes that are none. */
bool exg_list_code(struct exg_lister *lister, const unsigned char *code, size_t length,
                   struct exg_buffer *out);

#endif
