/* code.h: machine code that can be copied anywhere. A zeroed struct is empty. */
#ifndef EXG_JOB_CODE_H
#define EXG_JOB_CODE_H

#include "base/base.h"

/* A field that holds an address, and so differs from copy to copy. */
struct exg_code_fixup {
	size_t offset, size;
	bool relative; /* to the field's own address */
	uint64_t target;
};

struct exg_code {
	struct exg_buffer bytes;
	EXG_LIST(struct exg_code_fixup) fixups;
};

void exg_code_add(struct exg_code *code, const void *bytes, size_t length);
void exg_code_append(struct exg_code *code, const struct exg_code *more);
/* Four bytes each, so that no µop cache finds them too dense. */
void exg_code_add_nops(struct exg_code *code, size_t count);
/* Writes a copy that will run at `address`. False when a target is out of its field's reach. */
bool exg_code_place(const struct exg_code *code, uint8_t *copy, uint64_t address);
void exg_code_clear(struct exg_code *code); /* keeps the memory */
void exg_code_free(struct exg_code *code);

#endif
