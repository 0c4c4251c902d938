/* model.h: what LLVM's scheduling model of one CPU says about an instruction.
 *
 *     struct exg_model *model = exg_model_open("skylake", &error);
 *     const struct exg_class *class = exg_model_class_of(model, &imul64rm);
 *
 * The class is WriteIMul64RegLd_ReadAfterLd: 2 uops, latency 8, one cycle on P1 and one on P2+P3.
 * exg_pair_latency(class, 0, 0) gives 3, since the register source is read 5 cycles late. */
#ifndef EXG_MODEL_MODEL_H
#define EXG_MODEL_MODEL_H

#include "sim/pressure.h"
#include "table/row.h"
#include "llvm/sched.h"

/* ---- What an instruction costs, as a model's TableGen source says it ---- */

enum { EXG_MAX_WRITES = 24, EXG_MAX_READS = 32, EXG_MAX_HOLDS = 24 };
/* For any one number of the costs. LLVM's tables hold no more uops. */
enum { EXG_MOST_CYCLES = 8000 };

/* One entry of a write's ProcResources, with its ReleaseAtCycles. */
struct exg_hold {
	unsigned resource, cycles;
};

/* All that is unused is zero, so that memcmp compares two. Reads and writes are numbered as
 * below, which is their order in an InstRW. */
struct exg_costs {
	unsigned uops, write_count, hold_count;
	int latency[EXG_MAX_WRITES];
	int advance[EXG_MAX_READS];
	/* By resource, and without what LLVM adds by itself to the groups and units around each.
	 * Of several groups with the same units, the first stands for all. */
	struct exg_hold holds[EXG_MAX_HOLDS];
};

/* The parts of the costs, as bits. */
enum exg_cost_part {
	EXG_COST_LATENCY = 1,
	EXG_COST_ADVANCES = 2,
	EXG_COST_UOPS = 4,
	EXG_COST_RESOURCES = 8,
};

unsigned exg_costs_differences(const struct exg_costs *a, const struct exg_costs *b);
static inline bool exg_same_costs(const struct exg_costs *a, const struct exg_costs *b)
{
	return memcmp(a, b, sizeof *a) == 0;
}

/* The longest, for a write that the costs do not have. */
int exg_costs_latency(const struct exg_costs *costs, int write);
/* Adds writes up to that count, with the latency that their results have without one. */
void exg_costs_give_writes(struct exg_costs *costs, unsigned count);
unsigned exg_costs_cycles_on(const struct exg_costs *costs, unsigned resource);
/* 0 cycles drops the resource. False when there is no room for another. */
bool exg_costs_hold(struct exg_costs *costs, unsigned resource, unsigned cycles);

/* ---- Tests on operands, by which a model can give one opcode two costs ---- */

enum exg_predicate {
	EXG_ALWAYS,
	EXG_THREE_PART_ADDRESS, /* base, index and displacement */
	EXG_SCALED_INDEX,
	EXG_COMPLEX_ADDRESS, /* either of those two */
	EXG_SAME_REGISTER,   /* a move onto itself */
	EXG_SAME_SOURCES,    /* as in a zero idiom */
	EXG_PREDICATE_COUNT,
};

/* The instructions for which a predicate holds, or for which it does not. Zeroed, it takes all. */
struct exg_condition {
	enum exg_predicate predicate;
	bool negated;
};

/* Whether the predicate can be asked of the opcode. */
bool exg_predicate_applies(enum exg_predicate predicate, unsigned opcode);
/* Appends the MCInstPredicate, as TableGen: "CheckNot<CheckImmOperand<2, 1>>". */
void exg_predicate_tablegen(enum exg_predicate predicate, unsigned opcode, struct exg_buffer *out);

/* For a well-formed instruction to whose opcode the predicate applies. */
bool exg_condition_holds(struct exg_condition condition, const struct exg_inst *inst);
/* "scaled index", "no scaled index"; "" for the condition that takes all. */
const char *exg_condition_name(struct exg_condition condition);
bool exg_condition_parse(const char *name, struct exg_condition *condition);

/* ---- Models and their classes ---- */

/* The latency that models give to what nobody has timed. */
enum { EXG_PLACEHOLDER_LATENCY = 100 };
enum { EXG_PORT_NAME_SIZE = 32 };
/* llvm-mca takes no more. */
enum { EXG_MAX_RESOURCES = 64 };

struct exg_resource {
	struct exg_sched_resource raw;
	exg_units units;                 /* a unit's own bit, or those of a group's members */
	unsigned members[EXG_MAX_UNITS]; /* raw.members, of a group that exg has added or widened */
};

struct exg_class {
	unsigned id;
	/* A variant resolves to a copy of a plain class, under another id. Copies share this
	 * number. */
	size_t identity;
	char *name;
	bool modelled; /* if not, nothing below means anything */
	bool mended;   /* its costs replace LLVM's; id and name are those of LLVM's class */
	bool rerouted; /* and its resources are among what differs */
	struct exg_costs costs;
	struct exg_sched_class raw; /* the same, as LLVM's generated tables have them */
	int latency;                /* of the longest write */
	double throughput;
	/* Each resource's own cycles, without those of the resources inside it; narrowest first. */
	struct exg_demand demands[EXG_MAX_HOLDS];
	size_t demand_count;
};

/* Other costs for those instructions of an opcode that resolve to a class and meet a condition. */
struct exg_mend {
	size_t identity; /* of LLVM's class */
	struct exg_condition when;
	struct exg_class *class;
	size_t earlier; /* the opcode's mend before this one, counting from 1; or 0 */
};

struct exg_model {
	struct exg_target *target;
	const char *cpu;
	struct exg_sched_model raw;
	struct exg_resource *resources;
	unsigned unit_count;
	unsigned llvm_resource_count, llvm_unit_count; /* the others were added by exg */
	unsigned unit_resource[EXG_MAX_UNITS];
	unsigned unit_copies[EXG_MAX_UNITS];
	char unit_ports[EXG_MAX_UNITS][EXG_PORT_NAME_SIZE]; /* the hardware's names, else LLVM's */
	struct exg_class **classes;                         /* by id, read on first use */
	struct exg_map identities, names;
	bool mended; /* raw.issue_width may then differ from LLVM's too */
	EXG_LIST(struct exg_mend) mends;
	size_t *last_mend; /* by opcode, counting from 1 */
};

/* cpu as for exg_target_open. A CPU without a model opens, and none of its classes is modelled. */
struct exg_model *exg_model_open(const char *cpu, struct exg_error *error);
void exg_model_close(struct exg_model *model); /* accepts NULL */

/* Classes live as long as the model. The first gives LLVM's own; the second heeds the mends. */
const struct exg_class *exg_model_class(struct exg_model *model, unsigned id);
const struct exg_class *exg_model_class_of(struct exg_model *model, const struct exg_inst *inst);

/* For the instructions that resolve to the same class as the example. A later mend wins. */
void exg_model_mend(struct exg_model *model, const struct exg_inst *example,
                    struct exg_condition when, const struct exg_costs *costs);

/* The resource for a set of ports such as ALU3+ALU4+ALU5. If the model lacks it but has one of the
 * ports, this adds it, with the missing units. Else 0. */
unsigned exg_model_add_ports(struct exg_model *model, const char *ports);
/* RENAME, a resource with as many units as LLVM's issue width. Where the width grows, it keeps the
 * rate of instructions that need no port. */
unsigned exg_model_add_renamer(struct exg_model *model);

/* A mended copy of the class, outside the model. */
struct exg_class *exg_class_with_costs(const struct exg_model *model, const struct exg_class *class,
                                       const struct exg_costs *costs);
void exg_class_free(struct exg_class *class); /* accepts NULL */

/* Whether TableGen charges the resource `outer` for every cycle on `inner`. */
bool exg_resource_encloses(const struct exg_model *model, unsigned outer, unsigned inner);
/* The cycles that it charges the resource for all of the holds. */
unsigned exg_cycles_charged(const struct exg_model *model, const struct exg_costs *costs,
                            unsigned resource);
double exg_costs_throughput(const struct exg_model *model, const struct exg_costs *costs);

/* Cycles on each unit when the class's demands are spread as evenly as they can be. */
void exg_class_pressure(const struct exg_model *model, const struct exg_class *class,
                        double pressure[EXG_MAX_UNITS]);
bool exg_class_is_placeholder(const struct exg_class *class);

/* Appends one part: latencies "3 4", advances "0=5 6=5", uops "2", resources "P0+P1=1 P5=2". */
void exg_costs_write(const struct exg_model *model, const struct exg_costs *costs,
                     enum exg_cost_part part, struct exg_buffer *out);
/* Replaces one part by such a text. Resources may have LLVM's names too, and the model gets
 * those that it lacks. */
bool exg_costs_parse(struct exg_model *model, struct exg_costs *costs, enum exg_cost_part part,
                     const char *text, struct exg_error *error);

/* ---- The hardware's names for ports (P0, FP1, LD), and a model's units ---- */

/* LLVM's name for a unit. */
static inline const char *exg_unit_name(const struct exg_model *model, unsigned unit)
{
	return model->resources[model->unit_resource[unit]].raw.name;
}

/* The units behind names joined by +. 0 when the model lacks one of them. */
exg_units exg_units_of_ports(const struct exg_model *model, const char *ports);
/* The first resource that has just these units, or 0. */
unsigned exg_resource_of_units(const struct exg_model *model, exg_units units);
/* The resource that LLVM calls so, in any letter case, or 0. */
unsigned exg_resource_named(const struct exg_model *model, const char *name);
/* The resource that stands for this one in a struct exg_costs. */
unsigned exg_first_alike(const struct exg_model *model, unsigned resource);
/* Appends the units' names, joined by +. */
void exg_units_describe(const struct exg_model *model, exg_units units, struct exg_buffer *out);

enum exg_port_evidence {
	EXG_COUNTS_CYCLES,
	EXG_COUNTS_OPERATIONS, /* each of which a model may charge several cycles for */
	EXG_COUNTS_DISPATCHES, /* operations too, even those that need no unit */
};

/* The units that a key of the ports column stands for, or 0. Besides the hardware's names, a key
 * may be what llvm-exegesis writes: a resource's index or name, or one of its own names. */
exg_units exg_units_of_key(const struct exg_model *model, const char *key,
                           enum exg_port_evidence *evidence);

/* ---- exg-fit's table of mended costs ---- */

/* The columns that are read back. Each part of the costs has old_NAME beside it. */
#define EXG_WHEN_COLUMN "when"
#define EXG_ISSUE_WIDTH_COLUMN "issue_width"

struct exg_cost_column {
	enum exg_cost_part part;
	const char *name, *old_name;
};

extern const struct exg_cost_column exg_cost_columns[4];

struct exg_mended;

/* A header without rows mends nothing. NULL on failure. */
struct exg_mended *exg_mended_read(char *path, struct exg_error *error);
void exg_mended_free(struct exg_mended *mended); /* accepts NULL */

/* As exg_model_open, with the table's costs. mended may be NULL, and may be freed afterwards.
 * With cpu NULL the table's CPU is taken; any other CPU than the table's is a failure. */
struct exg_model *exg_model_open_mended(const char *cpu, const struct exg_mended *mended,
                                        struct exg_error *error);

/* ---- The instructions that a row measured ---- */

struct exg_body {
	struct exg_inst *items;
	size_t count, capacity;
};

/* From the insts column, else from hex; every instruction is well formed.
 * False when neither column gives them all. */
bool exg_body_read(struct exg_body *body, struct exg_target *target, const struct exg_row *row);

/* The row's first instruction with that opcode. When the row does not give one, this makes one
 * up, with distinct registers unless the row's variant says otherwise, and returns false. */
bool exg_tested_inst(struct exg_target *target, const struct exg_row *row, unsigned opcode,
                     struct exg_inst *inst);

/* What sets instructions of one opcode apart in cost, as bits. The first is for what may be a zero
 * idiom or a move onto itself. */
enum { EXG_SHAPE_SAME_SOURCES = 1 };
unsigned exg_inst_shape(const struct exg_inst *inst);

/* Sets *cycles to llvm-mca's cycles for an iteration once its pipeline is full. Each instruction's
 * costs come from exg_model_class_of, so that a mended model is simulated as its patch would be.
 * Returns NULL, or why the body cannot be simulated, as a static sentence. */
const char *exg_simulate_pass(struct exg_model *model, const struct exg_body *body, double *cycles);

/* ---- Latency from one operand to another ---- */

/* Reads and writes are numbered as llvm-mca numbers them: the explicit operands of their kind,
 * then the implicit ones. */
enum { EXG_NO_OPERAND = -1 };

struct exg_pair {
	int latency;    /* the write's latency less the read's advance; never negative */
	int advance;    /* how much later than the others the model reads the source */
	bool own_write; /* false when the class has no write for the destination: its longest stands
	                   in */
};

struct exg_pair exg_pair_latency(const struct exg_class *class, int read, int write);

/* From the slowest operand to the first result. */
int exg_helper_latency(const struct exg_costs *costs, const struct exg_inst *helper);

/* Whether a read advance with this number reaches the same operand in the compiler, which counts
 * only the register operands. */
bool exg_read_is_portable(unsigned opcode, unsigned read);

/* llvm-mca's Latency and Bypass Latency columns. */
int exg_info_latency(const struct exg_class *class);
int exg_bypass_latency(const struct exg_class *class);

#endif
