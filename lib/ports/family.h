/* family.h: which streams saturate which ports, for each family of cores. The tables only say
 * what to try: check.c runs every stream on the host before a row may use it. */
#ifndef EXG_PORTS_FAMILY_H
#define EXG_PORTS_FAMILY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EXG_MOST_BLOCKERS = 10, EXG_MOST_UNITS = 3, EXG_STREAMS_PER_BLOCKER = 2 };

struct exg_stream {
	const uint8_t *code; /* as streams.S lays it out */
	uint32_t uses;       /* EXG_USES_ bits; EXG_USES_FLAGS here means that it writes them */
	bool is_filler; /* it takes a slot and no port, so the loop's count costs what it does */
};

/* A set of ports, and instructions that run on all of them and on no other. */
struct exg_blocker {
	const char *ports; /* a hex digit for each */
	/* A second stream, with another latency or kind of result, tells a busy port from a clash
	 * over a result bus. */
	const struct exg_stream *streams[EXG_STREAMS_PER_BLOCKER];
	double slowest, fastest; /* instructions a cycle, where not the number of ports */
	const char *label;       /* the name, where it is not that of the ports */
	bool hidden_by_inner;    /* one µop may do both its work and that of a set inside it */
};

/* Which bodies may use a unit. */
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
};

struct exg_family {
	const char *name;
	const char *cpus;      /* LLVM's names, space-separated */
	unsigned most_decoded; /* the slots of the longest instruction that needs no microcode */
	bool small_uop_cache;  /* a mix runs from it only if it is written once */
	bool fuses_nops;
	bool splits_512; /* a 512-bit µop holds its pipe for two cycles */
	const struct exg_unit *units[EXG_MOST_UNITS]; /* up to the first NULL */
};

extern const struct exg_family exg_families[];
extern const size_t exg_family_count;

/* One dispatch slot each: three that should need no port, then two that do. */
extern const struct exg_stream exg_nop, exg_self_move, exg_move, exg_add, exg_pshufd;
extern const struct exg_stream exg_load;

/* For an unknown CPU, a family without units. */
const struct exg_family *exg_family_of(const char *cpu);
size_t exg_unit_size(const struct exg_unit *unit);
/* Bit n stands for port n. */
unsigned exg_blocker_set(const struct exg_blocker *blocker);
/* The most µops a cycle that its ports can take. */
double exg_blocker_capacity(const struct exg_blocker *blocker);

#endif
