/* scalar.h: text as a YAML scalar on one line, quoted as llvm-exegesis quotes it. Scripts that
 * read its files by line depend on that layout, which libyaml's emitter cannot give. */
#ifndef EXG_YAML_SCALAR_H
#define EXG_YAML_SCALAR_H

#include "base/buffer.h"

void exg_put_scalar(struct exg_buffer *out, const char *text);
void exg_put_flow_scalar(struct exg_buffer *out, const char *text); /* between braces */
void exg_put_quoted_scalar(struct exg_buffer *out, const char *text);
/* If the text begins with a character that YAML allows only as an escape, its length and code;
 * else 0. */
size_t exg_yaml_unprintable(const char *text, unsigned *code);

#endif
