/* program.h: a source's machine code, cut into instructions, whatever form it was written in.
 * Private to asm, like every header here but assemble.h. */
#ifndef EXG_ASM_PROGRAM_H
#define EXG_ASM_PROGRAM_H

#include "isa/instruction.h"
#include "llvm/object.h"

/* Each is the first word of a reason. */
enum exg_failure_cause {
	EXG_NO_FAILURE,
	EXG_BAD_SYNTAX,
	EXG_BAD_ANNOTATION,
	EXG_PAST_LIMIT,
	EXG_CONTROL_FLOW,
	EXG_NO_ENCODING,
};

struct exg_asm_failure {
	enum exg_failure_cause cause;
	struct exg_error error;
};

/* Like exg_fail_at, and sets the cause. */
#define exg_refuse(failure, why, ...)                                                              \
	((failure)->cause = (why), exg_fail_at(&(failure)->error, __VA_ARGS__))

/* For a step that was handed failure->error: `step(...) || exg_failed(...)`. */
static inline bool exg_failed(struct exg_asm_failure *failure, enum exg_failure_cause cause)
{
	failure->cause = cause;
	return false;
}

#define EXG_NOWHERE SIZE_MAX

enum exg_piece_kind {
	EXG_PIECE_INSTRUCTION,
	EXG_PIECE_PREFIX,  /* stands by itself, as in `lock; incl (%rdi)` */
	EXG_PIECE_PADDING, /* alignment, or data that is jumped over */
	EXG_PIECE_UNDECODED,
	EXG_PIECE_ERROR, /* its text is the message */
};

/* A stretch of bytes: an instruction, or whatever lies between instructions. */
struct exg_asm_piece {
	enum exg_piece_kind kind;
	size_t position, size; /* in the program's bytes */
	size_t section, line;
	size_t text, exact; /* into the program's texts: as AT&T, and as isa/names.h writes it */
	size_t intel;       /* likewise, for one that names a symbol; else 0 */
	/* Where a branch, or a label relative to rip, leads within the section. */
	size_t target;
	size_t destination; /* where a branch or call leads, in any section */
	int relative;       /* the operand that is a distance from the instruction's end, or -1 */
	uint32_t uses;      /* its share of the uses column */
	bool symbolic, written_as_data;
	struct exg_instruction instruction; /* without its bytes; exg_no_opcode for other kinds */
};

static inline size_t exg_piece_end(const struct exg_asm_piece *piece)
{
	return piece->position + piece->size;
}

static inline enum exg_flow exg_flow_of(const struct exg_asm_piece *piece)
{
	return piece->instruction.opcode->flow;
}

static inline bool exg_is_direct(const struct exg_asm_piece *piece)
{
	return piece->instruction.opcode->target_operand >= 0;
}

static inline bool exg_piece_is(const struct exg_asm_piece *piece, const char *patterns)
{
	return exg_instruction_is(&piece->instruction, patterns);
}

/* Undecoded bytes and lines in error may read and write anything. */
struct exg_data_flow exg_piece_data_flow(const struct exg_asm_piece *piece);
/* What makes the form column "mem". By LLVM's account, fences and prefetches do too. */
bool exg_touches_memory(const struct exg_asm_piece *piece);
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
	EXG_LIST(struct exg_asm_label) labels;       /* in the same order */
	EXG_LIST(struct exg_asm_function) functions; /* by position */
	struct exg_object object;                    /* when the bytes are an object */
	bool compiled;                               /* something marks it as whole functions */
};

void exg_program_clear(struct exg_program *program);
void exg_program_free(struct exg_program *program);

const unsigned char *exg_program_bytes(const struct exg_program *program, size_t position);
const char *exg_program_text(const struct exg_program *program, size_t text);
const char *exg_program_name(const struct exg_program *program, size_t name);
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

/* targets.c: where an operand that is relative to rip leads, and which bytes hold it. */

/* Each is EXG_NOWHERE where the object has no bytes. */
size_t exg_program_position_in(const struct exg_program *program, size_t section, uint64_t offset);
size_t exg_program_position_of(const struct exg_program *program, uint64_t linked_address);

/* The address that a relative operand has in a linked file. */
uint64_t exg_program_linked_target(const struct exg_program *program,
                                   const struct exg_asm_piece *piece);
/* Sets the target and the destination of a piece of an object that has a relative operand. */
void exg_program_resolve(const struct exg_program *program, struct exg_asm_piece *piece);

/* If the place begins with a call through the GOT to a function of the same object, as Rust and
 * -fno-plt have, makes a direct call of it, as a linker would. Call it before decoding. */
void exg_program_relax_call(struct exg_program *program, struct exg_asm_place place);

/* Decodes the one instruction that the bytes hold, past a prefix that LLVM sets apart. */
bool exg_decode_whole(struct exg_target *target, const unsigned char *bytes, size_t size,
                      struct exg_inst *inst);

struct exg_asm_field {
	size_t offset, size;
};

/* The bytes of the piece that hold its relative operand; none when they cannot be found. */
struct exg_asm_field exg_relative_field(const struct exg_program *program,
                                        const struct exg_asm_piece *piece);

/* references.c: the data that an instruction or a stored pointer names. */

/* An offset into a section of the object; without one, from a symbol that is defined elsewhere. */
struct exg_referent {
	size_t section, symbol;
	uint64_t offset;
};

/* What the field holds. */
enum exg_meaning {
	EXG_ABSOLUTE,
	EXG_RELATIVE,
	EXG_POINTER_TO_IT, /* the distance to an entry of the GOT */
	EXG_THREAD_OFFSET,
	EXG_POINTER_TO_THREAD_OFFSET,
	EXG_DISTANCE, /* to something that the input lacks; the offset tells one from another */
};

struct exg_reference {
	enum exg_meaning meaning;
	struct exg_referent to;
	struct exg_asm_field field;
	bool has_relocation;
};

struct exg_references {
	struct exg_reference items[2]; /* a displacement and an immediate */
	size_t count;
};

/* False for a kind of reference that is not supported. The piece is no direct branch. */
bool exg_references_of(const struct exg_program *program, const struct exg_asm_piece *piece,
                       struct exg_references *references);

/* What an address in a linked file is; no section when it is outside all. */
struct exg_referent exg_referent_at(const struct exg_object *object, uint64_t address);
/* What a relocation makes a stored pointer point at; false if it fills in something else. */
bool exg_pointer_referent(const struct exg_object *object, const struct exg_relocation *link,
                          struct exg_referent *to);
/* The same for the pointer that is stored at a place, if there is one. */
bool exg_pointer_at(const struct exg_program *program, struct exg_referent place,
                    struct exg_referent *to);

/* binary.c: a program from an ELF file, which is decoded a function at a time. */

/* Gives an empty program the file's bytes, labels and functions, but no pieces yet. */
bool exg_binary_to_program(const char *path, const void *bytes, size_t size,
                           struct exg_program *program, struct exg_error *error);
/* Appends the function's pieces, unless the program has them. */
void exg_binary_decode(struct exg_program *program, struct exg_asm_function *function);

/* functions.c: where a program's functions begin and end. */

/* Divides all the pieces of a text or a dump among functions and unnamed stretches. Sets
 * `compiled` if they look like whole functions. */
void exg_functions_find(struct exg_program *program);

/* The functions that the user asked for, and which of them some input has had. */
struct exg_function_filter {
	char *const *names;
	bool *found;
	size_t count;             /* 0 selects all */
	struct exg_buffer advice; /* for the first that is missing, such as "; did you mean ...?" */
};

/* Sets each function's `selected`. One that is asked for by an alias takes that name. */
void exg_functions_select(struct exg_program *program, struct exg_function_filter *filter);
/* The first name that no input has had so far, or NULL. */
const char *exg_functions_missing(const struct exg_function_filter *filter);

#endif
