/* place.h: what a person calls an address in a running program. */
#ifndef EXG_CAPTURE_PLACE_H
#define EXG_CAPTURE_PLACE_H

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"

/* Zero it first. */
struct exg_code_place {
	struct exg_buffer name;     /* function@address, else file@address */
	struct exg_buffer function; /* empty without symbols */
	struct exg_buffer source;   /* file:line; empty without debug information */
	bool is_wanted;
};

/* `wanted` is a function's name, or NULL for any. It may be one that was inlined there. The name
 * has the address `head`, and all else is that of `address`, in the same function. */
void exg_place_find(struct exg_code_place *place, pid_t thread, uint64_t head, uint64_t address,
                    const char *wanted);
void exg_place_free(struct exg_code_place *place);

#endif
