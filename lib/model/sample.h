/* sample.h: the cells of a measured row that a verdict rests on or a report shows. */
#ifndef EXG_MODEL_SAMPLE_H
#define EXG_MODEL_SAMPLE_H

#include "base/buffer.h"
#include "base/map.h"
#include "base/mode.h"
#include "table/row.h"

/* Which operand values a row has, where the cost depends on them. */
enum exg_speed { EXG_ANY_VALUES, EXG_FAST_VALUES, EXG_SLOW_VALUES };

struct exg_sample {
	const char *opcode, *name, *mode_name, *src, *dst, *variant, *config;
	const char *status, *bound, *method, *cpu, *reason, *note, *ports, *cluster;
	const char *function, *source, *range, *core;
	const char *label; /* the config, or else what src, dst and variant would make of it */
	bool known_opcode; /* to this LLVM, by that number */
	unsigned opcode_number;
	enum exg_mode mode; /* EXG_MODE_COUNT when the row has none */
	double value;       /* NAN when the row has none */
	double spread;
	double share, weight, stride; /* NAN when the row has none */
	uint64_t counter_step; /* how far a loop's counter moves in a pass, up or down; or 0 */
	double floor;          /* the least that an upper bound can be, or NAN */
	uint64_t code;         /* tells hand-written snippets of one name apart; else 0 */
	bool has_spread, upper, unstable, inferred, captured;
	enum exg_speed speed;
};

/* Returns the pool's one copy of the text, which lives as long as the pool. */
const char *exg_pooled(struct exg_map *pool, const char *text);
const char *exg_pooled_format(struct exg_map *pool, const char *format, ...) EXG_PRINTF(2, 3);

/* Gives the row that mode if it has none, and mode is not NULL. */
void exg_default_mode(struct exg_row *row, const char *mode);
/* The sample's text is kept in the pool. Fails on a table that was never measured, and on a
 * mode or number that cannot be read. */
bool exg_sample_read(struct exg_sample *sample, const struct exg_row *row, struct exg_map *pool,
                     struct exg_error *error);
/* Why the sample is no evidence of anything, or NULL. */
const char *exg_sample_flaw(const struct exg_sample *sample);

/* Whether its variant is an exception to the opcode's cost, as a zero idiom is. */
bool exg_sample_is_exception(const struct exg_sample *sample);
bool exg_sample_is_address_chain(const struct exg_sample *sample);

/* Appends each text with its NUL, up to a NULL, to make a key for a map. */
void exg_key_add(struct exg_buffer *key, ...) __attribute__((sentinel));
/* Sets the key to what the sample measures, whatever its CPU. Repeats have the same key. */
void exg_sample_key(const struct exg_sample *sample, struct exg_buffer *key);
/* Appends the variant without `fast` and `slow`, which differ only in operand values. */
void exg_variant_without_speed(const char *variant, struct exg_buffer *out);

#endif
