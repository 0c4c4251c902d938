/* columns.h: the cells that say what a row runs, read and written. For example:
 *
 *	hex      480fafc3           regs    rbx=7 v1=3f800000*
 *	uses     rax rbx xmm        memory  10000000:64:0102
 */
#ifndef EXG_JOB_COLUMNS_H
#define EXG_JOB_COLUMNS_H

#include <limits.h>

#include "job/code.h"
#include "job/setup.h"

/* cell.c: the words of a cell, and the fields of a word. */

struct exg_span {
	const char *text;
	size_t length;
};

struct exg_span exg_span_of(const char *text);
/* Takes the next space-separated word off the cell. False at its end. */
bool exg_cell_word(const char **cell, struct exg_span *word);
/* Takes what precedes the separator, or all that is left, off the word. */
struct exg_span exg_span_field(struct exg_span *word, char separator);
bool exg_span_is(struct exg_span span, const char *text); /* in any letter case */
bool exg_span_number(struct exg_span span, int base, uint64_t most, uint64_t *value);
/* Reads "COLUMN: bad entry 'WORD'; expected FORM", and returns false. */
bool exg_cell_refuse(struct exg_error *error, const char *column, struct exg_span word,
                     const char *form);

/* The columns that hold code: hex, cut, rest, fixups and helpers */

/* A loop body that forms one chain of `links` links; the row's body holds `times` of them. */
struct exg_helper_loop {
	bool unit; /* each link is taken to cost one cycle */
	unsigned links, times;
	struct exg_code code;
};

/* Items past `count` keep their memory for the next reading. */
struct exg_helper_loops {
	struct exg_helper_loop *items;
	size_t count, capacity;
};

/* Each adds to a cell. */
void exg_fixups_add(struct exg_buffer *cell, struct exg_code_fixup fixup);
void exg_helpers_add(struct exg_buffer *cell, bool unit, uint64_t links, uint64_t times,
                     const void *code, size_t length);

/* `column` names the cell in the error. */
bool exg_hex_read(struct exg_code *code, const char *column, const char *cell,
                  struct exg_error *error);
/* The code's bytes must have been read. */
bool exg_fixups_read(struct exg_code *code, const char *cell, struct exg_error *error);
bool exg_helpers_read(struct exg_helper_loops *helpers, const char *cell, struct exg_error *error);
void exg_helpers_free(struct exg_helper_loops *helpers);

/* The regs and uses columns */

/* One entry of the regs column. */
struct exg_register_value {
	unsigned slot;                 /* an EXG_SLOT_ constant, plus the register's number */
	uint8_t bytes[EXG_SLOT_BYTES]; /* least significant first; zeros after `length` */
	size_t length;
	bool repeats; /* to fill the register */
};

/* Each adds to a cell. `uses` holds EXG_USES_ bits. */
void exg_regs_add(struct exg_buffer *cell, const struct exg_register_value *value);
void exg_uses_add(struct exg_buffer *cell, uint32_t uses);
/* "rax", "v3", "rflags" */
void exg_slot_name(struct exg_buffer *text, unsigned slot);
bool exg_general_find(struct exg_span name, unsigned *number);

/* Takes the next entry off a regs cell. */
enum exg_read exg_regs_next(const char **cell, struct exg_register_value *value,
                            struct exg_error *error);
bool exg_regs_read(struct exg_setup *setup, const char *cell, struct exg_error *error);
/* Adds the cell's EXG_USES_ bits. */
bool exg_uses_read(uint32_t *uses, const char *cell, struct exg_error *error);

/* The memory and address columns */

/* Adds a block of `size` bytes that repeats the pattern. An empty pattern stands for random bytes,
 * which are the same in every run. */
void exg_memory_add(struct exg_buffer *cell, uint64_t address, uint64_t size, const void *pattern,
                    size_t pattern_length);
bool exg_memory_read(struct exg_setup *setup, const char *cell, struct exg_error *error);

bool exg_address_read(struct exg_setup *setup, const char *cell, struct exg_error *error);

/* counter.c: the counter column, read and written. It lets a body that ends in its loop's branch
 * run as that loop, for as many passes as are wanted. */

enum { EXG_NO_BOUND = -1 };

/* The loop makes n passes if at its start moving + n * step == bound + offset. */
struct exg_own_counter {
	unsigned moving; /* a general register's number */
	int64_t step;    /* 0 when there is no counter */
	int bound;       /* a register's number, or EXG_NO_BOUND for the value 0 */
	int64_t offset;
	uint8_t condition; /* of the branch, as it is encoded; not in the cell */
};

void exg_counter_add(struct exg_buffer *cell, const struct exg_own_counter *counter);
bool exg_counter_read(struct exg_own_counter *counter, const char *cell, struct exg_error *error);

/* places.c: the cells of a captured row that name places in the source.
 *
 *	samples   4011d0,0.96,find,/src/my%20table.c,49,movq%20(%25rax)%2C%20%25rax ...
 *	caller    main,/src/main.c,12
 *	callees   memcpy,0.40 ...
 */

struct exg_source_place {
	char function[1024], file[PATH_MAX]; /* either may be empty */
	unsigned line;                       /* or 0 */
};

struct exg_sampled_instruction {
	uint64_t address;
	double share; /* of the row's time */
	struct exg_source_place place;
	char text[128];
};

/* Each takes its part off the front of the word or the cell. What is too long is cut. */
void exg_span_text(struct exg_span *word, char separator, char *text, size_t size);
void exg_span_place(struct exg_span *word, struct exg_source_place *place);
bool exg_next_sampled_instruction(const char **cell, struct exg_sampled_instruction *instruction);
/* Looks an address up in a samples cell. */
bool exg_find_sampled_instruction(const char *cell, uint64_t address,
                                  struct exg_sampled_instruction *instruction);

#endif
