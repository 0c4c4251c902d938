/* identity.h: numbers the things that rows are measurements of. A zeroed struct is empty. */
#ifndef EXG_CLUSTER_IDENTITY_H
#define EXG_CLUSTER_IDENTITY_H

#include "base/buffer.h"
#include "base/map.h"
#include "table/row.h"

enum exg_identity_kind {
	EXG_BY_MACHINE,            /* cpu and triple */
	EXG_BY_MACHINE_AND_MODE,   /* what is never mixed in a cluster */
	EXG_BY_MACHINE_AND_OPCODE, /* this and the rest tell hand-written code apart */
	EXG_BY_OPCODE,
	EXG_BY_CONFIG,
	EXG_BY_SCHED_CLASS,
};

struct exg_identities {
	enum exg_identity_kind kind;
	struct exg_map keys;
	struct {
		uint64_t *items;
		size_t count, capacity;
	} opcode_indexes;
	struct exg_buffer key;
};

/* Rows that agree in the columns of the identity's kind get the same number. */
uint32_t exg_identity_of(struct exg_identities *identities, const struct exg_row *row);
/* For each identity, its place in llvm-exegesis's order of clusters. Free the array. */
uint32_t *exg_identity_ranks(const struct exg_identities *identities);
void exg_identities_free(struct exg_identities *identities);

#endif
