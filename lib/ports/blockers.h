/* blockers.h, private to lib/ports: streams of instructions that block known sets of ports, and the
 * arithmetic on such sets. Nothing here is timed. */
#ifndef EXG_PORTS_BLOCKERS_H
#define EXG_PORTS_BLOCKERS_H

#include "cpu/cpu.h"

/* family.c: the tables only say what to try. check.c runs every stream before a row may use it. */

enum {
	EXG_MOST_PORTS = 16,
	EXG_MOST_BLOCKERS = 16,
	EXG_MOST_UNITS = 3,
	EXG_STREAMS_PER_BLOCKER = 2
};

struct exg_stream {
	const uint8_t *code; /* as streams.S lays it out */
	uint32_t uses;       /* EXG_USES_ bits; EXG_USES_FLAGS here means that it writes them */
	double moves;        /* that go with each instruction, to cut its chain */
	bool is_filler; /* it takes a slot and no port, so the loop's count costs what it does */
};

/* A set of ports, and instructions that run on all of them and on no other. */
struct exg_blocker {
	char ports[EXG_MOST_PORTS + 1]; /* a hex digit for each */
	/* A second stream, with another latency or kind of result, tells a busy port from a clash
	 * over a result bus. */
	const struct exg_stream *streams[EXG_STREAMS_PER_BLOCKER];
	double slowest, fastest; /* instructions a cycle, where not the number of ports */
	const char *label;       /* the name, where it is not that of the ports */
	bool hidden_by_inner;    /* one µop may do both its work and that of a set inside it */
};

/* The kinds of unit, by the code that may use them. */
enum exg_unit_kind {
	EXG_UNIT_VECTOR,
	EXG_UNIT_INTEGER,
	EXG_UNIT_MEMORY,
	EXG_UNIT_SHARED,     /* integer and vector, without 512-bit operands */
	EXG_UNIT_SHARED_512, /* the same ports, with them */
};

/* Ports that no blocker of another unit touches. */
struct exg_unit {
	enum exg_unit_kind kind;
	const char *prefix; /* of its ports' names */
	/* Surest first, up to the first without ports: of two that contradict each other on the
	 * host, the later is dropped. */
	struct exg_blocker blockers[EXG_MOST_BLOCKERS];
	bool addresses_stores; /* the load ports may also take a store's address */
	bool incomplete;       /* the core has ports of this kind that none of the blockers has */
};

struct exg_family {
	unsigned most_decoded; /* the slots of the longest instruction that needs no microcode */
	bool splits_512;       /* a 512-bit µop may hold its pipe for two cycles */
	const struct exg_unit *units[EXG_MOST_UNITS]; /* up to the first NULL */
};

/* The family of EXG_PORTS_UNNAMED has no units: discover.c finds them on the host. */
extern const struct exg_family exg_families[EXG_PORT_LAYOUTS];

/* One dispatch slot each: four that should need no port, then two that do. */
extern const struct exg_stream exg_nop, exg_long_nop, exg_self_move, exg_move, exg_add, exg_pshufd;
extern const struct exg_stream exg_imul, exg_load, exg_store, exg_vpaddd, exg_vpaddd_512;

size_t exg_unit_size(const struct exg_unit *unit);
/* Bit n stands for port n. */
unsigned exg_blocker_set(const struct exg_blocker *blocker);
/* The most µops a cycle that its ports can take. */
double exg_blocker_capacity(const struct exg_blocker *blocker);

static inline bool exg_set_is_inside(unsigned inner, unsigned outer)
{
	return (inner & ~outer) == 0;
}

/* sets.c: from the pressure on each blocker to the µops of each set of ports */

enum { EXG_MOST_SETS = 4 * EXG_MOST_BLOCKERS };

struct exg_port_use {
	struct exg_set_use {
		unsigned set; /* bit n stands for port n */
		int uops;
		bool unsplit; /* the sets inside it contradicted it */
	} sets[EXG_MOST_SETS];
	size_t count;
};

/* pressures has one for each blocker of the unit; a negative one is unknown. A blocker's pressure
 * includes the µops of every set inside its own. */
struct exg_port_use exg_sets_explain(const struct exg_unit *unit, const int *pressures);

/* Each adds to what text already holds, after a space: "FP0+FP1", and "FP0+FP1=1 FP2=2". */
void exg_set_print(const struct exg_unit *unit, unsigned set, struct exg_buffer *text);
void exg_sets_print(const struct exg_unit *unit, const struct exg_port_use *use,
                    struct exg_buffer *text);
/* Names the sets of which the use may say too little: for want of their pressure, one of its sets
 * may be too wide, or it may lack some of the `most` µops that there can be. */
void exg_sets_print_doubts(const struct exg_unit *unit, const int *pressures,
                           const struct exg_port_use *use, int most, struct exg_buffer *text);

#endif
