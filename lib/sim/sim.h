/* sim.h: a loop's time on a core, from costs that the caller gives: LLVM's, mended or measured.
 *
 *	struct exg_loop_model loop = {.core = {.width = 4, .copies = {1, 1}}};
 *
 *	exg_add_op(&loop, &mulps)->slots = 1;                  mulps %xmm1, %xmm0
 *	exg_add_wait(&loop, (struct exg_wait){xmm0, xmm0, 4});
 *	exg_add_work(&loop, (struct exg_work){P0 | P1, 1});
 *	exg_find_limits(&loop, &limits);                       chain 4, ports 0.5, dispatch 0.25
 *	exg_predict_from(&loop, &limits, 0);                   4
 *	exg_predict_from(&loop, &limits, 1);                   0.5, so the chain is worth 3.5
 *
 * A limit is a time that no pass can beat. The prediction comes from scheduling the loop, and so is
 * longer where limits get in each other's way, or the core cannot look far enough ahead. */
#ifndef EXG_SIM_SIM_H
#define EXG_SIM_SIM_H

#include "isa/instruction.h"
#include "sim/pressure.h"

/* Where a cost comes from, best first. */
enum exg_basis {
	EXG_MEASURED,
	EXG_MEASURED_TOGETHER, /* with another instruction, whose part is not exactly known */
	EXG_NOT_MEASURED,      /* LLVM's figure, or 1 where it has none */
};

struct exg_sim_core {
	double width;  /* slots that it dispatches in a cycle */
	double window; /* slots between dispatch and retirement; 0 for no bound */
	unsigned copies[EXG_MAX_UNITS];
};

/* The cycles from an operand to a result. With EXG_NO_PLACE, the result waits for nothing, or the
 * operand holds up no result. */
struct exg_wait {
	struct exg_dependency read, write;
	double cycles;
	enum exg_basis basis;
};

struct exg_work {
	exg_units units;
	double cycles;
	enum exg_basis basis;
};

/* A load's data comes from a store of the same loop. */
struct exg_reload {
	bool found;
	size_t store;    /* the op that wrote the data */
	unsigned passes; /* how many passes earlier; 0 for the same pass */
};

/* What an instruction's addresses do. The numbers are means for each pass. */
struct exg_footprint {
	struct exg_reload reload;
	double blocked; /* loads that wait, since they need more bytes than that store wrote */
	int64_t stride; /* how far the address moved since the pass before */
	uint64_t address;
	double splits;  /* accesses that span two cache lines */
	double commits; /* blocks that a store writes, but for that of the store before it */
	double fresh;   /* stores to an address that no recent store had */
};

/* An instruction with its costs. */
struct exg_op {
	const struct exg_instruction *instruction;
	struct exg_footprint memory;
	double runs;  /* how often, for each pass; slots and work are those of one run */
	double slots; /* of dispatch */
	double fetch; /* cycles of the front end, for each pass */
	enum exg_basis slots_basis, fetch_basis;
	size_t first_wait, wait_count, first_work, work_count;
};

/* One op's turn in a stretch of several passes. Its reload names a turn, and counts stretches. */
struct exg_turn {
	size_t op;
	struct exg_reload reload;
};

/* Zeroed, it is empty. */
struct exg_loop_model {
	struct exg_sim_core core;
	/* A pass runs the first `path` ops. The rest lie on other paths, and add only work. */
	EXG_LIST(struct exg_op) ops;
	size_t path;
	EXG_LIST(struct exg_wait) waits;
	EXG_LIST(struct exg_work) work;
	/* Where chains break now and then: the order of a stretch of passes that repeats. */
	EXG_LIST(struct exg_turn) stretch;
	size_t stretch_passes;
};

/* Adds an op that runs once in each pass, on the path. The instruction must outlive the loop. */
struct exg_op *exg_add_op(struct exg_loop_model *loop, const struct exg_instruction *instruction);
/* Both add to the last op. */
void exg_add_wait(struct exg_loop_model *loop, struct exg_wait wait);
void exg_add_work(struct exg_loop_model *loop, struct exg_work work);
void exg_loop_model_free(struct exg_loop_model *loop);

/* General registers at the loop's head. */
struct exg_known_registers {
	uint64_t values[EXG_PLACE_VECTOR];
	unsigned known;       /* a bit for each */
	bool has_one_pointer; /* memory holds it everywhere, as in the pages that exg-run invents */
};

/* Follows the addresses of the instructions through so many passes. Pointers that are not known are
 * taken to be aligned, and far apart. A store commits `block_bytes` at most. The caller frees the
 * footprints, of which there is one for each instruction. */
struct exg_footprint *exg_trace_memory(const struct exg_instruction *instructions, size_t count,
                                       const struct exg_known_registers *registers, unsigned passes,
                                       unsigned block_bytes);

/* One wait, tied to the result that it waits for. */
struct exg_link {
	size_t op, wait;
	size_t from, to; /* results; SIZE_MAX for none */
	unsigned passes; /* how many passes earlier `from` was made */
	bool shared;     /* in a chain: something else reads `from` too */
};

struct exg_links {
	struct exg_link *items;
	size_t count, capacity;
};

/* Results that each wait for the one before, from pass to pass. */
struct exg_chain {
	struct exg_links links; /* its own `length` in order, then those of its twins */
	size_t length;
	unsigned passes;        /* that it takes to come round */
	unsigned twins;         /* other chains beside it that are as slow */
	double unbroken_cycles; /* if it breaks now and then, what it would take unbroken; else 0 */
	bool through_memory;
};

enum exg_limit_kind { EXG_LIMIT_CHAIN, EXG_LIMIT_PORTS, EXG_LIMIT_DISPATCH, EXG_LIMIT_FETCH };

struct exg_limit {
	enum exg_limit_kind kind;
	double cycles;          /* for each pass */
	struct exg_chain chain; /* for EXG_LIMIT_CHAIN */
	exg_units units;        /* for EXG_LIMIT_PORTS */
};

/* Two chains, two sets of units, dispatch and fetch, the slowest first. */
struct exg_limits {
	struct exg_limit items[6];
	size_t count;
};

void exg_find_limits(const struct exg_loop_model *loop, struct exg_limits *limits);
void exg_limits_free(struct exg_limits *limits);
/* The cycles of the slowest chain alone, and the busiest units: quicker than all the limits. */
double exg_chain_cycles(const struct exg_loop_model *loop);
struct exg_demand exg_busiest_of_loop(const struct exg_loop_model *loop, exg_units without);

/* Cycles for each pass once the loop has settled, if the limits before `first` took no time. */
double exg_predict_from(const struct exg_loop_model *loop, const struct exg_limits *limits,
                        size_t first);

/* One op's part in a limit. */
struct exg_share {
	bool takes_part;
	double cycles;
	enum exg_basis basis;
	const struct exg_wait *wait; /* in a chain */
};

struct exg_share exg_share_of(const struct exg_loop_model *loop, const struct exg_limit *limit,
                              size_t op);

#endif
