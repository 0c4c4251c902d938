/* cpu.h: what cannot be measured about a CPU. No other module decides by a CPU's name or signature.
 *
 *	const struct exg_cpu *cpu = exg_cpu_named("znver3");
 *
 *	cpu->title                                          "AMD Zen 3"
 *	cpu->width                                          6
 *	exg_cpu_fuses(cpu, EXG_FUSIBLE_INC_DEC, 8)          true: DEC and JS take one slot
 *	exg_cpu_of_model("Znver4Model")->core               "Zen 4", though Zen 5 uses it too
 *
 * Everything follows from the name, so --mcpu switches all of it. */
#ifndef EXG_CPU_CPU_H
#define EXG_CPU_CPU_H

#include "base/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { EXG_MOST_PORT_EVENTS = 10 };

struct exg_cpu_event {
	const char *name;  /* libpfm4's */
	uint64_t code;     /* the same event, for a CPU that libpfm4 does not know */
	const char *ports; /* space-separated: the names in the ports column that it adds to */
};

/* The events that count cycles, µops and the use of ports. */
struct exg_cpu_events {
	const char *pmus;   /* the PMUs of libpfm4 that have these events */
	const char *cycles; /* NULL for the kernel's generic event */
	struct exg_cpu_event uops;
	struct exg_cpu_event ports[EXG_MOST_PORT_EVENTS]; /* up to the first without a name */
};

/* The instructions that may share a dispatch slot with the conditional jump that follows them. */
enum exg_fusible {
	EXG_FUSIBLE_NONE,
	EXG_FUSIBLE_TEST,
	EXG_FUSIBLE_CMP,
	EXG_FUSIBLE_AND,
	EXG_FUSIBLE_ADD_SUB,
	EXG_FUSIBLE_INC_DEC,
	EXG_FUSIBLE_OR_XOR,
	EXG_FUSIBLE_KINDS
};

/* Whose names a core's ports have. lib/ports has the streams for each. */
enum exg_port_layout {
	EXG_PORTS_UNNAMED,
	EXG_PORTS_ZEN2,
	EXG_PORTS_ZEN3,
	EXG_PORTS_ZEN4,
	EXG_PORTS_ZEN5,
	EXG_PORTS_SKYLAKE,
	EXG_PORTS_ICE_LAKE,
	EXG_PORTS_GOLDEN_COVE,
	EXG_PORT_LAYOUTS
};

enum exg_vendor { EXG_VENDOR_OTHER, EXG_VENDOR_AMD, EXG_VENDOR_INTEL };

struct exg_cpu {
	const char *names; /* LLVM's, space-separated, the usual one first */
	const char *title; /* for people; "" for an unlisted CPU */
	enum exg_vendor vendor;
	unsigned family;
	const char *models; /* CPUID's, in hex, as in "00-0f 21" */
	bool guessed;       /* LLVM also gives this name to CPUs that it does not know */

	const char *core;         /* the type of its (performance) cores; "" when unlisted */
	const char *sched_models; /* those of LLVM's models that were made for this core */
	unsigned width;           /* dispatch slots a cycle; 0 when unknown. Only a cross-check */
	bool is_efficiency_core;
	unsigned fetch_block; /* bytes: the µop cache serves one aligned block a cycle */
	bool jump_erratum;    /* a jump that crosses or ends at a block's end is never cached */
	bool stalls_on_length_prefix; /* a 16-bit immediate costs 3 cycles, even in a hot loop */
	const uint16_t *fusion;       /* by enum exg_fusible: a bit for each condition code */
	enum exg_port_layout ports;
	const struct exg_cpu_events *events; /* NULL when none are known */
};

extern const struct exg_cpu exg_cpus[];
extern const size_t exg_cpu_count;

/* By LLVM's name. Never NULL: any other name, "generic" and "x86-64-v3" among them, gives a row
 * that claims only what holds for every recent core. */
const struct exg_cpu *exg_cpu_named(const char *name);
/* The same, but for a thread that may be on an efficiency core of a hybrid CPU. */
const struct exg_cpu *exg_cpu_of_core(const char *name, bool on_efficiency_core);

/* The first CPU with the core for which that scheduling model was made; NULL for an unknown model.
 * Which model a CPU uses changes between LLVM's releases, so that is for X86.td to say. */
const struct exg_cpu *exg_cpu_of_model(const char *sched_model);

/* `condition` is the low four bits of the jump's opcode: 0 for JO to 15 for JG. The caller rules
 * out an instruction that stores, or that has both a memory operand and an immediate. */
bool exg_cpu_fuses(const struct exg_cpu *cpu, enum exg_fusible first, unsigned condition);

struct exg_signature {
	enum exg_vendor vendor;
	uint32_t eax; /* of CPUID's leaf 1: family, model and stepping */
	bool is_guest;
};

struct exg_signature exg_host_signature(void);
/* LLVM's name for a CPU is not always that of its core: it calls Alder Lake-N alderlake, and
 * guesses at models newer than itself. This gives llvm_name where that is right, and a better one
 * else. */
const char *exg_cpu_true_name(struct exg_signature signature, const char *llvm_name);

#ifdef __cplusplus
}
#endif

#endif
