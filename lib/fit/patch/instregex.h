/* instregex.h: a few patterns that match exactly a long list of opcodes. */
#ifndef EXG_FIT_PATCH_INSTREGEX_H
#define EXG_FIT_PATCH_INSTREGEX_H

#include "base/buffer.h"

/* Appends patterns such as VPCMP(B|W)Z(256)?rmi(k)?$, each ending in a newline. Sorted names give
 * the fewest. Returns how many there are. */
size_t exg_instregex_write(const char *const *names, size_t count, struct exg_buffer *out);

#endif
