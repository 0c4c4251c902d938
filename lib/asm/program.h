/* program.h: a source's machine code, cut into instructions, whatever form it was written in. */
#ifndef EXG_ASM_PROGRAM_H
#define EXG_ASM_PROGRAM_H

#include "asm/uses.h"
#include "llvm/object.h"

#define EXG_NOWHERE SIZE_MAX

enum exg_piece_kind {
	EXG_PIECE_INSTRUCTION,
	EXG_PIECE_PREFIX,  /* stands by itself, as in `lock; incl (%rdi)` */
	EXG_PIECE_PADDING, /* alignment, or data that is jumped over */
	EXG_PIECE_UNDECODED,
	EXG_PIECE_ERROR, /* its text is the message */
};

enum exg_flow { EXG_STRAIGHT, EXG_JUMP, EXG_BRANCH, EXG_CALL, EXG_INDIRECT, EXG_RETURN };

struct exg_asm_piece {
	enum exg_piece_kind kind;
	enum exg_flow flow;
	size_t position, size; /* in the program's bytes */
	size_t section, line;
	size_t text, exact; /* into the program's texts: as AT&T, and as isa/exact.h writes it */
	size_t intel;       /* likewise, for one that names a symbol; else 0 */
	/* Where a branch, or a label relative to rip, leads within the section. */
	size_t target;
	size_t destination; /* where a branch or call leads, in any section */
	int relative;       /* the operand that is a distance from the instruction's end, or -1 */
	exg_uses uses;
	bool touches_memory, symbolic, written_as_data;
	struct exg_inst inst;
};

static inline bool exg_is_direct(const struct exg_asm_piece *piece)
{
	return piece->flow == EXG_JUMP || piece->flow == EXG_BRANCH || piece->flow == EXG_CALL;
}

bool exg_is_prefix(unsigned opcode);
/* Whether it is padding, a NOP or int3, which compilers put between functions and blocks. */
bool exg_is_filler(const struct exg_asm_piece *piece);
/* Whether it always raises a signal, as ud2 does. */
bool exg_is_trap(const struct exg_asm_piece *piece);

struct exg_asm_label {
	size_t section, position;
	size_t name; /* into the program's names */
	bool function;
};

/* A function, or a stretch of code that has no name. */
struct exg_asm_function {
	size_t symbol; /* into the program's names, or 0 */
	size_t section, position, size;
	size_t first, end; /* pieces; a binary's have them once they are decoded */
	bool selected;
};

enum exg_program_form { EXG_FROM_TEXT, EXG_FROM_DUMP, EXG_FROM_HEX, EXG_FROM_BINARY };

/* A zeroed program, with its target set, is empty. */
struct exg_program {
	struct exg_target *target;
	struct exg_buffer bytes, texts, names;
	enum exg_program_form form;
	struct exg_asm_piece *items; /* by section and position; a binary's, by function */
	size_t count, capacity;
	struct {
		struct exg_asm_label *items; /* in the same order */
		size_t count, capacity;
	} labels;
	struct {
		struct exg_asm_function *items; /* by position */
		size_t count, capacity;
	} functions;
	struct exg_object object; /* when the bytes are an object */
	bool compiled;            /* something marks it as whole functions */
};

void exg_program_clear(struct exg_program *program);
void exg_program_free(struct exg_program *program);

const unsigned char *exg_program_bytes(const struct exg_program *program, size_t position);
const char *exg_program_text(const struct exg_program *program, size_t text);
size_t exg_program_store(struct exg_program *program, const char *text);
const char *exg_program_name(const struct exg_program *program, size_t name);
size_t exg_program_store_name(struct exg_program *program, const char *name);
/* The first of the pieces [first, end) that starts at the position or after it; else end. */
size_t exg_program_find(const struct exg_program *program, size_t first, size_t end,
                        size_t position);

/* The last of the pieces [first, end) that is not padding; else end. */
size_t exg_program_last_code(const struct exg_program *program, size_t first, size_t end);
/* The first piece after this one that lies in another section; else the count. */
size_t exg_program_section_end(const struct exg_program *program, size_t piece);

/* The function that holds a position, or a piece of a text; else NULL. */
struct exg_asm_function *exg_program_function_at(const struct exg_program *program,
                                                 size_t position);
const struct exg_asm_function *exg_program_function_of(const struct exg_program *program,
                                                       size_t piece);

/* Where a new piece's bytes lie, and what wrote them. */
struct exg_asm_place {
	size_t position, size, section, line;
};

/* Each returns the new piece, which is valid until the next is added. A direct branch's target
 * is where its displacement leads, which may be outside the bytes. */
struct exg_asm_piece *exg_program_add(struct exg_program *program, enum exg_piece_kind kind,
                                      struct exg_asm_place place);
/* With no text, the instruction is printed. */
struct exg_asm_piece *exg_program_add_inst(struct exg_program *program, const struct exg_inst *inst,
                                           const char *text, struct exg_asm_place place);
/* Takes the first instruction of the place. Where there is none, the piece is all of the place:
 * undecoded, or an error when an instruction runs past its end. */
struct exg_asm_piece *exg_program_decode(struct exg_program *program, struct exg_asm_place place);
/* Makes padding of the fillers that end the pieces from `first` on, if no code runs into them. */
void exg_program_mark_padding(struct exg_program *program, size_t first);
/* Appends another program's piece, which has no target, and its bytes. */
void exg_program_copy(struct exg_program *program, const struct exg_program *from, size_t index,
                      size_t line);

#endif
