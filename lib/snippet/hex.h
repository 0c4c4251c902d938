/* hex.h: one line of machine code in hex. */
#ifndef EXG_SNIPPET_HEX_H
#define EXG_SNIPPET_HEX_H

#include "base/buffer.h"

/* Appends the bytes of "480fafc0", "48 0f af c0", "0x48, 0x0f" or "\x48\x0f". */
bool exg_hex_parse(const char *line, struct exg_origin at, struct exg_buffer *bytes,
                   struct exg_error *error);
/* The same, or else BHive's "480fafc0,0.25", whose second field is appended to `weight`. */
bool exg_hex_parse_weighted(const char *line, struct exg_origin at, struct exg_buffer *bytes,
                            struct exg_buffer *weight, struct exg_error *error);
/* Whether the line is the heading of such lines, or one of them with no code. */
bool exg_hex_is_blank(const char *line);

#endif
