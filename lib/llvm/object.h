/* object.h: the tables of an x86-64 ELF file. A position is an offset into the file's bytes. */
#ifndef EXG_LLVM_OBJECT_H
#define EXG_LLVM_OBJECT_H

#include "base/base.h"

#ifdef __cplusplus
extern "C" {
#endif

struct exg_object_section {
	const char *name;
	uint64_t address; /* 0 until the file is linked */
	size_t position, size;
	bool has_bytes; /* else it is zeros that the file does not hold */
	bool loaded, code, writable;
};

enum exg_symbol_kind { EXG_SYMBOL_OTHER, EXG_SYMBOL_FUNCTION, EXG_SYMBOL_SECTION };

struct exg_object_symbol {
	const char *name;
	enum exg_symbol_kind kind;
	size_t section;        /* 0 for one that is defined elsewhere */
	uint64_t offset, size; /* in that section; neither is checked against its size */
	bool global;
};

struct exg_relocation {
	size_t position;
	unsigned type; /* an R_X86_64_ constant */
	size_t symbol; /* 0, which is a symbol without a name, for none */
	int64_t addend;
};

/* A zeroed object has no sections, symbols or relocations. */
struct exg_object {
	bool linked;          /* an executable or a shared library */
	bool fixed_addresses; /* and not position-independent */
	bool stripped;        /* it has only the symbols that it exports */
	void *debug_file;     /* holds the names of the symbols that came from one */
	EXG_LIST(struct exg_object_section) sections;
	EXG_LIST(struct exg_object_symbol) symbols;  /* dynamic ones too */
	EXG_LIST(struct exg_relocation) relocations; /* of loaded sections, by position */
};

/* Replaces the tables. Names point into the bytes, which must stay in place. For a damaged file,
 * or one of another format or machine, the error says what it is, without the file's name. */
bool exg_object_read(struct exg_object *object, const void *bytes, size_t size,
                     struct exg_error *error);
/* Adds the functions that a linked file's separate debug file names, if its build id or debuglink
 * leads to one on this machine. */
void exg_object_add_debug_symbols(struct exg_object *object, const void *bytes, size_t size,
                                  const char *path);
void exg_object_clear(struct exg_object *object); /* keeps the memory */
void exg_object_free(struct exg_object *object);

/* The first relocation at positions [from, to), or NULL. */
const struct exg_relocation *exg_object_relocation(const struct exg_object *object, size_t from,
                                                   size_t to);
/* The number of a linked file's loaded section that holds the address, or 0. */
size_t exg_object_section_at(const struct exg_object *object, uint64_t address);

/* Appends a C++, Rust or D symbol as its source spells it, and any other as it is. */
void exg_demangle(const char *symbol, struct exg_buffer *out);

#ifdef __cplusplus
}
#endif

#endif
