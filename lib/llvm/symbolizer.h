/* symbolizer.h: the function and the line of source that an address in an ELF file belongs to. */
#ifndef EXG_LLVM_SYMBOLIZER_H
#define EXG_LLVM_SYMBOLIZER_H

#include "base/base.h"

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
