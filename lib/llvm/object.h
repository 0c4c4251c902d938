/* object.h: the tables of an x86-64 ELF file, and the names in it. A position is an offset into the
 * file's bytes.
 *
 *	exg_object_read(&object, bytes, size, &error);
 *	exg_function_name(object.symbols.items[1].name, &name);       _ZN2ns3dotEPf gives ns::dot
 */
#ifndef EXG_LLVM_OBJECT_H
#define EXG_LLVM_OBJECT_H

#include "base/base.h"

__BEGIN_DECLS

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

/* object_names.c: the name that a person knows a function by. */

/* Appends the function column's text for a symbol, mangled or not: ns::dot<float>, without return
 * type, parameters, Rust's hash, a version, or the suffix of a compiler's clone. */
void exg_function_name(const char *symbol, struct exg_buffer *out);
/* Whether `wanted` is the symbol, all of its demangled text, or that name, with or without its
 * template arguments and outer scopes. */
bool exg_function_is(const char *symbol, const char *wanted);

/* symbolizer.cpp: the function and the line of source that an address in an ELF file belongs to. */

/* What is unknown is empty, or 0. */
struct exg_source_frame {
	const char *symbol; /* not demangled */
	const char *file;
	unsigned line;
};

/* Calls back for each function that is inlined there, innermost first, and last for the one that
 * holds them. Finds separate debug files on this machine. A file is read once for each process. */
void exg_symbolize(const char *path, uint64_t address,
                   void (*take)(const struct exg_source_frame *, void *), void *context);
/* Appends the variable that lies there and the offset in it, as in "counters+8", if there is one.
 */
void exg_symbolize_data(const char *path, uint64_t address, struct exg_buffer *name);

__END_DECLS

#endif
