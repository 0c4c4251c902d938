/* opcode_set.h: the opcodes that an InstRW names, by (instrs ...), (instregex ...) and the like. */
#ifndef EXG_FIT_PATCH_OPCODE_SET_H
#define EXG_FIT_PATCH_OPCODE_SET_H

#include "llvm/tablegen.h"

/* The target's instructions, sorted by name. An opcode is a position in here. */
struct exg_td_opcodes {
	struct exg_td_opcode {
		const char *name;
		const struct exg_td_value *record;
	} *items;
	size_t count;
};

struct exg_opcode_set {
	size_t *items;
	size_t count, capacity;
};

/* The caller frees the items. */
struct exg_td_opcodes exg_td_opcodes_read(struct exg_td *td);
bool exg_td_opcodes_find(const struct exg_td_opcodes *opcodes, const char *name, size_t *opcode);

/* Adds what a dag names, or one of its arguments: an instruction, or a pattern of instregex.
 * False where llvm-tblgen would stop, as at a pattern without a match, and at an unknown operator.
 */
bool exg_opcode_set_add(struct exg_opcode_set *set, const struct exg_td_opcodes *opcodes,
                        const struct exg_td_value *value);
bool exg_opcode_set_has(const struct exg_opcode_set *set, size_t opcode);

#endif
