/* seating.h: which register each slot of the instruction under test has, and its value. */
#ifndef EXG_GEN_SEATING_H
#define EXG_GEN_SEATING_H

#include "gen/links.h"

struct exg_seating {
	unsigned indexes[EXG_MAX_SLOTS];
	uint64_t values[EXG_MAX_SLOTS];
};

/* Fills in every slot's value, and defines the memory that the instruction touches. */
void exg_seating_start(struct exg_seating *seating, struct exg_draft *draft, uint64_t memory);
/* Gives the slot a register of its own, holding the slot's value. */
void exg_seat(struct exg_seating *seating, struct exg_draft *draft, unsigned slot);
struct exg_end exg_seat_end(const struct exg_seating *seating, const struct exg_draft *draft,
                            unsigned slot);

/* The distance between the addresses of two copies that must not meet. */
int exg_address_stride(const struct exg_subject *subject);

#endif
