/* private.h: what the files of this module share. */
#ifndef EXG_YAML_PRIVATE_H
#define EXG_YAML_PRIVATE_H

#include "model/model.h"
#include "yaml/yaml.h"

#define EXG_MAX_DOCUMENT_BYTES (4u << 20)
#define EXG_MAX_MEASUREMENTS 256u

/* parse.c: runs of whole documents, called batches, as flat lists of their scalars. */

/* clang-format off */
enum exg_yaml_field {
	EXG_YAML_DOCUMENT, EXG_YAML_MODE, EXG_YAML_KEY, EXG_YAML_CPU, EXG_YAML_TRIPLE,
	EXG_YAML_MIN_INSTRUCTIONS, EXG_YAML_REPETITIONS, EXG_YAML_MEASUREMENT, EXG_YAML_ERROR,
	EXG_YAML_INFO, EXG_YAML_SNIPPET,
	/* Of the key */
	EXG_YAML_INSTRUCTION, EXG_YAML_CONFIG, EXG_YAML_REGISTER,
	/* Of a measurement */
	EXG_YAML_MEASURED, EXG_YAML_VALUE, EXG_YAML_PER_SNIPPET, EXG_YAML_DEBUG_STRING,
	EXG_YAML_COUNTERS, EXG_YAML_COUNTER,
	EXG_YAML_FIELD_COUNT
};
/* clang-format on */

/* A mapping, such as a document or a measurement, is an empty scalar that follows its own. */
struct exg_yaml_scalar {
	enum exg_yaml_field field;
	const char *name; /* of the field */
	size_t offset;    /* in the batch's texts */
	unsigned long line;
};

/* libyaml reads only UTF-8, so any other byte passes through it as a private-use character: this,
 * and then two bytes that hold its bits. */
#define EXG_STRAY_BYTE "\xf4\x8f"

struct exg_batch {
	struct exg_buffer yaml, texts;
	struct exg_origin at;                     /* of its first line */
	EXG_LIST(struct exg_yaml_scalar) scalars; /* of whole documents only */
	bool failed;                              /* after the last of them */
	struct exg_error error;
};

/* Checks which fields there are, not what they hold. Any thread may call it. */
void exg_batch_parse(struct exg_batch *batch);

/* batches.c: the input cut into batches, which are parsed side by side. */

struct exg_batches;

struct exg_batches *exg_batches_open(struct exg_input *input); /* takes it over */
void exg_batches_close(struct exg_batches *batches);
/* The next batch, parsed, and valid until the next call; NULL at the end. */
const struct exg_batch *exg_batches_next(struct exg_batches *batches);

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

/* The text of the row's measurement with that key; false when it has none. */
bool exg_measurement_find(const struct exg_row *row, const char *key, struct exg_pair_text *found);

/* scalar.c: text as a YAML scalar on one line, quoted as llvm-exegesis quotes it. Scripts that
 * read its files by line depend on that layout, which libyaml's emitter cannot give. */

/* Plain if it has only letters, digits and that punctuation. */
void exg_put_scalar(struct exg_buffer *out, const char *text, const char *punctuation);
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

/* Snippets repeat a few instructions over and over, and LLVM takes most of a microsecond for
 * each, so their texts are remembered. Start with only the target. */
struct exg_lister {
	struct exg_target *target;
	struct exg_map encodings;
	EXG_LIST(size_t) offsets; /* of each one's text */
	struct exg_buffer texts, decoded;
	uint16_t sizes[1 << 16]; /* by the first two bytes, a bit for each size that was seen */
};

void exg_lister_free(struct exg_lister *lister); /* closes the target too */
/* Appends the instructions, joined by "; ". False if it stopped at bytes that are none. */
bool exg_list_code(struct exg_lister *lister, const unsigned char *code, size_t length,
                   struct exg_buffer *out);

#endif
