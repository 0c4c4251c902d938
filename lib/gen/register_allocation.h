/* register_allocation.h: which register each slot of the instruction under test has, and its value.
 */
#ifndef EXG_GEN_REGISTER_ALLOCATION_H
#define EXG_GEN_REGISTER_ALLOCATION_H

#include "gen/links.h"

struct exg_allocation {
	unsigned indexes[EXG_MAX_SLOTS];
	uint64_t values[EXG_MAX_SLOTS];
};

/* Fills in every slot's value, and defines the memory that the instruction touches. */
void exg_allocation_start(struct exg_allocation *allocation, struct exg_draft *draft,
                          uint64_t memory);
/* Gives the slot a register of its own, holding the slot's value. */
void exg_allocate_register(struct exg_allocation *allocation, struct exg_draft *draft,
                           unsigned slot);
struct exg_link_end exg_slot_end(const struct exg_allocation *allocation,
                                 const struct exg_draft *draft, unsigned slot);

/* The distance between the addresses of two copies that must not meet. */
int exg_address_stride(const struct exg_tested *tested);

#endif
