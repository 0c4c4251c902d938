/* demangled.h: C++ names in assembly, as Compiler Explorer and c++filt leave them. LLVM takes such
 * a name in quotes. */
#ifndef EXG_SNIPPET_DEMANGLED_H
#define EXG_SNIPPET_DEMANGLED_H

#include "base/buffer.h"

/* Whether the whole line is such a label, as "dot(float const*, int):" is. */
bool exg_is_demangled_label(const char *line);
void exg_translate_demangled_label(const char *line, struct exg_buffer *out);
/* Appends a call or jump to such a name; false, with nothing added, for any other statement. */
bool exg_translate_demangled_call(const char *statement, struct exg_buffer *out);
/* Of a variable's name with a scope, such as f(int)::table, at the start of the text; else 0. */
size_t exg_scoped_name_length(const char *text);

#endif
