/* masm.h: the directives in MSVC's listings. */
#ifndef EXG_SNIPPET_MASM_H
#define EXG_SNIPPET_MASM_H

#include "base/buffer.h"

/* Appends what LLVM needs in its place, which may be nothing. False for any other statement. */
bool exg_masm_translate(const char *statement, struct exg_buffer *out);

#endif
