/* model.h: what LLVM's scheduling model of one CPU says about an instruction.
 *
 *     struct exg_model *model = exg_model_open("skylake", &error);
 *     const struct exg_class *class = exg_model_class_of(model, &imul64rm);
 *
 * The class is WriteIMul64RegLd_ReadAfterLd: 2 uops, latency 8, one cycle on P1 and one on P2+P3.
 * exg_pair_latency(class, 0, 0) gives 3, since the register source is read 5 cycles late. */
#ifndef EXG_MODEL_MODEL_H
#define EXG_MODEL_MODEL_H

#include "base/map.h"
#include "model/costs.h"
#include "sim/pressure.h"
#include "llvm/sched.h"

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

struct exg_resource {
	struct exg_sched_resource raw;
	exg_units units; /* a unit's own bit, or those of a group's members */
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
	struct exg_demand *demands;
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
	unsigned unit_resource[EXG_MAX_UNITS];
	unsigned unit_copies[EXG_MAX_UNITS];
	char unit_ports[EXG_MAX_UNITS][EXG_PORT_NAME_SIZE]; /* the hardware's names, else LLVM's */
	struct exg_class **classes;                         /* by id, read on first use */
	struct exg_map identities;
	bool mended; /* raw.issue_width may then differ from LLVM's too */
	struct {
		struct exg_mend *items;
		size_t count, capacity;
	} mends;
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

/* A mended copy of the class, outside the model. */
struct exg_class *exg_class_with_costs(const struct exg_model *model, const struct exg_class *class,
                                       const struct exg_costs *costs);
void exg_class_free(struct exg_class *class); /* accepts NULL */

/* Whether TableGen charges the resource `outer` for every cycle on `inner`. */
bool exg_resource_encloses(const struct exg_model *model, unsigned outer, unsigned inner);
double exg_costs_throughput(const struct exg_model *model, const struct exg_costs *costs);

/* Cycles on each unit when the class's demands are spread as evenly as they can be. */
void exg_class_pressure(const struct exg_model *model, const struct exg_class *class,
                        double pressure[EXG_MAX_UNITS]);
bool exg_class_is_placeholder(const struct exg_class *class);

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

/* From the operand that is read last to the result that is ready first. */
int exg_fastest_pair(const struct exg_class *class);
/* From the slowest operand to the first result. */
int exg_helper_latency(const struct exg_class *class, const struct exg_inst *helper);

/* What the src and dst columns name, or EXG_NO_OPERAND for one that LLVM does not list.
 * by_index says that `addr` means the index register. */
int exg_read_named(const struct exg_opcode_info *info, const char *name, bool by_index);
int exg_write_named(const struct exg_opcode_info *info, const char *name);

/* Whether a read advance with this number reaches the same operand in the compiler, which counts
 * only the register operands. */
bool exg_read_is_portable(unsigned opcode, unsigned read);

/* llvm-mca's Latency and Bypass Latency columns. */
int exg_info_latency(const struct exg_class *class);
int exg_bypass_latency(const struct exg_class *class);

#endif
