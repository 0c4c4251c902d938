/* encode.h: from a span of a program to its row. */
#ifndef EXG_ASM_ENCODE_H
#define EXG_ASM_ENCODE_H

#include "asm/spans.h"

/* body.c: a span's bytes, made fit to run over and over, one copy after another. */

struct exg_placed_piece {
	const struct exg_program *program;
	const struct exg_asm_piece *piece;
	size_t offset; /* in the body */
};

/* Keeps its memory from span to span. Start with {.added.target = ...}. */
struct exg_asm_body {
	struct exg_buffer bytes, note;
	struct exg_placed_piece *items; /* the span's pieces come first */
	size_t count, capacity;
	struct exg_program added; /* the jump over the callees, and a trap */
	uint32_t uses;
};

void exg_asm_body_free(struct exg_asm_body *body);
void exg_asm_body_note(struct exg_asm_body *body, const char *note);

/* Replaces the body with the code's bytes, as they stand. */
bool exg_asm_body_copy(struct exg_asm_body *body, struct exg_excerpt code);
/* Appends the callees behind a jump, or else, if it is to be kept, the closing branch, which then
 * leads to the body's end. Keeps every path within the body, or refuses the line that leaves it. */
bool exg_asm_body_confine(struct exg_asm_body *body, struct exg_excerpt code,
                          const struct exg_callees *callees, bool keep_closing);

/* data.c: memory for the data that a snippet names: the fixups column, and part of memory. */

/* The data of one snippet. What the source defines comes with its bytes. */
struct exg_named_data {
	struct exg_excerpt code;
	struct exg_buffer *fixups, *memory; /* the cells that are added to */
	struct exg_map numbers;       /* of the sections, symbols and pointers placed so far */
	EXG_LIST(uint64_t) addresses; /* by those numbers */
	uint64_t used;
	bool in_place; /* the sections lie where the executable has them */
};

struct exg_named_data exg_data_start(struct exg_excerpt code, struct exg_buffer *fixups,
                                     struct exg_buffer *memory);
void exg_named_data_free(struct exg_named_data *data);
/* Places all that the body's instructions name. */
bool exg_data_place(struct exg_named_data *data, const struct exg_asm_body *body);

/* These serve the instructions that run before the snippet. */

/* Whether an operand is a symbol or a distance from rip, and so is not the number it shows. */
bool exg_data_is_named(const struct exg_named_data *data, const struct exg_asm_piece *piece);
/* Places what it names. False for something that has no address of its own. */
bool exg_data_address(struct exg_named_data *data, const struct exg_asm_piece *piece,
                      uint64_t *address);
/* What a load gets from read-only data or from the GOT; false for any other load. */
bool exg_data_load(struct exg_named_data *data, const struct exg_asm_piece *piece,
                   const struct exg_operand *memory, size_t size, unsigned char *bytes);
/* Gives the bytes there, if the number is an address in an executable that is not moved. */
void exg_data_give_at(struct exg_named_data *data, uint64_t number);

/* constants.c: the values that a function gives registers before its loop. */

struct exg_piece_list {
	size_t *items;
	size_t count, capacity;
};

struct exg_flow_node {
	exg_places writes;
	uint32_t first_jump, next_jump; /* a list of the jumps to it; pieces count from 1 */
	bool falls_through;
};

/* The control flow of one function, kept from loop to loop. A zeroed index is empty. */
struct exg_flow_index {
	size_t first, count; /* pieces */
	struct exg_flow_node *nodes;
	uint32_t *last_walk[EXG_PLACE_FLAGS]; /* that passed each piece, by register */
	struct exg_piece_list findings;       /* of each walk */
};

/* Call it whenever the program's pieces are replaced. */
void exg_flow_index_clear(struct exg_flow_index *index);
/* Defines each register that the loop reads, that is not yet defined, and that holds the same
 * constant on every way into the loop. An address among them is placed in `data`. */
void exg_constants_find(struct exg_named_data *data, struct exg_flow_index *index,
                        struct exg_initial_values *values);

/* scalars.c */

/* Defines as a scalar 1.0 each undefined vector register whose upper lanes the body only carries
 * into an instruction that merges them. Returns whether there was one. */
bool exg_scalars_define(const struct exg_asm_body *body, struct exg_initial_values *values);

/* stepping.c: what changes from one pass of a loop to the next: its counter and its pointers. */

struct exg_stepping {
	/* Its step is 0 unless the loop's exit is solved, and the register that exg-run would set
	 * is free to take any value. */
	struct exg_own_counter counter;
	uint64_t stride;   /* the largest step of any address, in bytes */
	bool may_overlap;  /* it stores through one pointer, and loads through another */
	bool ignores_data; /* no value can change a branch, an address or an instruction's time */
};

/* `clobbered` is what its calls may write, and `given` what annotations define. */
struct exg_stepping exg_stepping_of(const struct exg_program *program,
                                    const struct exg_asm_span *span, exg_places clobbered,
                                    exg_places given);

/* encode.c: a snippet's row. */

/* Keeps its memory from row to row. Start with {.lines = ...}, and the programs' targets. */
struct exg_encoder {
	struct exg_lines *lines;
	struct exg_excerpt code; /* of the present snippet, like the next two */
	const struct exg_snippet_setup *setup;
	struct exg_callees callees;
	struct exg_program side; /* the instructions of an annotation */
	struct exg_asm_body body;
	struct exg_flow_index flow;
	struct exg_buffer cells[EXG_KNOWN_COLUMN_COUNT], scratch;
	struct exg_row *row;
};

void exg_encoder_free(struct exg_encoder *encoder);
/* The row, which belongs to the encoder, has the header's cells and the code. If the code has a
 * failure, or gets one here, it is an error row. */
const struct exg_row *exg_encode(struct exg_encoder *encoder, const struct exg_row *header);

/* written.c: confines the copied body of a snippet that is not generated, and fills in the cells
 * that only such a one has: stride, counter, data, needed_by, and the notes on what was assumed. */
bool exg_encode_written(struct exg_encoder *encoder);

#endif
