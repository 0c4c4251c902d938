/* listing.h: machine code as the one line of text by which llvm-exegesis names a benchmark. */
#ifndef EXG_YAML_LISTING_H
#define EXG_YAML_LISTING_H

#include "llvm/mc.h"

struct exg_lister;

struct exg_lister *exg_lister_new(struct exg_error *error); /* NULL on failure */
void exg_lister_free(struct exg_lister *lister);            /* accepts NULL */
/* Appends the instructions, joined by "; ". False if it stopped at bytes that are none. */
bool exg_list_code(struct exg_lister *lister, const unsigned char *code, size_t length,
                   struct exg_buffer *out);

#endif
