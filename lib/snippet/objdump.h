/* objdump.h: a disassembly, pasted from any tool. Where it shows bytes, they are all that is read:
 *
 *     401126:  48 0f af c0   imul %rax,%rax       exg_dump_read gives 480fafc0, at 0x401126
 *
 * Where it shows none, its addresses become labels for the assembler:
 *
 *     27.53 │    ↑ jne 20                         exg_dump_translate gives "jne .Lat20"
 */
#ifndef EXG_SNIPPET_OBJDUMP_H
#define EXG_SNIPPET_OBJDUMP_H

#include "snippet/snippet.h"

struct exg_dump_form {
	bool is_dump, has_bytes, has_addresses;
	bool has_loose_columns; /* the address and the bytes are not laid out as objdump's are */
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
	size_t section;  /* counts up at each heading, and wherever addresses go back */
	size_t function; /* into names: the function that starts here, or 0 */
};

struct exg_dump {
	struct exg_dump_entry *items;
	size_t count, capacity;
	struct exg_buffer bytes, names;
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
bool exg_dump_count_offsets(const struct exg_source *source, const size_t *sizes,
                            struct exg_dump_form *form, struct exg_error *error);

#endif
