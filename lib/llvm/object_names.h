/* object_names.h: the name that a person knows a function by. */
#ifndef EXG_LLVM_OBJECT_NAMES_H
#define EXG_LLVM_OBJECT_NAMES_H

#include "base/base.h"

/* Appends the function column's text for a symbol, mangled or not: ns::dot<float>, without return
 * type, parameters, Rust's hash, a version, or the suffix of a compiler's clone. */
void exg_function_name(const char *symbol, struct exg_buffer *out);
/* Whether `wanted` is the symbol, all of its demangled text, or that name, with or without its
 * template arguments and outer scopes. */
bool exg_function_is(const char *symbol, const char *wanted);

#endif
