/* gen.h: chooses opcodes, and writes the snippets that measure them. For IMUL64rr's latency:
 *
 *	# EXG-SNIPPET opcode=IMUL64rr mode=latency config=src1->dst src=src1 dst=dst count=1
 *	# LLVM-EXEGESIS-DEFREG RAX 1
 *	# LLVM-EXEGESIS-DEFREG RCX 1
 *	# EXG-CUT movl $0x1, %eax
 *	imulq %rcx, %rax
 */
#ifndef EXG_GEN_GEN_H
#define EXG_GEN_GEN_H

#include "isa/instruction.h"

/* Each opcode comes once, in the order of asking. A zeroed selection is empty. */
struct exg_selection {
	unsigned *items;
	size_t count, capacity;
	bool chosen[EXG_MAX_OPCODES]; /* by opcode */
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

struct exg_generator {
	struct exg_target *target;
	unsigned modes;             /* as exg_modes_parse gives them */
	const char *config_pattern; /* NULL for every config */
	bool all_indexed;           /* every memory operand is also measured with an index */
};

/* The reason for which the opcode is skipped in every mode, or NULL; it lasts until the next call.
 */
const char *exg_why_not_runnable(struct exg_target *target, unsigned opcode);

/* Appends the snippets' text. A mode that cannot be measured gets a skipped snippet. */
void exg_generate(const struct exg_generator *generator, unsigned opcode, struct exg_buffer *text);

#endif
