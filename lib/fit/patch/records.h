/* records.h: one scheduling model as its TableGen records state it. */
#ifndef EXG_FIT_PATCH_RECORDS_H
#define EXG_FIT_PATCH_RECORDS_H

#include "fit/patch/opcode_set.h"
#include "model/model.h"

enum exg_rw_kind {
	EXG_RW_COSTS,    /* a WriteRes or ReadAdvance, or their Sched... forms */
	EXG_RW_SEQUENCE, /* the sum of its parts */
	EXG_RW_VARIANT,  /* the first of its parts whose predicate holds */
	EXG_RW_OPAQUE,   /* unsupported, or with a field that struct exg_costs cannot carry */
};

struct exg_rws {
	struct exg_rw **items;
	size_t count, capacity;
};

/* A SchedWrite or SchedRead, with aliases followed. */
struct exg_rw {
	const char *name; /* as an InstRW refers to it; NULL for a variant's list of several */
	size_t number;    /* its place among all */
	enum exg_rw_kind kind;
	bool is_read;
	bool shared;                       /* another model uses the record too */
	const struct exg_td_value *record; /* the one that gives its costs or parts; or NULL */
	struct exg_costs costs; /* a write's latency[0] and the rest; a read's advance[0] */
	struct exg_rws parts;
	/* The resources in the record's own order, and by its own names. */
	unsigned listed[EXG_MAX_HOLDS], listed_count;
};

struct exg_instrw {
	const struct exg_td_value *record;
	struct exg_opcode_set opcodes;
};

/* The writes and reads of one opcode. */
struct exg_operand_rws {
	struct exg_rws list;
	const struct exg_instrw *from; /* NULL when they are the instruction's own SchedRW */
};

struct exg_records {
	struct exg_td *td;
	const struct exg_model
		*built_in; /* the same model inside exg, which numbers the resources */
	const struct exg_td_value *model;
	struct exg_td_opcodes opcodes;
	struct exg_operand_rws *operands; /* by opcode */
	struct exg_instrw *instrws;
	size_t instrw_count;
	struct exg_rws all;
};

/* Takes over td, which may be NULL after a failure. Free the records in either case. */
bool exg_records_read(struct exg_records *records, struct exg_td *td,
                      const struct exg_model *built_in, struct exg_error *error);
void exg_records_free(struct exg_records *records); /* leaves them zeroed */

/* The resource that stands for this one in a struct exg_costs. */
unsigned exg_records_first_alike(const struct exg_records *records, unsigned resource);

#endif
