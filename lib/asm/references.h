/* references.h: the data that an instruction or a stored pointer names. */
#ifndef EXG_ASM_REFERENCES_H
#define EXG_ASM_REFERENCES_H

#include "asm/targets.h"

/* An offset into a section of the object; without one, from a symbol that is defined elsewhere. */
struct exg_referent {
	size_t section, symbol;
	uint64_t offset;
};

/* What the field holds. */
enum exg_meaning {
	EXG_ABSOLUTE,
	EXG_RELATIVE,
	EXG_POINTER_TO_IT, /* the distance to an entry of the GOT */
	EXG_THREAD_OFFSET,
	EXG_POINTER_TO_THREAD_OFFSET,
	EXG_DISTANCE, /* to something that the input lacks; the offset tells one from another */
};

struct exg_reference {
	enum exg_meaning meaning;
	struct exg_referent to;
	struct exg_asm_field field;
	bool has_relocation;
};

struct exg_references {
	struct exg_reference items[2]; /* a displacement and an immediate */
	size_t count;
};

/* False for a kind of reference that is not supported. The piece is no direct branch. */
bool exg_references_of(const struct exg_program *program, const struct exg_asm_piece *piece,
                       struct exg_references *references);

/* What an address in a linked file is; no section when it is outside all. */
struct exg_referent exg_referent_at(const struct exg_object *object, uint64_t address);
/* What a relocation makes a stored pointer point at; false if it fills in something else. */
bool exg_pointer_referent(const struct exg_object *object, const struct exg_relocation *link,
                          struct exg_referent *to);
/* The same for the pointer that is stored at a place, if there is one. */
bool exg_pointer_at(const struct exg_program *program, struct exg_referent place,
                    struct exg_referent *to);

#endif
