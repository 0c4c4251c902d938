/* dialect.h: the words of a line of assembly, and the ways in which people's and compilers' text
 * differs from what LLVM takes.
 *
 *	jne SHORT $LL4@power          becomes   jne "$LL4@power"
 *	call dot(float const*, int)   becomes   call "dot(float const*, int)"
 */
#ifndef EXG_SNIPPET_DIALECT_H
#define EXG_SNIPPET_DIALECT_H

#include "isa/names.h"
#include "snippet/snippet.h"

/* --- The parts of a line of assembly. */

const char *exg_skip_blanks(const char *text);
const char *exg_skip_labels(const char *code);
/* Returns what follows a listing's address in hex, or NULL when there is none. */
const char *exg_dump_address(const char *text, uint64_t *address);

/* Of the name or number that the text begins with; 0 for anything else. */
size_t exg_word_length(const char *text);
/* Of a "string", a 'string' or a 'c' at the start of the text; 1 for any other character. */
size_t exg_literal_length(const char *text);
/* Up to the first semicolon outside such literals. */
size_t exg_statement_length(const char *code);

/* Each appends assembly: the name in quotes, up to any quote or backslash of its own; and that as
 * the label of a function. */
void exg_put_quoted(const char *name, size_t length, struct exg_buffer *out);
void exg_put_function_label(const char *name, size_t length, struct exg_buffer *out);

/* Whether the text's first word is one of the list's, in any letter case. */
bool exg_first_word_in(const char *text, const char *lower_case_list);

/* The register that a word names, without a %. */
struct exg_register exg_register_of_word(const char *word, size_t length);
/* Whether that is a general, vector, mask or MMX register. */
bool exg_is_register_word(const char *word, size_t length);

/* --- The ways in which people's and compilers' text differs from what LLVM takes. */

/* What a statement's operands show. Of several statements, the highest counts. */
enum exg_syntax_sign { EXG_NO_SIGN, EXG_SIGN_OF_INTEL, EXG_SIGN_OF_ATT };

enum exg_syntax_sign exg_syntax_sign_of(const char *statement, size_t length);
/* Whether the instructions, up to any syntax directive, are unmistakably in Intel's syntax. */
bool exg_looks_intel(const struct exg_source *source);
/* Finds the first line that only NASM would take. */
bool exg_looks_nasm(const struct exg_source *source, size_t *line);

/* Follows one source from line to line; start with only `intel` set. */
struct exg_dialect {
	bool intel;
	bool in_debug_section;
	bool saw_function;
	uint64_t binary_labels; /* a bit for each label so far, such as 10:, that reads as a number
	                         */
};

/* Takes note of a syntax directive, if the statement is one. */
void exg_dialect_follow(struct exg_dialect *dialect, const char *statement);
/* Appends `length` bytes of a line as LLVM should see them. What only describes code, for debuggers
 * and unwinders, is left out: it changes no byte, and often refers to lines that were not pasted.
 */
void exg_dialect_translate(struct exg_dialect *dialect, const char *code, size_t length,
                           struct exg_buffer *out);

/* --- C++ names in assembly, as Compiler Explorer and c++filt leave them. LLVM takes such
 * a name in quotes. */

/* Whether the whole line is such a label, as "dot(float const*, int):" is. */
bool exg_is_demangled_label(const char *line);
/* Each appends such a label, or a call or jump to such a name. False, with nothing added, for any
 * other text. */
bool exg_translate_demangled_label(const char *line, struct exg_buffer *out);
bool exg_translate_demangled_call(const char *statement, struct exg_buffer *out);
/* Of a variable's name with a scope, such as f(int)::table, at the start of the text; else 0. */
size_t exg_scoped_name_length(const char *text);

/* --- The directives in MSVC's listings. */

/* Appends what LLVM needs in its place, which may be nothing. False for any other statement. */
bool exg_masm_translate(const char *statement, struct exg_buffer *out);

/* objdump.c: a disassembly, pasted from any tool. Where it shows bytes, they are all that is read:
 *
 *     401126:  48 0f af c0   imul %rax,%rax       exg_dump_read gives 480fafc0, at 0x401126
 *
 * Where it shows none, its addresses become labels for the assembler:
 *
 *     27.53 │    ↑ jne 20                         exg_dump_translate gives "jne .Lat20"
 */

struct exg_dump_form {
	bool is_dump, has_bytes, has_addresses;
	bool has_loose_columns; /* the address and the bytes are not laid out as objdump's are */
	bool has_bytes_above;   /* on a line of their own, as Compiler Explorer's page has them */
	bool has_source; /* lines of the program's source, or their places, stand in between */
	bool intel;
	bool from_perf;
	size_t perf_column; /* at which its instructions begin, or 0 */
	uint64_t *offsets;  /* of each line in its function, if they were counted; else NULL */
};

struct exg_dump_form exg_dump_form_of(const struct exg_source *source);

/* One instruction, with the lines that its bytes spilled onto. */
struct exg_dump_entry {
	uint64_t address;
	size_t position, size; /* in the dump's bytes */
	size_t line;
	size_t section;       /* counts up at each heading, and wherever addresses go back */
	const char *function; /* in the source: the name of one that starts here, or NULL */
	size_t name_length;
};

struct exg_dump {
	struct exg_dump_entry *items;
	size_t count, capacity;
	struct exg_buffer bytes;
};

/* Reads a dump with bytes into a zeroed struct, which needs freeing after a failure too.
 * It stops one entry past EXG_MAX_SOURCE_INSTRUCTIONS. */
bool exg_dump_read(const struct exg_source *source, struct exg_dump_form form,
                   struct exg_dump *dump, struct exg_error *error);
/* Where the instruction at that address of a section is in the bytes, or just ends. */
bool exg_dump_find(const struct exg_dump *dump, size_t section, uint64_t address, size_t *position);
void exg_dump_free(struct exg_dump *dump);

/* Appends a dump without bytes as assembly, line for line, with its addresses made labels. */
bool exg_dump_translate(const struct exg_source *source, struct exg_dump_form form,
                        struct exg_buffer *out, struct exg_error *error);
/* For a dump with neither bytes nor addresses, whose branches a first translation leaves without
 * targets. `sizes` has the bytes that each line then took. The caller frees form->offsets. */
void exg_dump_count_offsets(const struct exg_source *source, const size_t *sizes,
                            struct exg_dump_form *form);

#endif
