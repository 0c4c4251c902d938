/* objdump.h: disassembly pasted from objdump -d, llvm-objdump -d or gdb. */
#ifndef EXG_SNIPPET_OBJDUMP_H
#define EXG_SNIPPET_OBJDUMP_H

#include "snippet/dump_lines.h"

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

#endif
