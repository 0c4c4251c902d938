/* Snippets that time what is no opcode's cost, and the core's parameters that follow from them. */

#include "explain/private.h"

/* NOPs that run at this many times a core's listed width are being fused, as on Zen 4. */
#define FUSED_NOPS_FACTOR 1.25
/* Cycles. A probe that is faster than this shows no stall, only its instructions' own cost. */
#define LEAST_STALL 2.0
/* Of a load's time. Less lies within the scatter of two timings. */
#define LEAST_CONFLICT 0.1

/* Cycles, on every current core. */
enum { IMUL_CYCLES = 3, ADD_CYCLES = 1 };

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)
#define TIMES(count, text) ".rept " TEXT(count) "\n" text "\n.endr\n"

/* Enough for the share of wrong guesses to lie within a few percent of a half. */
#define BRANCHES 2048
/* The broken chain is longer than any core's window, and too sparse to fill its scheduler. */
#define LINKS 128
#define NOPS_PER_LINK 7
/* Operations that each wait for the one before, as in the short expressions of compiled code. */
#define DEPENDENTS 3
/* Enough for the jump past the callee to be a small part. */
#define CALLS 4

#define DENORMALS                                                                                  \
	"# LLVM-EXEGESIS-DEFREG MXCSR 1f80\n"                                                      \
	"# LLVM-EXEGESIS-DEFREG XMM0 00012345000123450001234500012345\n"                           \
	"# LLVM-EXEGESIS-DEFREG XMM1 3f9000003f9000003f9000003f900000\n"                           \
	"movaps %xmm0, %xmm2\n"
#define LOAD(offset) "movq " #offset "(%rdi), %rcx\n"
#define STORE(offset) "movq %rax, " #offset "(%rdi)\n"
#define SQUARE "imulq %rax, %rax\n"
/* The constant is too large for a core to add while it renames. */
#define FIRST_SUM "leaq 100000(%rax), %rdx\n"
#define PAD ".nops 8\n.nops 8\n.nops 8\n"

/* clang-format off */
static const struct {
	const char *name, *text;
} probes[] = {
	/* The clock seeds the generator, so that no predictor can learn it from run to run. */
	{"random-branch", "rdtsc\norl $1, %eax\nmovl $" TEXT(BRANCHES) ", %ecx\n.p2align 6\n"
		"1: imull $0x2c9277b5, %eax, %eax\ntestl %eax, %eax\njs 2f\nnop\n"
		"2: decl %ecx\njnz 1b\n"},
	{"calls", TIMES(CALLS, "call 1f") "jmp 2f\n.p2align 5\n1: ret\n.p2align 5\n2: nop\n"},
	{"denormal-product", DENORMALS "mulps %xmm1, %xmm2\n"},
	{"denormal-sum", DENORMALS "addps %xmm1, %xmm2\n"},
	{"broken-chain", "xorl %eax, %eax\n"
		TIMES(LINKS, SQUARE TIMES(NOPS_PER_LINK, "nopl 1(%rdx)"))},
	{"accesses-3", LOAD(64) LOAD(72) STORE(0)},
	{"accesses-4", LOAD(64) LOAD(72) STORE(0) STORE(8)},
	{"accesses-5", LOAD(64) LOAD(72) LOAD(80) STORE(0) STORE(8)},
	{"load-and-use", LOAD(64) "cmpq 72(%rdi), %rcx\n"},
	{"commit-lines", STORE(0) STORE(64)},
	{"commit-halves", STORE(0) STORE(32)},
	{"commit-byte", STORE(0) "movb %al, 64(%rdi)\n"},
	{"fresh-stack", "pushq %rax\n"},
	{"blocked-load", "movl %eax, (%rdi)\n" LOAD(0)},
	/* Back to back, as in an opcode's own row, updates may take longer than in real code. */
	{"update", "addq $1, 8(%rdi)\n" LOAD(64) TIMES(4, "nop")},
	{"moved-update", "movq 64(%rsi), %rdi\naddq $1, 8(%rdi)\n"},
	{"stack-reload", "movq %rax, 8(%rsp)\nmovq 8(%rsp), %rax\n" SQUARE},
	{"scalar-merge", "cvtsi2sd %rcx, %xmm2\nmulsd %xmm2, %xmm2\n"},
	{"vector-slot", "xorps %xmm0, %xmm0\n"},
	{"move-and-add", "movq %rsi, %rdi\naddq %rbx, %rdi\n" PAD},
	{"move-and-other", "movq %rsi, %rdi\nleaq 1(%rbx), %rax\n" PAD},
	{"independent", FIRST_SUM},
	{"dependent", FIRST_SUM TIMES(DEPENDENTS, "leaq 100000(%rdx), %rdx")},
	{"sync-write", "popq %rax\nsubq $8, %rsp\n"},
	{"sync-read", "popq %rax\nmovq %rsp, %rcx\n"},
};
/* clang-format on */

/* The front end is timed on pairs of NOPs of so many bytes together. */
static const unsigned pair_bytes[] = {4, 5, 6, 7, 8, 9, 12, 16, 20};

#define HEADING(name) "# EXG-SNIPPET name=" EXG_PROBE_PREFIX name " mode=inverse_throughput\n"

void exg_probes_write(FILE *out)
{
	EXG_EACH_OF (probe, probes)
		fprintf(out, HEADING("%s") "%s\n", probe->name, probe->text);
	EXG_EACH_OF (byte, pair_bytes)
		fprintf(out, HEADING("fetch-%u") ".nops %u\n.nops %u\n\n", *byte, *byte / 2,
		        *byte - *byte / 2);
}

double exg_fetch_cycles(const struct exg_cost_source *source, double bytes)
{
	double cycles[2];
	size_t at = 0;

	while (at + 2 < EXG_COUNT(pair_bytes) && pair_bytes[at + 1] <= 2 * bytes)
		at++;
	for (size_t i = 0; i < 2; i++) {
		char name[16];

		snprintf(name, sizeof name, "fetch-%u", pair_bytes[at + i]);
		cycles[i] = exg_cost_of_probe(source, name) / 2;
	}

	const double part = (2 * bytes - pair_bytes[at]) / (pair_bytes[at + 1] - pair_bytes[at]);

	return cycles[0] + fmax(0, fmin(1, part)) * (cycles[1] - cycles[0]);
}

static double probe(const struct exg_cost_source *source, const char *name)
{
	return exg_cost_of_probe(source, name);
}

static double beyond(double cycles, double least)
{
	return cycles > least ? cycles : NAN;
}

static void find_front_end(struct exg_core_costs *core, const struct exg_cost_source *source)
{
	const struct exg_cost_query throughput = {.mode = EXG_INVERSE_THROUGHPUT};
	const struct exg_cost_row *nop = exg_cost_of_opcode(source, EXG_WIDTH_OPCODE, throughput);
	const struct exg_cost_row *branch =
		exg_cost_of_opcode(source, EXG_BRANCH_OPCODE, throughput);
	const struct exg_sched_model *model = &source->model->raw;
	const unsigned listed = exg_cpu_named(source->cpu)->width;
	/* Many cores reach their width only with NOPs of some lengths. */
	const double slot = fmin(nop ? nop->value : NAN, probe(source, "fetch-12") / 2);

	core->sim.width = listed ? listed : fmax(1, model->issue_width);
	core->width_basis = EXG_NOT_MEASURED;
	if (slot > 0 && (!listed || 1 / slot < FUSED_NOPS_FACTOR * listed)) {
		core->sim.width = 1 / slot;
		core->width_basis = EXG_MEASURED;
	}
	core->vector_slot =
		beyond(probe(source, "vector-slot"), (1 + EXG_NEGLIGIBLE) / core->sim.width);
	core->fuses_moves = probe(source, "move-and-other") - probe(source, "move-and-add") >
	                    0.5 / core->sim.width;
	core->taken_branch = branch ? branch->value : 1;
	core->branch_basis = branch ? EXG_MEASURED : EXG_NOT_MEASURED;
	core->call = (probe(source, "calls") - core->taken_branch) / (2 * CALLS);
	/* One iteration in two is mispredicted, and so has to wait for its test too. */
	core->misprediction =
		2 * (probe(source, "random-branch") / BRANCHES - IMUL_CYCLES) - ADD_CYCLES;
	if (!(core->misprediction > LEAST_STALL))
		core->misprediction = model->mispredict_penalty;
}

/* The next pass's chain starts as soon as it enters the window, and so saves a windowful of links.
 * That is a little less than the reorder buffer, whose slots take some cycles to serve again. */
static double find_window(const struct exg_cost_source *source)
{
	const double links = LINKS - probe(source, "broken-chain") / IMUL_CYCLES;

	return links > 1 ? links * (1 + NOPS_PER_LINK) : source->model->raw.window;
}

static void find_stores(struct exg_core_costs *core, const struct exg_cost_source *source)
{
	const double lines = probe(source, "commit-lines");

	core->commit = lines / 2;
	core->commit_bytes = probe(source, "commit-halves") > 0.75 * lines ? 32 : 64;
	core->narrow_commit = beyond(probe(source, "commit-byte") - lines, ADD_CYCLES);
	core->fresh_stack = probe(source, "fresh-stack");
	/* One of the mixes keeps all the address units busy, whatever their kinds. */
	core->access = fmin(fmin(probe(source, "accesses-3") / 3, probe(source, "accesses-4") / 4),
	                    probe(source, "accesses-5") / 5);
}

static void find_loads(struct exg_core_costs *core, const struct exg_cost_source *source)
{
	const struct exg_cost_row *plain = exg_cost_of_opcode(
		source, EXG_LOAD_OPCODE, (struct exg_cost_query){.mode = EXG_INVERSE_THROUGHPUT});

	core->load_conflict = beyond(plain ? probe(source, "load-and-use") / plain->value - 2 : NAN,
	                             LEAST_CONFLICT);
	core->blocked_load = beyond(probe(source, "blocked-load"), LEAST_STALL);
	core->stack_reload = probe(source, "stack-reload") - IMUL_CYCLES;
	if (core->stack_reload < 0)
		core->stack_reload = 0;
	core->update = probe(source, "update");
	core->moved_update = probe(source, "moved-update");
	core->sync_write = beyond(probe(source, "sync-write") - ADD_CYCLES, 0.5 * ADD_CYCLES);
	core->sync_read = beyond(probe(source, "sync-read"), 0.75 * ADD_CYCLES);
}

struct exg_core_costs exg_core_costs_of(const struct exg_cost_source *source)
{
	struct exg_core_costs core = {
		.sim.window = find_window(source),
		.simple = probe(source, "independent"),
		.denormal_product = beyond(probe(source, "denormal-product"), LEAST_STALL),
		.denormal_sum = beyond(probe(source, "denormal-sum"), LEAST_STALL),
	};

	/* A chain through a conversion and a product takes longer on every core. */
	core.merges_freely = probe(source, "scalar-merge") < IMUL_CYCLES;
	core.port_conflict = beyond((probe(source, "dependent") / core.simple - 1) / DEPENDENTS - 1,
	                            EXG_NEGLIGIBLE);
	find_front_end(&core, source);
	find_stores(&core, source);
	find_loads(&core, source);
	return core;
}
