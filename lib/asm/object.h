/* object.h: a view of the ELF object that LLVM wrote. A position is an offset into its bytes. */
#ifndef EXG_ASM_OBJECT_H
#define EXG_ASM_OBJECT_H

#include <elf.h>

#include "base/buffer.h"

struct exg_relocation {
	size_t position;
	unsigned type;
	const Elf64_Sym *symbol;
	int64_t addend;
};

/* A zeroed object has no sections, symbols or relocations. */
struct exg_object {
	const Elf64_Shdr *sections;
	const Elf64_Sym *symbols;
	size_t section_count, symbol_count;
	const char *names;
	struct {
		struct exg_relocation *items; /* by position */
		size_t count, capacity;
	} relocations;
};

/* The bytes are trusted, and must stay in place. */
void exg_object_read(struct exg_object *object, const struct exg_buffer *bytes);
void exg_object_clear(struct exg_object *object);
/* The first relocation at positions [from, to), or NULL. */
const struct exg_relocation *exg_object_relocation(const struct exg_object *object, size_t from,
                                                   size_t to);
/* NULL for a symbol that is defined elsewhere. */
const Elf64_Shdr *exg_object_section_of(const struct exg_object *object, const Elf64_Sym *symbol);

#endif
