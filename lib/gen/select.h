/* select.h: the opcodes that a user asks for. Each comes once, in the order of asking. */
#ifndef EXG_GEN_SELECT_H
#define EXG_GEN_SELECT_H

#include "llvm/mc.h"

/* A zeroed selection is empty. */
struct exg_selection {
	unsigned *items;
	size_t count, capacity;
	bool *chosen; /* by opcode */
};

enum exg_selector {
	EXG_BY_NAME,
	EXG_BY_MNEMONIC,
	EXG_BY_SCHED_CLASS,
	EXG_BY_INDEX,
	EXG_BY_ANY_NAME /* an opcode or a mnemonic */
};

/* list is separated by commas; a name may be a shell pattern, in any letter case. Fails on
 * an item that selects nothing. */
bool exg_select(struct exg_selection *selection, struct exg_target *target,
                enum exg_selector selector, const char *list, struct exg_error *error);
/* Opcode names from a file, one or more a line; # starts a comment. */
bool exg_select_from_file(struct exg_selection *selection, struct exg_target *target,
                          const char *path, struct exg_error *error);
void exg_select_all(struct exg_selection *selection);
/* Drops the opcodes that the CPU cannot run, from one or more. Fails when none is left. */
bool exg_selection_keep_runnable(struct exg_selection *selection, struct exg_target *target,
                                 struct exg_error *error);
void exg_selection_free(struct exg_selection *selection);

#endif
