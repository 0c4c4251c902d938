/* catalog.h: which events count cycles, µops and port use on each CPU. */
#ifndef EXG_PMU_CATALOG_H
#define EXG_PMU_CATALOG_H

#include <stddef.h>

#include "pmu/event.h"
#include "pmu/machine.h"

enum { EXG_CATALOG_PORTS = 10 };

struct exg_catalog_event {
	const char *name;  /* libpfm4's */
	uint64_t code;     /* the same event, for a CPU that libpfm4 does not know */
	const char *ports; /* space-separated: the names in the ports column that it adds to */
};

struct exg_catalog {
	const char *cpus;   /* LLVM's names, space-separated */
	const char *pmus;   /* the PMUs of libpfm4 that have these events */
	const char *cycles; /* NULL for the kernel's generic event */
	struct exg_catalog_event uops;
	struct exg_catalog_event ports[EXG_CATALOG_PORTS]; /* up to the first without a name */
};

extern const struct exg_catalog exg_catalogs[];
extern const size_t exg_catalog_count;

/* NULL for an unknown CPU. */
const struct exg_catalog *exg_catalog_for(const char *cpu, enum exg_core_kind kind);
size_t exg_catalog_port_count(const struct exg_catalog *catalog);

struct exg_event exg_catalog_encode(const struct exg_catalog_event *entry);
/* The kernel's generic event when catalog is NULL or libpfm4 does not know the CPU. */
struct exg_event exg_cycles_event(const struct exg_catalog *catalog);

#endif
