/* verdict.h: one measured row, held against a model.
 *
 *     sample        IMUL64rr, latency src1->dst, 4.01 cycles
 *     trial         imul %rcx, %rax, chained from read 0 to write 0
 *     prediction    class WriteIMul64Reg, 3 cycles
 *     verdict       model-low
 *
 * judge.h does this for a whole table. exg-fit asks for the verdict again with other costs. */
#ifndef EXG_MODEL_VERDICT_H
#define EXG_MODEL_VERDICT_H

#include "model/model.h"

/* ---- The cells of a row that a verdict rests on or a report shows ---- */

/* Which operand values a row has, where the cost depends on them. */
enum exg_speed { EXG_ANY_VALUES, EXG_FAST_VALUES, EXG_SLOW_VALUES };

struct exg_sample {
	const char *opcode, *name, *mode_name, *src, *dst, *variant, *config;
	const char *status, *bound, *method, *cpu, *reason, *note, *ports, *cluster;
	const char *function, *source, *range, *core, *cpuid, *holds;
	const char *label; /* the config, or else what src, dst and variant would make of it */
	bool known_opcode; /* to this LLVM, by that number */
	unsigned opcode_number;
	enum exg_mode mode; /* EXG_MODE_COUNT when the row has none */
	double value;       /* NAN when the row has none */
	double spread;
	double share, weight, stride; /* NAN when the row has none */
	double bytes;                 /* of the stride, those that an iteration loads or stores */
	uint64_t counter_step; /* how far a loop's counter moves in a pass, up or down; or 0 */
	double floor;          /* the least that an upper bound can be, or NAN */
	uint64_t code;         /* tells hand-written snippets of one name apart; else 0 */
	bool has_spread, upper, unstable, inferred, captured;
	double speeds[2]; /* its range, if that is of two speeds and not of other data; else 0 */
	enum exg_speed speed;
};

/* Returns the pool's one copy of the text, which lives as long as the pool. */
const char *exg_pooled(struct exg_map *pool, const char *text);
const void *exg_pooled_bytes(struct exg_map *pool, const void *bytes, size_t length);
const char *exg_pooled_format(struct exg_map *pool, const char *format, ...) EXG_PRINTF(2, 3);

/* The sample's text is kept in the pool. Fails on a table that was never measured, and on a
 * mode or number that cannot be read. */
bool exg_sample_read(struct exg_sample *sample, const struct exg_row *row, struct exg_map *pool,
                     struct exg_error *error);
/* Why the sample is no evidence of anything, or NULL. */
const char *exg_sample_flaw(const struct exg_sample *sample);

/* Whether its variant is an exception to the opcode's cost, as a zero idiom is. */
bool exg_sample_is_exception(const struct exg_sample *sample);
bool exg_sample_is_address_chain(const struct exg_sample *sample);

/* Appends each text with its NUL, up to a NULL, to make a key for a map. */
void exg_key_add(struct exg_buffer *key, ...) __attribute__((sentinel));
/* Sets the key to what the sample measures, whatever its CPU. Repeats have the same key. */
void exg_sample_key(const struct exg_sample *sample, struct exg_buffer *key);

/* ---- How far apart two values may be and still agree ---- */

/* Zeroed, it is the default: relative, with a floor, plus the measurement's spread. */
struct exg_tolerance {
	bool absolute; /* epsilon alone decides */
	double epsilon;
};

bool exg_values_agree(const struct exg_tolerance *tolerance, enum exg_mode mode, double a, double b,
                      double spread);
/* How many times the larger is the smaller, where a value near zero counts as a small one. */
double exg_values_factor(enum exg_mode mode, double a, double b);

/* ---- A row's ports, in the units of a model ---- */

enum { EXG_MAX_PORT_KEYS = 64, EXG_MAX_PORT_KINDS = 8, EXG_MAX_BLURRED_SETS = 16 };

/* Fewer cycles than this on a port are noise. */
#define EXG_IDLE_PORT 0.1

struct exg_port_reading {
	exg_units units;
	double cycles;
	enum exg_port_evidence evidence;
};

/* Units that timing tells from all others, such as the vector pipes. */
struct exg_port_kind {
	exg_units units;
	/* Non-zero where models set the rate by the cycles, so that only the use of one of these
	 * units can be judged. */
	exg_units any_of;
};

struct exg_port_readings {
	bool inferred;
	bool unmapped;  /* the row names a busy port that the model has no resource for */
	exg_units used; /* the units that the row shows at work */
	/* The kinds that the row names and its note does not doubt. */
	struct exg_port_kind kinds[EXG_MAX_PORT_KINDS];
	/* Sets that no stream of exg-run blocks by themselves, and the set that each shows as. */
	struct {
		exg_units units, shown_as;
	} blurred[EXG_MAX_BLURRED_SETS];
	size_t kind_count, blurred_count, count;
	struct exg_port_reading items[];
};

/* A sweep has few distinct cells. A zeroed cache is empty, and serves one model. */
struct exg_ports_cache {
	struct exg_map keys;
	struct exg_port_readings **items;
	size_t count, capacity;
};

/* The readings live as long as the cache. */
const struct exg_port_readings *exg_ports_read(struct exg_ports_cache *cache,
                                               const struct exg_model *model,
                                               const struct exg_sample *sample);
void exg_ports_cache_free(struct exg_ports_cache *cache);

/* Appends the row's ports, with the hardware's names in place of a model's. */
void exg_ports_of_sample(const struct exg_model *model, const struct exg_sample *sample,
                         struct exg_buffer *out);

enum exg_ports_outcome {
	EXG_PORTS_NOT_COMPARED,
	EXG_PORTS_AGREE,
	/* The right ports for more cycles, which is how models describe a unit behind a port. */
	EXG_PORTS_HELD_LONGER,
	EXG_PORTS_MODEL_HIGH,
	EXG_PORTS_MODEL_LOW,
};

struct exg_ports_comparison {
	enum exg_ports_outcome outcome;
	bool unmapped;           /* the row names a port that the model has no resource for */
	double distance_squared; /* between the pressures, over all that was compared */
	exg_units used;          /* the units that the row shows at work */
	exg_units differing;     /* those on which the model is off */
};

/* Appends the class's demands as the ports column would have them. */
void exg_ports_of_class(const struct exg_model *model, const struct exg_class *class,
                        struct exg_buffer *out);

/* ---- What the model expects ---- */

/* What no class can state, as bits. excuses.c says which disagreements each of them excuses. */
enum {
	EXG_INTERCEPTED = 1 << 0,    /* by a hypervisor or the kernel */
	EXG_ONE_VALUE = 1 << 1,      /* the cost depends on values that were not varied */
	EXG_INNER_BRANCHES = 1 << 2, /* a loop of which not all may run */
	EXG_ELIMINATED = 1 << 3,     /* the model lets the renamer do this move */
	EXG_ZERO_LANES = 1 << 4,     /* scalars were merged with lanes that are zero */
	EXG_HIDDEN_CHAIN = 1 << 5,   /* a loop with a chain through memory or the x87 stack */
	EXG_UNCACHED = 1 << 6,       /* its accesses may go past the first-level cache */
	EXG_UNJUDGED = EXG_INTERCEPTED | EXG_ONE_VALUE,
};

/* What a row ran, as far as no class's costs bear on it. */
struct exg_trial {
	const struct exg_inst *inst; /* the one under test, in a generated row */
	/* The instruction that takes the result back to the source's register file, when only the
	 * two together could be timed. One cycle has been subtracted for it. */
	const struct exg_inst *helper;
	const struct exg_port_readings *ports; /* in uops mode */
	bool assumed;                          /* the row does not give the operands */
	bool loads, stores;

	/* The chain of a latency row. */
	short read, write;   /* its ends, or EXG_NO_OPERAND */
	bool named;          /* the row says which operands it runs through */
	bool mixed;          /* it is not named, and has other opcodes in it */
	bool unlisted;       /* LLVM does not list its source */
	bool independent;    /* the model breaks the dependency on its source */
	bool plain_crossing; /* it only moves a value to another register file and back */
	bool shaped_address; /* it runs through an address with a scale or three parts */

	unsigned hazards;
	unsigned fusible;    /* uops that may share a dispatch slot with another */
	unsigned accesses;   /* loads and stores, each of which may take a slot of its own */
	double fetch_cycles; /* how slow fetching alone may make it; or 0 */
	bool stalls_decoder; /* as a 16-bit immediate does on Intel's cores */
};

struct exg_prediction {
	struct exg_model *model;       /* NULL when there is none for the row's CPU */
	const struct exg_class *class; /* NULL without a model or a known opcode */
	double value;                  /* NAN when nothing is expected */
	const char *remark;            /* what a reader should know of the value, or "" */
	const char *no_verdict;        /* why the row can say nothing about the model, or NULL */
	bool placeholder;

	struct exg_trial trial;
	unsigned shape;       /* exg_inst_shape of the instruction under test */
	struct exg_pair pair; /* in latency mode */
	/* The model's latency for the trial's helper, less the cycle that was subtracted. It is
	 * part of the value. */
	int helper_excess;
	struct exg_ports_comparison ports; /* in uops mode */
};

/* The prediction's helper_excess under that model. */
int exg_helper_excess(struct exg_model *model, const struct exg_trial *trial);

/* ---- Verdicts ---- */

/* HIGH and LOW say where the expected value lies. */
enum exg_verdict { EXG_UNKNOWN, EXG_MATCH, EXG_HIGH, EXG_LOW, EXG_VERDICT_COUNT };

/* A row, with all that a report says about it. */
struct exg_judged {
	struct exg_sample sample;
	struct exg_prediction expected;
	enum exg_verdict verdict;
	const char *why;
	bool ports_only; /* the count of uops is right, and the ports are not */
	bool in_baseline;
	/* For a `fast` row its `slow` one, and the other way round; NULL when none is evidence. */
	const struct exg_sample *partner;
	/* Against another run: the row that it met, or NULL, and whether they were compared by
	 * their cycles for each byte. */
	const struct exg_sample *other;
	bool per_byte;
	const char *assembly, *hex; /* "" unless the judge was asked to keep snippets */
	const char *const *extras;  /* the cells of the user's own columns */
};

static inline bool exg_disagrees(enum exg_verdict verdict)
{
	return verdict == EXG_HIGH || verdict == EXG_LOW;
}

/* The expected value on the scale of the row's own: for the same bytes, if those were compared. */
static inline double exg_expected_to_scale(const struct exg_judged *row)
{
	return row->per_byte ? row->other->value * row->sample.stride / row->other->stride
	                     : row->expected.value;
}

/* A chain with a helper is marked as a bound, but is exact as a whole. */
static inline bool exg_is_bound(const struct exg_judged *row)
{
	return row->sample.upper && !row->expected.trial.helper;
}

static inline bool exg_ports_differ(const struct exg_judged *row)
{
	return !row->sample.upper && row->expected.ports.outcome >= EXG_PORTS_MODEL_HIGH;
}

/* Why no model could agree with a row that disagrees, where the row alone shows that; or NULL. */
const char *exg_why_inexpressible(const struct exg_judged *row,
                                  const struct exg_tolerance *tolerance);

/* Against another run, the words describe this run's value instead. */
const char *exg_verdict_name(enum exg_verdict verdict, bool against_run);

struct exg_retrial {
	enum exg_verdict verdict;
	double value; /* the model's */
	bool ports_differ;
};

/* What would become of a generated row that is evidence, if its class had these costs. */
struct exg_retrial exg_judge_again(const struct exg_judged *row, struct exg_model *model,
                                   const struct exg_costs *costs, int helper_excess,
                                   const struct exg_tolerance *tolerance);

#endif
