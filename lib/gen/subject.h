/* subject.h: an opcode under test, and the ways in which it is measured. Private to gen. */
#ifndef EXG_GEN_SUBJECT_H
#define EXG_GEN_SUBJECT_H

#include "isa/instruction.h"

/* quirks.c: what a snippet must heed to repeat an opcode safely and time it truly. */

enum exg_quirk {
	EXG_COUNTS_BY_CL = 1 << 0,
	EXG_ROTATES_CARRY = 1 << 1,
	EXG_UNDEFINED_FLAGS = 1 << 2,
	EXG_WRITES_CARRY = 1 << 3,    /* chain through CF, since ZF is not a result */
	EXG_WRITES_OVERFLOW = 1 << 4, /* and likewise through OF */
	EXG_FIXED_VALUES = 1 << 5,    /* its general registers must hold their first values */
	EXG_NO_DATA_CHAIN = 1 << 6,   /* what it does to memory cannot be forwarded */
	EXG_NO_CHAINS = 1 << 7,
	EXG_POINTER_OPERAND = 1 << 8, /* its explicit general register is an address */
	EXG_WHOLE_LINES = 1 << 9,     /* acts on a cache line or more */
	EXG_NON_TEMPORAL = 1 << 10,   /* it goes past the caches */
	EXG_SLOW_UPDATE = 1 << 11,    /* a locked or microcoded read-modify-write */
	EXG_PLAIN_LOAD = 1 << 12,     /* it only loads a register, perhaps widening the value */
	EXG_LOADS_POINTER = 1 << 13,  /* its result can be its own next address */
	EXG_MICROCODED = 1 << 14,    /* on some cores; a breaker beside it can cost a whole cycle */
	EXG_RARE_BREAKERS = 1 << 15, /* its copies may feed each other for a while */
	EXG_LENGTH_CHANGING = 1 << 16, /* a prefix shortens its immediate to 16 bits */
};

/* Sets of general registers have bit 1 << index. */
struct exg_quirks {
	unsigned flags;
	unsigned pointers;       /* must hold addresses */
	unsigned zeros;          /* must hold 0 */
	unsigned padding;        /* idle prefixes that each copy needs, to fit the µop cache */
	const char *independent; /* "src->dst" pairs with no dependency between them */
	const char *memory;      /* the bytes that it must load, as one repeated number */
	const char *before;      /* an instruction that gives it a harmless operand */
	const char *note;
};

struct exg_quirks exg_quirks_of(const char *opcode_name);

/* subject.c */

struct exg_subject {
	struct exg_target *target;
	const struct exg_opcode *opcode;
	struct exg_quirks quirks;
	struct exg_inst sample; /* a valid instance, with the immediates that snippets use */
	char mnemonic[32];
	enum exg_encoding encoding;
	struct exg_features needs;
	bool loads, stores; /* through an explicit reference, or the stack */
};

/* Returns the reason for which the target gets no snippet of the opcode, or NULL. The text lasts
 * until the next call. A refused opcode gets no quirks, and a pseudo-opcode no sample. */
const char *exg_subject_describe(struct exg_subject *subject, struct exg_target *target,
                                 unsigned number);

static inline bool exg_has_trait(const struct exg_subject *subject, enum exg_trait traits)
{
	return subject->opcode->traits & traits;
}

static inline bool exg_has_quirk(const struct exg_subject *subject, enum exg_quirk quirks)
{
	return subject->quirks.flags & quirks;
}

/* Whether the opcode's name fits one of the patterns. */
bool exg_subject_is(const struct exg_subject *subject, const char *patterns);
bool exg_subject_uses_file(const struct exg_subject *subject, enum exg_file file);

/* lines.c */

/* Appends its text, with the exact instruction in a comment where the text alone would give
 * another. False, with nothing added, when it has no encoding. */
bool exg_line_write(const struct exg_subject *subject, const struct exg_inst *inst,
                    struct exg_buffer *out);

/* values.c: operand values that stay valid however often an instruction is repeated. */

/* A vector or a run of memory holds its 64 bits over and over. */
struct exg_values {
	const char *word; /* "fast", "slow", or "" */
	uint64_t general, rax, rcx, rdx;
	uint64_t vector;
	uint64_t last;            /* the last source, be it a vector or memory: the divisor */
	uint64_t chained;         /* where a chain of vectors starts */
	uint64_t lasting_divisor; /* unless 0, replaces last in chains, which that would overflow */
	bool drifts;              /* two results must not feed each other */
};

/* Returns whether the time depends on the values; only then is slow filled in. */
bool exg_values_of(const struct exg_subject *subject, struct exg_values *usual,
                   struct exg_values *slow);
uint64_t exg_operand_value(const struct exg_subject *subject, const struct exg_values *values,
                           const struct exg_register_operand *operand);

/* variants.c */

enum { EXG_MAX_VARIANTS = 16 };

/* Which parts of a memory reference are present. All zero is a base register alone. */
struct exg_shape {
	const char *word; /* for the variant column, or NULL */
	bool no_base;
	unsigned scale; /* 0 without an index */
	int displacement;
};

/* Which sources a variant's latency chains start at. */
enum exg_chains { EXG_FROM_ANY, EXG_FROM_ADDRESS, EXG_FROM_BASE, EXG_FROM_INDEX };

struct exg_variant {
	const char *word; /* for the variant column */
	struct exg_values values;
	struct exg_shape shape;
	enum exg_chains chains;
	unsigned condition;
	bool high_byte;
	bool same_register; /* every explicit register operand is one register */
	bool chase;         /* the loaded value is the next base, with no helper between */
	bool latency_only;
};

/* Returns how many there are; the most ordinary comes first. With all_indexed, every opcode
 * that has a memory reference also gets an indexed one, for all modes. */
unsigned exg_variants_of(const struct exg_subject *subject, bool all_indexed,
                         struct exg_variant variants[EXG_MAX_VARIANTS]);

/* A variant's address may lack the base or the index. */
bool exg_variant_has_operand(const struct exg_variant *variant,
                             const struct exg_register_operand *operand);

/* chain_ends.c: which sources and destinations have a latency between them. */

/* An end of a chain is the number of an operand, or this, for the data that is loaded or stored. */
enum { EXG_IN_MEMORY = EXG_MAX_REGISTER_OPERANDS };

bool exg_chain_exists(const struct exg_subject *subject, const struct exg_variant *variant,
                      unsigned from, unsigned to);

/* For the src and dst columns. */
const char *exg_source_name(const struct exg_subject *subject, unsigned from);
const char *exg_destination_name(const struct exg_subject *subject, unsigned to);

#endif
