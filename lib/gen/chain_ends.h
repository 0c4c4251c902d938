/* chain_ends.h: which sources and destinations of an opcode have a latency between them. */
#ifndef EXG_GEN_CHAIN_ENDS_H
#define EXG_GEN_CHAIN_ENDS_H

#include "gen/variants.h"

/* An end of a chain is the number of a slot, or this, for the data that is loaded or stored. */
enum { EXG_IN_MEMORY = EXG_MAX_SLOTS };

bool exg_chain_exists(const struct exg_tested *tested, const struct exg_variant *variant,
                      unsigned from, unsigned to);

/* For the src and dst columns. */
const char *exg_source_name(const struct exg_tested *tested, unsigned from);
const char *exg_destination_name(const struct exg_tested *tested, unsigned to);

#endif
