/* assembler.h: LLVM's assembly parser, for one line and for a whole text. */
#ifndef EXG_LLVM_ASSEMBLER_H
#define EXG_LLVM_ASSEMBLER_H

#include "llvm/mc.h"

__BEGIN_DECLS

/* Parses a line of AT&T text that is one instruction, draws no error or warning, and names no
 * symbol or branch target. False for any other line. Quick and silent; memory does not grow. */
bool exg_text_parse(const char *line, struct exg_inst *inst);
/* Whether exg_text_parse gives this opcode, these operands and the bytes of exg_inst_encode. */
bool exg_text_parses_as(struct exg_target *target, const char *line, const struct exg_inst *inst);

enum exg_statement_kind {
	EXG_STATEMENT_INSTRUCTION,
	EXG_STATEMENT_DATA,
	EXG_STATEMENT_ALIGNMENT,
	EXG_STATEMENT_ERROR,
};

/* Where a line's bytes begin. They end where the section's next statement begins. */
struct exg_statement {
	enum exg_statement_kind kind;
	unsigned section; /* its index in the object */
	uint64_t offset;
	unsigned long line; /* inside a macro or .rept, the line that called for it */
	/* Into texts, or 0: an error's message, or an instruction that has a symbolic operand. */
	size_t text;
	size_t intel;         /* that instruction in Intel syntax */
	struct exg_inst inst; /* as parsed, before a branch or an immediate is widened */
};

struct exg_assembly {
	struct exg_buffer object; /* ELF; empty after an error that LLVM cannot step over */
	struct exg_buffer texts;
	EXG_LIST(struct exg_statement)
	statements; /* in the order of the text; data only among code */
};

/* Assembles as llvm-mc does, but reads no other file, and keeps .L labels as symbols so that
 * they may be left undefined. LLVM sets no limit on expansion, and some texts crash it. */
void exg_text_assemble(struct exg_target *target, const struct exg_buffer *text, bool intel,
                       struct exg_assembly *assembly);
void exg_assembly_free(struct exg_assembly *assembly); /* leaves it empty */
/* The line that exg_text_assemble has reached, or 0. Safe in a signal handler. */
unsigned long exg_text_line_reached(void);

__END_DECLS

#endif
