/* data.h: memory for the data that a snippet names: the fixups column, and part of memory. */
#ifndef EXG_ASM_DATA_H
#define EXG_ASM_DATA_H

#include "asm/body.h"
#include "base/map.h"

/* The data of one snippet. What the source defines comes with its bytes. */
struct exg_named_data {
	struct exg_excerpt code;
	struct exg_buffer *fixups, *memory; /* the cells that are added to */
	struct exg_map things;              /* sections, symbols and pointers that have a place */
	struct {
		uint64_t *items;
		size_t count, capacity;
	} addresses; /* of each thing */
	uint64_t used;
	bool in_place; /* the sections lie where the executable has them */
};

struct exg_named_data exg_data_start(struct exg_excerpt code, struct exg_buffer *fixups,
                                     struct exg_buffer *memory);
void exg_data_free(struct exg_named_data *data);
/* Places all that the body's instructions name. */
bool exg_data_place(struct exg_named_data *data, const struct exg_asm_body *body,
                    struct exg_asm_failure *failure);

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

#endif
